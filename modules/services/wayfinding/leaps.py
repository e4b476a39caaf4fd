"""Steps between stored positions that no robot took."""

import math
from itertools import compress, pairwise

from graph_store import Node
from graph_store.records import PositionRecord
from modules.protocols.driving import Point

_SHORTEST, _LONGEST = 100.0, 100_000.0
"""Metres. A shorter step is always believed, and a longer one never."""
_FASTEST = 40.0
"""Metres a second."""


def is_leap(start: Point, end: Point, seconds: float) -> bool:
    return math.dist(start, end) > min(max(_SHORTEST, _FASTEST * seconds), _LONGEST)


def without_glitches(positions: list[Node]) -> list[Node]:
    """Less each lone position that is a leap from both of its neighbours."""
    points = [(pose.x, pose.y) for pose in map(PositionRecord.of, positions)]
    leaps = [
        is_leap(start, end, other.observed_at - one.observed_at)
        for (start, end), (one, other) in zip(pairwise(points), pairwise(positions), strict=True)
    ]
    if all(leaps):
        return positions
    return list(compress(positions, (not all(both) for both in pairwise([True, *leaps, True]))))
