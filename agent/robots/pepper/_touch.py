"""The three pads on the head, as one button."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncGenerator

from agent.robots.pepper._feed import Feed
from agent.robots.pepper._link import Link, RefusedError
from modules.protocols.robot import RobotError

_PADS = ("Front", "Middle", "Rear")
_SENSORS = [f"Device/SubDeviceList/Head/Touch/{pad}/Sensor/Value" for pad in _PADS]
_SAME_TAP_SECONDS = 0.4
_POLL_SECONDS = 0.04
_RETRY_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Touch:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._feed = Feed[float](link)
        self._last = -math.inf
        self._has_events = self._is_held = False
        self.ready = False
        """Whether a touch on any of the pads would be noticed."""

    async def open(self) -> None:
        if self._link.has("ALMemory"):
            self._has_events = all(await asyncio.gather(*map(self._subscribe, _PADS)))
            self.ready = self._has_events or await self._read()
            if not self.ready:
                _log.warning("Touches will be missed: the head's pads cannot be read")

    async def poll(self) -> None:
        """In place of events, which NAOqi 2.5 cannot send to this `qi`."""
        misses = 0
        # One failure may be the link's, just before that is known to be broken.
        while not self._has_events and misses < 2:
            await asyncio.sleep(_POLL_SECONDS if self.ready else _RETRY_SECONDS)
            misses = misses + 1 if await self._read() != self.ready else 0
        if misses:
            # Whoever relies on touch, or does without, decided that on connecting.
            verb, self.ready = "stopped" if self.ready else "started", False
            self._link.renew(f"the pads on the robot's head have {verb} working")

    async def taps(self) -> AsyncGenerator[None, None]:
        with self._feed.listen() as queue:
            while True:
                await self._feed.next(queue)
                yield

    async def _subscribe(self, pad: str) -> bool:
        changed = self._link.on_loop(self._changed)
        try:
            event = f"{pad}TactilTouched"
            await self._link.subscribe(event, lambda value: changed(value, time.monotonic()))
        except RefusedError as error:
            _log.debug("The head's pads are polled: %s", error)
            return False
        return True

    async def _read(self) -> bool:
        """Return whether the sensors could be read."""
        try:
            values = await self._link.call("ALMemory.getListData", _SENSORS)
        except RobotError:
            return False
        if [isinstance(value, int | float) for value in values or ()] != [True] * len(_PADS):
            return False
        if not self._is_held:
            self._changed(max(values), time.monotonic())
        self._is_held = max(values) > 0.5
        return True

    def _changed(self, value: object, when: float) -> None:
        # Only presses count, because qi can deliver a release before its press.
        if isinstance(value, int | float) and value > 0.5:
            if when - self._last > _SAME_TAP_SECONDS:
                self._feed.put(when)
            self._last = max(self._last, when)
