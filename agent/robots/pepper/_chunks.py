"""Puts chunks of sound back in order, with silence for those that never come."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

RATE = 16_000
_HELD = 2
_LONGEST_GAP = 1.0


class Chunk(NamedTuple):
    time: float
    """On the robot's clock."""
    samples: bytes

    @property
    def seconds(self) -> float:
        return len(self.samples) / 2 / RATE


class Sequencer:
    """A chunk that follows on from the last is passed at once; only a gap causes waiting."""

    def __init__(self) -> None:
        self._held: list[Chunk] = []
        self._last: Chunk | None = None

    @property
    def waiting(self) -> bool:
        return bool(self._held)

    def add(self, chunk: Chunk) -> Iterator[bytes]:
        if self._last and chunk.time < self._last.time - 2 * _LONGEST_GAP:
            # The robot's clock was set back.
            yield from self.flush()
            self._last = None
        if chunk in self._held or (self._last and chunk.time <= self._last.time):
            return
        heapq.heappush(self._held, chunk)
        while self._held and (len(self._held) > _HELD or self._missing() == 0):
            yield from self._release()

    def flush(self) -> Iterator[bytes]:
        """Stop waiting for what is missing."""
        while self._held:
            yield from self._release()

    def _missing(self) -> int | None:
        """Chunks between the last one passed and the first one held. Rounding absorbs jitter."""
        if self._last is None:
            return None
        gap = min(self._held[0].time - self._last.time - self._last.seconds, _LONGEST_GAP)
        return max(0, round(gap / self._last.seconds))

    def _release(self) -> Iterator[bytes]:
        if self._last:
            yield from [bytes(len(self._last.samples))] * (self._missing() or 0)
        self._last = heapq.heappop(self._held)
        yield self._last.samples
