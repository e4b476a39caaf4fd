"""Sparing the modules that read a whole tour from reading it again for each part of an import."""

import asyncio
from collections.abc import Callable

BULK = 100
"""Nodes. A robot or a person adds far fewer at once."""
_LULL_SECONDS = 5.0


class Lull:
    """A run of bulk changes lasts until a small one, a pause, or somebody's wait for results."""

    def __init__(self, on_end: Callable[[], None]) -> None:
        self._on_end = on_end
        self._first_seq: int | None = None
        self._timer: asyncio.TimerHandle | None = None

    def added(self, nodes: int, seq: int) -> None:
        if nodes < BULK:
            self.begin()
            return
        if self._timer:
            self._timer.cancel()
        self._first_seq = self._first_seq or seq
        self._timer = asyncio.get_running_loop().call_later(_LULL_SECONDS, self.begin)

    def begin(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._first_seq = self._timer = None
            self._on_end()

    def holds(self, seq: int) -> bool:
        """Nothing from before the run is held, since a reply may be waiting for it."""
        return self._first_seq is not None and seq > self._first_seq
