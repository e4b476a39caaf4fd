"""What every reader gives: a recording is a stream of moments."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from graph_store import TourgraphError

LARGEST_FILE = 200_000_000
"""Bytes of a file that is read whole: a table or a picture."""
TOO_LARGE = f"is larger than {LARGEST_FILE / 1e6:g} MB"


class RecordingError(TourgraphError):
    """The recording as a whole cannot be read."""


@dataclass(frozen=True)
class Pose:
    """Metres and radians. `z`, `pitch` and `roll` are the camera's height and tilt."""

    x: float
    y: float
    yaw: float | None = None
    z: float | None = None
    pitch: float | None = None
    roll: float | None = None
    base_yaw: float | None = None
    """The robot's heading, where `yaw` is that of a camera which may look aside."""
    ahead: float | None = None
    left: float | None = None
    """How far the camera is from `x` and `y`, along `yaw` and across it."""


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Moment:
    """All that was recorded at one time."""

    time: float
    """Seconds since the epoch, or since any start if the recording has no clock."""
    pose: Pose | None = None
    place: str | None = None
    """The name given on entering a place."""
    image: bytes | None = None
    """An encoded picture that Pillow has been seen to decode."""
    depth: bytes | None = None
    """A 16-bit PNG in millimetres."""
    seen: tuple[tuple[str, float], ...] = ()
    """Labels and probabilities from some other detector."""


@dataclass(frozen=True)
class Problem:
    """A part of the recording that was left out or fixed."""

    where: str
    what: str

    def __str__(self) -> str:
        return f"{self.where}: {self.what}"


@dataclass(frozen=True)
class Recording:
    name: str
    fingerprint: str
    """The same for every copy and spelling of the recording, whatever its place names."""
    read: Callable[[], Iterator[Moment | Problem]]
    """Yields moments lazily with strictly increasing times, the same on every call."""
    length: int | None = None
    """About how many moments there are, for the progress bar."""
    utc_offset: int | None = None
    """Seconds to add to UTC to speak a time as it was written. None if there is no clock."""
    camera: Camera | None = None
    simulated: bool = False
    topics: Mapping[str, str] | None = None
    """Of a bag, where its "path", "pictures" and "depth" are read from."""
    clock_changes: tuple[tuple[float, int], ...] = ()
    """Changes to or from summer time: seconds into the recording, and the offset from then on."""
