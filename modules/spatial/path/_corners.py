"""Ramer-Douglas-Peucker over a path that is still growing."""

from collections.abc import Sequence
from dataclasses import dataclass

from modules.protocols.driving import Point

WINDOW = 64
"""Positions simplified together. Windows count from a settled corner, never from a batch."""


@dataclass(frozen=True)
class Corner:
    index: int
    decided_by: int | None = None
    """Set where a window starts: no point after this index can move this or an earlier corner."""


def corners(points: Sequence[Point], tolerance: float) -> list[int]:
    """The indexes of the points that the simplified line keeps, first and last included."""
    from shapely import LineString, get_coordinates, simplify

    if len(points) < 3:
        return list(range(len(points)))
    # The third coordinate is ignored by the algorithm, and so carries each point's index.
    line = LineString([(x, y, index) for index, (x, y) in enumerate(points)])
    kept = get_coordinates(simplify(line, tolerance, preserve_topology=False), include_z=True)
    return sorted({0, len(points) - 1, *(int(index) for index in kept[:, 2])})


def split(points: Sequence[Point], tolerance: float) -> list[Corner]:
    """All corners, starting with point 0. Those of the last, open window are provisional."""
    found = [Corner(0)]
    while len(points) - (start := found[-1].index) > WINDOW:
        kept = corners(points[start : start + WINDOW], tolerance)
        # A window's end is no real corner. It is kept only to get on, in a straight stretch.
        *inner, last = kept[1:-1] or kept[-1:]
        found += [Corner(start + index) for index in inner]
        found.append(Corner(start + last, start + WINDOW))
    return found + [Corner(start + index) for index in corners(points[start:], tolerance)[1:]]
