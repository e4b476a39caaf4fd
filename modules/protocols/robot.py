"""What the daemon needs from a robot."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from graph_store import TourgraphError

Ability = Literal["camera", "depth", "odometry", "microphone", "speech", "touch", "eyes", "tablet"]
Expression = Literal["idle", "listening", "thinking"]
Planar = tuple[float, float, float]
"""A pose's x, y and yaw, or a step ahead, to the left and anticlockwise. Metres and radians."""


class RobotError(TourgraphError):
    """The robot could not do it. The message names the cause, and the cure where one is known."""


@dataclass(frozen=True)
class Capture:
    """What the robot senses at one moment. What it cannot sense is None."""

    odometry: Planar | None = None
    """The base's x, y and yaw, in metres and radians."""
    head: tuple[float, float, float] | None = None
    """The camera's yaw relative to the base, its pitch (positive is down), and its height."""
    image: bytes | None = None
    """A JPEG."""
    depth: bytes | None = None
    """A 16-bit PNG in millimetres, with the picture's field of view."""
    camera: dict[str, float] | None = None
    """The picture's `width`, `height`, `fx`, `fy`, `cx` and `cy`."""


class Robot(Protocol):
    """Calls never block the event loop or wait for ever, and raise `RobotError` on failure.

    A call that needs an ability that the robot lacks raises, except `show`, which does nothing.
    """

    @property
    def abilities(self) -> frozenset[Ability]:
        """Empty until connected."""

    async def connect(self) -> None:
        """Also used to connect again after `lost` and `close`."""

    async def lost(self) -> str:
        """Wait until the link breaks or freezes, and return the cause."""

    async def close(self) -> None:
        """Stop speech, motion and listening, and leave the robot as it was found. Never raises."""

    async def capture(self) -> Capture:
        """Its pose is that of the moment when the picture was taken, however late that arrives."""

    async def set_touring(self, touring: bool) -> None:
        """Get ready to be pushed with the camera facing forward, or go back to normal."""

    async def obstacle_to_pushing(self) -> str | None:
        """A sentence that asks for what must be done before it can be pushed, if anything."""

    async def say(self, text: str) -> None:
        """Speak plain text and return when done. Cancelling the call cuts the speech off."""

    async def show(self, expression: Expression) -> None: ...

    async def show_page(self, url: str) -> None:
        """Open a web page on the tablet, until `close`. Without a tablet it need not be defined."""

    def taps(self) -> AsyncGenerator[None, None]:
        """Yields once for each tap on the head."""

    def microphone(self) -> AsyncGenerator[bytes, None]:
        """16 kHz mono little-endian int16, in order, with lost chunks as silence.

        The microphone is open only until the generator is closed.
        """


@runtime_checkable
class Odometer(Protocol):
    """What a `Robot` with odometry also needs, if poses are to be recorded between pictures."""

    async def pose(self) -> Capture:
        """Only `odometry` and `head`. It never waits behind a picture."""


@runtime_checkable
class Wheels(Protocol):
    """What a `Robot` with odometry also needs, if it is to drive."""

    async def odometry(self) -> Planar: ...

    async def set_driving(self, driving: bool) -> None:
        """Keep the base from turning and the arms from swinging by themselves, or allow it."""

    async def obstacle_to_driving(self) -> str | None:
        """Sentences that say why it cannot drive, such as collision protection that is off."""

    async def move(self, step: Planar, speed: float) -> bool | None:
        """Return whether it says that it arrived. Cancelling the call stops the robot."""
