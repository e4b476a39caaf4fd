"""Pepper as a `Robot`."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing

from agent.robots._qi import load_qi
from agent.robots.pepper._address import Login, listening_address, robot_address
from agent.robots.pepper._changes import Changes
from agent.robots.pepper._connection import Connection
from modules.protocols.robot import Ability, Capture, Expression, Planar, RobotError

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


class Pepper:
    def __init__(
        self, url: str, *, user: str, password: str | None, listen: str, keep_life: bool = False
    ) -> None:
        self._address = robot_address(url)
        self._listen = listening_address(listen)
        # The password never travels unencrypted; NAOqi 2.5 has no use for it.
        self._login = Login(user, password) if password and self._address.scheme == "tcps" else None
        self._keep_life = keep_life
        self._changes = Changes()
        self._connection: Connection | None = None
        self._closing: asyncio.Task[None] | None = None
        self._ready = False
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

    @property
    def refusals(self) -> Mapping[str, str]:
        """The settings that the robot would not take, each with its answer."""
        return self._changes.refusals

    async def connect(self) -> None:
        await self.close()
        self._connection = Connection(self._address, self._listen, self._changes, self._keep_life)
        try:
            await self._connection.open(self._login)
        except BaseException:
            await self.close()
            raise
        self._ready = True

    async def lost(self) -> str:
        if self._connection is None:
            return "the robot is not connected"
        return await asyncio.shield(self._connection.link.lost)

    async def close(self) -> None:
        if self._connection is not None:
            self._closing = asyncio.create_task(self._connection.close())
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
        return await self._connected().drive.obstacle_to_pushing()

    async def say(self, text: str) -> None:
        # On a tour, gestures would turn the camera and swing the arms at whoever pushes.
        now = self._connected("speech")
        await now.voice.say(text, gestures=not now.life.is_holding)

    async def show(self, expression: Expression) -> None:
        if "eyes" in self.abilities:
            await self._connected().eyes.show(expression)

    async def show_page(self, url: str) -> None:
        await self._connected("tablet").tablet.show(url)

    async def taps(self) -> AsyncGenerator[None, None]:
        async with aclosing(self._connected("touch").touch.taps()) as taps:
            async for _ in taps:
                yield

    async def microphone(self) -> AsyncGenerator[bytes, None]:
        async with aclosing(self._connected("microphone").microphone.sound()) as sound:
            async for samples in sound:
                yield samples

    def _connected(self, ability: Ability | None = None) -> Connection:
        if self._connection is None or not self._ready:
            raise RobotError("the robot is not connected")
        self._connection.link.check()
        if ability and ability not in self.abilities:
            raise RobotError(f"the robot has no {ability}: its {_NEEDS[ability]} is not available")
        return self._connection

    async def _hold_still(self) -> None:
        now = self._connected()
        await now.life.hold(now.is_touring or now.is_driving)
