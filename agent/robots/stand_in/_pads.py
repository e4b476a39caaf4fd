"""The touch sensors on the head, as ALMemory's values."""

import time
from collections import deque

_UNREAD_SECONDS = 5.0


class Pads:
    """A touch lasts for two readings, not for a time, so that a busy machine misses none."""

    def __init__(self) -> None:
        self._readings: dict[str, deque[float]] = {
            _key(pad): deque() for pad in ("Front", "Middle", "Rear")
        }
        self._touched_at = 0.0

    def touch(self, pads: tuple[str, ...]) -> None:
        self._expire()
        self._touched_at = time.monotonic()
        for pad in pads:
            self._readings[_key(pad)] += 1.0, 1.0, 0.0

    def read(self, key: str) -> float | None:
        self._expire()
        if (readings := self._readings.get(key)) is None:
            return None
        try:
            return readings.popleft()
        except IndexError:
            return 0.0

    def _expire(self) -> None:
        if time.monotonic() > self._touched_at + _UNREAD_SECONDS:
            for readings in self._readings.values():
                readings.clear()


def _key(pad: str) -> str:
    return f"Device/SubDeviceList/Head/Touch/{pad}/Sensor/Value"
