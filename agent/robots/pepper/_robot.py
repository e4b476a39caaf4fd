"""Pepper as a `Robot`."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from agent.robots._qi import load_qi
from agent.robots.pepper._address import Address, Login, listening_address, robot_address
from agent.robots.pepper._eyes import Eyes
from agent.robots.pepper._link import Link, RefusedError
from agent.robots.pepper._microphone import Microphone
from agent.robots.pepper._senses import Senses
from agent.robots.pepper._tablet import Tablet
from agent.robots.pepper._touch import Touch
from agent.robots.pepper._touring import Touring, obstacle_to_pushing
from agent.robots.pepper._voice import Voice
from agent.robots.pepper._wheels import Drive
from modules.protocols.robot import Ability, Capture, Expression, Planar, RobotError

_READY_SECONDS = 8.0
_RESTORE_SECONDS = 3.0
_NEEDS: dict[Ability, str] = {
    "camera": "ALVideoDevice",
    "depth": "ALVideoDevice",
    "odometry": "ALMotion",
    "microphone": "ALAudioDevice",
    "speech": "ALTextToSpeech",
    "touch": "ALMemory",
    "eyes": "ALLeds",
    "tablet": "ALTabletService",
}

_log = logging.getLogger(__name__)


class _Connection:
    """The parts that last as long as one link."""

    def __init__(self, listen: Address) -> None:
        self.link = Link()
        self.video = Link(["ALVideoDevice"])
        self.senses = Senses(self.link, self.video)
        self.touch = Touch(self.link)
        self.microphone = Microphone(self.link, listen)
        self.voice = Voice(self.link)
        self.drive = Drive(self.link)
        self.is_touring = self.is_driving = False


class Pepper:
    def __init__(self, url: str, *, user: str, password: str | None, listen: str) -> None:
        self._address = robot_address(url)
        self._listen = listening_address(listen, self._address)
        # The password never travels unencrypted; NAOqi 2.5 has no use for it.
        self._login = Login(user, password) if password and self._address.scheme == "tcps" else None
        self._touring = Touring()
        self._eyes = Eyes()
        self._tablet = Tablet()
        self._connection: _Connection | None = None
        self._closing: asyncio.Task[None] | None = None
        self._ready = False
        self._left_talking = self._left_moving = False
        load_qi()

    def __repr__(self) -> str:
        return f"Pepper({self._address})"

    @property
    def abilities(self) -> frozenset[Ability]:
        now = self._connection
        if now is None or not self._ready or now.link.broken.done():
            return frozenset()
        opened = {
            "camera": now.senses.camera.ready,
            "depth": now.senses.depth.ready,
            "touch": now.touch.ready,
        }
        return frozenset(
            ability
            for ability, service in _NEEDS.items()
            if now.link.has(service) and opened.get(ability, True)
        )

    async def connect(self) -> None:
        await self.close()
        now = self._connection = _Connection(self._listen)
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await now.link.open(self._address, self._login)
                await now.video.open(self._address, self._login)
                now.link.watch_over(now.video)
                await now.senses.open()
                await now.touch.open()
                await self._tidy(now.link)
        except BaseException as error:
            await self.close()
            if isinstance(error, TimeoutError):
                raise RobotError(
                    f"the robot at {self._address} answers, but its services do not; "
                    "it may still be starting"
                ) from None
            raise
        self._ready = True

    async def lost(self) -> str:
        if self._connection is None:
            return "the robot is not connected"
        return await asyncio.shield(self._connection.link.lost)

    async def close(self) -> None:
        if self._connection is not None:
            self._closing = asyncio.create_task(self._close(self._connection))
            self._connection, self._ready = None, False
        if self._closing is not None and not self._closing.done():
            # A caller that is cancelled must not leave the robot half restored.
            await asyncio.shield(self._closing)

    async def capture(self) -> Capture:
        return await self._connected().senses.capture()

    async def pose(self) -> Capture:
        return await self._connected("odometry").senses.pose()

    async def set_touring(self, touring: bool) -> None:
        self._connected().is_touring = touring
        await self._hold_still()

    async def set_driving(self, driving: bool) -> None:
        self._connected().is_driving = driving
        await self._hold_still()

    async def odometry(self) -> Planar:
        return await self._connected("odometry").senses.odometry()

    async def obstacle_to_driving(self) -> str | None:
        return await self._connected("odometry").drive.obstacle()

    async def move(self, step: Planar, speed: float) -> bool | None:
        return await self._connected("odometry").drive.move(step, speed)

    async def obstacle_to_pushing(self) -> str | None:
        return await obstacle_to_pushing(self._connected().link)

    async def say(self, text: str) -> None:
        # On a tour, gestures would turn the camera and swing the arms at whoever pushes.
        await self._connected("speech").voice.say(text, gestures=not self._touring.active)

    async def show(self, expression: Expression) -> None:
        if "eyes" in self.abilities:
            await self._eyes.show(self._connected().link, expression)

    async def show_page(self, url: str) -> None:
        await self._tablet.show(self._connected("tablet").link, url)

    async def taps(self) -> AsyncGenerator[None, None]:
        async with aclosing(self._connected("touch").touch.taps()) as taps:
            async for _ in taps:
                yield

    async def microphone(self) -> AsyncGenerator[bytes, None]:
        async with aclosing(self._connected("microphone").microphone.sound()) as sound:
            async for samples in sound:
                yield samples

    def _connected(self, ability: Ability | None = None) -> _Connection:
        if self._connection is None or not self._ready:
            raise RobotError("the robot is not connected")
        self._connection.link.check()
        if ability and ability not in self.abilities:
            raise RobotError(f"the robot has no {ability}: its {_NEEDS[ability]} is not available")
        return self._connection

    async def _hold_still(self) -> None:
        now = self._connected()
        is_wanted = now.is_touring or now.is_driving
        await (self._touring.begin(now.link) if is_wanted else self._touring.end(now.link))

    async def _tidy(self, link: Link) -> None:
        """Put back what a lost link could not."""
        if self._left_moving:
            with suppress(RefusedError):
                await link.call("ALMotion.stopMove")
            self._left_moving = False
        if self._left_talking:
            with suppress(RefusedError):
                await link.call("ALTextToSpeech.stopAll")
            self._left_talking = False
        await self._touring.end(link)
        with suppress(RefusedError):
            await self._eyes.restore(link)
        with suppress(RobotError, TimeoutError):  # A tablet that hangs must not bar the rest.
            await asyncio.wait_for(self._tablet.restore(link), _RESTORE_SECONDS)

    async def _close(self, now: _Connection) -> None:
        try:
            async with asyncio.timeout(_RESTORE_SECONDS):
                outcomes = await asyncio.gather(
                    now.voice.close(),
                    now.link.call("ALMotion.stopMove"),
                    now.microphone.close(),
                    now.senses.close(),
                    self._touring.end(now.link),
                    self._eyes.restore(now.link),
                    self._tablet.restore(now.link),
                    return_exceptions=True,
                )
            for error in filter(lambda outcome: isinstance(outcome, Exception), outcomes):
                _log.debug("While closing: %s", error)
        except TimeoutError:
            _log.warning("The robot did not answer, so it may not be as it was found")
        finally:
            self._left_talking |= now.voice.left_talking
            self._left_moving |= now.drive.left_moving
            await asyncio.gather(now.link.close(), now.video.close())
