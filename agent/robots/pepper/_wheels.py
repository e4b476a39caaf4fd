"""Driving that can be cut off."""

import math
from contextlib import suppress

from agent.robots.pepper._link import Link, RefusedError
from modules.protocols.robot import Planar

_FLAP = "Device/SubDeviceList/Platform/ILS/Sensor/Value"
_TURN_SPEED = 0.5
_STOP_SECONDS = 3.0
_PROTECTION = "ALMotion.getExternalCollisionProtectionEnabled"


class Drive:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def obstacle_to_pushing(self) -> str | None:
        # A flap that cannot be read is no reason to hold a tour up.
        with suppress(RefusedError):
            if await self._link.call("ALMemory.getData", _FLAP) == 0:
                return "Please open the charging flap on my base, so that my wheels can roll."
        return None

    async def obstacle(self) -> str | None:
        link = self._link
        # A flap or a state that cannot be read shows in the move's result instead.
        with suppress(RefusedError):
            if await link.call("ALMemory.getData", _FLAP) == 1:
                return "My charging flap is open. Please close it."
        with suppress(RefusedError):
            if not await link.call("ALMotion.robotIsWakeUp"):
                return "My motors are resting. Please wake me up."
        if not await self._protect():
            return "I cannot make sure that my collision protection is on."
        return None

    async def move(self, step: Planar, speed: float) -> bool | None:
        limits = [["MaxVelXY", speed], ["MaxVelTheta", _TURN_SPEED]]
        seconds = math.hypot(*step[:2]) / speed + abs(step[2]) / _TURN_SPEED
        moving = self._link.start("ALMotion.moveTo", *map(float, step), limits)
        try:
            arrived = await self._link.result(moving, "ALMotion.moveTo", 10 + 2 * seconds)
        finally:
            await self._link.stop(moving, "ALMotion.stopMove", _STOP_SECONDS)
        return None if arrived is None else bool(arrived)

    async def _protect(self) -> bool:
        try:
            if not await self._link.call(_PROTECTION, "Move"):
                await self._link.call(_PROTECTION.replace(".get", ".set"), "Move", True)
                return bool(await self._link.call(_PROTECTION, "Move"))
        except RefusedError:
            return False
        return True
