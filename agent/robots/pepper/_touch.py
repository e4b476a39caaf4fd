"""The three pads on the head, as one button."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncGenerator

from agent.robots.pepper._feed import Feed
from agent.robots.pepper._link import Link, RefusedError

_PADS = ("FrontTactilTouched", "MiddleTactilTouched", "RearTactilTouched")
_SAME_TAP_SECONDS = 0.4

_log = logging.getLogger(__name__)


class Touch:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._feed = Feed[float](link)
        self._last = -math.inf
        self.ready = False

    async def open(self) -> None:
        if self._link.has("ALMemory"):
            await asyncio.gather(*map(self._watch, _PADS))

    async def taps(self) -> AsyncGenerator[None, None]:
        with self._feed.listen() as queue:
            while True:
                await self._feed.next(queue)
                yield

    async def _watch(self, pad: str) -> None:
        changed = self._link.on_loop(self._changed)
        try:
            await self._link.subscribe(pad, lambda value: changed(value, time.monotonic()))
            self.ready = True
        except RefusedError as error:
            _log.warning("Taps on one of the head's pads will be missed: %s", error)

    def _changed(self, value: object, when: float) -> None:
        # Only presses count, because qi can deliver a release before its press.
        if isinstance(value, int | float) and value > 0.5:
            if when - self._last > _SAME_TAP_SECONDS:
                self._feed.put(when)
            self._last = max(self._last, when)
