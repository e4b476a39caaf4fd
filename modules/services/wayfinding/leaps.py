"""Steps between stored positions that no robot took."""

import math

from modules.protocols.driving import Point

_SHORTEST, _LONGEST = 100.0, 100_000.0
"""Metres. A shorter step is always believed, and a longer one never."""
_FASTEST = 40.0
"""Metres a second."""


def is_leap(start: Point, end: Point, seconds: float) -> bool:
    return math.dist(start, end) > min(max(_SHORTEST, _FASTEST * seconds), _LONGEST)
