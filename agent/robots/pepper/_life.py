"""Keeps Autonomous Life out of the way, and the head forward while the robot is pushed or drives.

Each change of Life's state or activity resets much of what the driver has set. NAOqi 2.5 cannot
send its events to this `qi`, so Life is polled.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from agent.robots.pepper._changes import ABILITIES, Changes
from agent.robots.pepper._link import Link, RefusedError
from modules.protocols.robot import RobotError

_POLL_SECONDS = 0.5
_LIFE = "Autonomous Life"
# In this order, because disabling awareness ends its pause.
_MOVEMENTS = (*ABILITIES, "awareness pause")
_RESET_BY_LIFE = (*_MOVEMENTS, "tracking mode", "language")

_log = logging.getLogger(__name__)


class Life:
    def __init__(
        self, link: Link, changes: Changes, keep: bool, on_reset: Callable[[], None]
    ) -> None:
        """With `keep`, it stays on. `on_reset` is called after it has reset eyes and tablet."""
        self._link = link
        self._changes = changes
        self._keep = keep
        self._on_reset = on_reset
        self._turn = asyncio.Lock()
        self._seen: tuple[object, object] | None = None
        self._has_noted = self._is_closed = False
        self.is_holding = False

    async def open(self) -> None:
        link, changes = self._link, self._changes
        await changes.undo(link, "motors", "head")
        await changes.restore(link, *_MOVEMENTS)
        if self._keep:
            await self._revive()
        await self._check()

    async def watch(self) -> None:
        while not self._link.broken.done():
            await asyncio.sleep(_POLL_SECONDS)
            try:
                await self._check()
            except RobotError as error:
                _log.debug("While watching Autonomous Life: %s", error)

    async def hold(self, is_wanted: bool) -> None:
        link, changes = self._link, self._changes
        async with self._turn:
            was_holding, self.is_holding = self.is_holding, is_wanted
            if is_wanted and not self._is_closed:
                await self._still()
                await changes.set(link, "head", [0.0, 0.0])
            elif was_holding:
                await changes.undo(link, "head")
                await changes.restore(link, *_MOVEMENTS)

    async def close(self) -> None:
        self._is_closed = True
        async with self._turn:
            await self._revive()
            await self._changes.undo(self._link, "motors", "head", *_RESET_BY_LIFE)

    async def _check(self) -> None:
        # Were it cut off, its order to disable Life could land after the one that revives it.
        await asyncio.shield(self._put_right())

    async def _put_right(self) -> None:
        link, changes = self._link, self._changes
        async with self._turn:
            if self._is_closed:
                return
            state, activity = await changes.read(link, _LIFE), None
            with suppress(RefusedError):
                activity = await link.call("ALAutonomousLife.focusedActivity")
            # A safeguard that has set in is left to do its work.
            if state == "safeguard":
                self._seen = state, activity
                return
            if not self._has_noted:
                await changes.note(link, *_RESET_BY_LIFE)
                self._has_noted = True
            was_reset = (state, activity) != self._seen
            if state in ("solitary", "interactive") and not self._keep and await self._disable():
                state, activity, was_reset = "disabled", "", True
            self._seen = state, activity
            # Awareness must not turn the base. This also betrays a change between two polls.
            was_reset |= await changes.set(link, "tracking mode", "Head")
            if self.is_holding:
                await self._still()
                if was_reset:
                    await changes.set(link, "head", [0.0, 0.0])
            elif was_reset:
                await changes.restore(link, *_MOVEMENTS)
            if was_reset:
                self._on_reset()

    async def _disable(self) -> bool:
        """Nothing less stops the robot's own dialogue. It also rests the motors."""
        link, changes = self._link, self._changes
        with suppress(RefusedError):
            if await link.call("ALMotion.robotIsWakeUp"):
                await changes.note(link, "motors")
        if is_disabled := await changes.set(link, _LIFE, "disabled"):
            await changes.restore(link, "motors")
        await changes.forget(link, "motors")
        return is_disabled

    async def _revive(self) -> None:
        if await self._changes.read(self._link, _LIFE) == "disabled":
            await self._changes.restore(self._link, _LIFE)
        await self._changes.forget(self._link, _LIFE)

    async def _still(self) -> None:
        link, changes = self._link, self._changes
        for name in ABILITIES:
            await changes.set(link, name, False)
        if await changes.read(link, "BasicAwareness") is not False:
            await changes.set(link, "awareness pause", True)
