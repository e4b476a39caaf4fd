"""Keeps one item of a fast stream for each interval."""

import math


class Thinner:
    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._start: float | None = None
        self._slot = -1

    def due(self, time: float) -> bool:
        return self._slot_of(time) > self._slot

    def take(self, time: float) -> None:
        self._slot = self._slot_of(time)

    def _slot_of(self, time: float) -> int:
        # Slots are counted from the start, so that waiting for the next frame adds no drift.
        if self._start is None:
            self._start = time
        return math.floor((time - self._start + 1e-6) / self._interval)
