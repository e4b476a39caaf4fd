"""Keeps the head still and forward while the robot is pushed or drives."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from agent.robots.pepper._link import Link, RefusedError

HEAD = ["HeadYaw", "HeadPitch"]
_HEAD_SPEED = 0.2
FLAP = "Device/SubDeviceList/Platform/ILS/Sensor/Value"
_ABILITY = "ALAutonomousLife.setAutonomousAbilityEnabled"

_log = logging.getLogger(__name__)


class Touring:
    """Outlives a link, so that what a lost link left changed is put back on the next."""

    def __init__(self) -> None:
        self.active = False
        self._undo: dict[str, tuple[object, ...]] = {}
        self._turn = asyncio.Lock()

    async def begin(self, link: Link) -> None:
        steps: dict[str, Callable[[Link], Awaitable[None]]] = {
            "ALBasicAwareness": self._pause_awareness,
            "ALAutonomousLife": self._stop_life_from_resuming_it,
            "ALMotion": self._face_forward,
        }
        async with self._turn:
            self.active = True
            for service, step in steps.items():
                try:
                    if link.has(service):
                        await step(link)
                except RefusedError as error:
                    link.check()
                    _log.warning("The head may not face forward on this tour: %s", error)

    async def end(self, link: Link) -> None:
        async with self._turn:
            self.active = False
            for method, arguments in reversed(list(self._undo.items())):
                try:
                    await link.call(method, *arguments)
                except RefusedError as error:
                    link.check()
                    _log.warning("The robot could not be put back as it was: %s", error)
                del self._undo[method]

    # Each step notes its undoing first: a call that is cut off may still take effect.

    async def _pause_awareness(self, link: Link) -> None:
        if not await link.call("ALBasicAwareness.isAwarenessPaused"):
            self._undo["ALBasicAwareness.resumeAwareness"] = ()
            await link.call("ALBasicAwareness.pauseAwareness")

    async def _stop_life_from_resuming_it(self, link: Link) -> None:
        # Not setState("disabled"), which would also switch off the robot's safeguards.
        if await link.call("ALAutonomousLife.getAutonomousAbilityEnabled", "BasicAwareness"):
            self._undo[_ABILITY] = ("BasicAwareness", True)
            await link.call(_ABILITY, "BasicAwareness", False)

    async def _face_forward(self, link: Link) -> None:
        angles = list(await link.call("ALMotion.getAngles", HEAD, True))
        self._undo.setdefault("ALMotion.setAngles", (HEAD, angles, _HEAD_SPEED))
        await link.call("ALMotion.setAngles", HEAD, [0.0, 0.0], _HEAD_SPEED)


async def obstacle_to_pushing(link: Link) -> str | None:
    # A flap that cannot be read is no reason to hold a tour up.
    with suppress(RefusedError):
        if await link.call("ALMemory.getData", FLAP) == 0:
            return "Please open the charging flap on my base, so that my wheels can roll."
    return None
