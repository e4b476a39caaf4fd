"""Measuring along lines on the floor."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike

from modules.protocols.driving import Point
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import rounded

_MOST_POINTS = 500


def line_through(points: Sequence[Point]) -> shapely.LineString:
    """One point makes a line of no length."""
    return shapely.LineString(points if len(points) > 1 else [*points] * 2)


def points_of(shape: shapely.Geometry) -> list[Point]:
    return [(x, y) for x, y in shapely.get_coordinates(shape).tolist()]


def pieces_of(points: Sequence[Point]) -> Iterator[shapely.LineString]:
    """Simplifying or widening a line that keeps crossing itself costs the square of its points."""
    for start in range(0, max(len(points) - 1, 1), _MOST_POINTS):
        yield line_through(points[start : start + _MOST_POINTS + 1])


def simplified(points: Sequence[Point], tolerance: float) -> list[Point]:
    first, *others = (points_of(piece.simplify(tolerance)) for piece in pieces_of(points))
    return first + [point for piece in others for point in piece[1:]]


def point_at(line: shapely.LineString, metres: float) -> Point:
    return points_of(line.interpolate(max(metres, 0.0)))[0]


def heading_at(line: shapely.LineString, metres: float, reach: float = 1.5) -> float:
    return bearing(point_at(line, metres - reach), point_at(line, metres + reach))


class Ruler:
    """For many measurements along one long line. Shapely walks it from its start each time."""

    def __init__(self, line: shapely.LineString) -> None:
        self._x, self._y = shapely.get_coordinates(line).T.copy()
        self._metres = np.append(0.0, np.hypot(np.diff(self._x), np.diff(self._y)).cumsum())

    def points_at(self, metres: ArrayLike) -> list[Point]:
        x, y = (np.interp(np.asarray(metres), self._metres, axis) for axis in (self._x, self._y))
        return list(zip(x.tolist(), y.tolist(), strict=True))

    def between(self, start: float, end: float) -> list[Point]:
        """It runs backwards if `end` comes before `start`."""
        if end < start:
            return self.between(end, start)[::-1]
        inner = slice(
            self._metres.searchsorted(start, "right"), self._metres[:-1].searchsorted(end)
        )
        return self.points_at([start, *self._metres[inner], end])

    def part(self, start: float, end: float) -> tuple[Point, ...]:
        return tuple(dict.fromkeys(map(rounded, self.between(start, end))))


def part_of(line: shapely.LineString, start: float, end: float) -> tuple[Point, ...]:
    return Ruler(line).part(start, end)


def metres_along(line: shapely.LineString, point: Point) -> float:
    return float(line.project(shapely.Point(point))) if line.length else 0.0


def distance_to(shape: shapely.Geometry, point: Point) -> float:
    return float(shape.distance(shapely.Point(point)))
