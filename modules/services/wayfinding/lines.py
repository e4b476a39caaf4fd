"""Measuring along lines on the floor."""

from collections.abc import Sequence

import shapely
from shapely.ops import substring

from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import Point, rounded


def line_through(points: Sequence[Point]) -> shapely.LineString:
    """One point makes a line of no length."""
    return shapely.LineString(points if len(points) > 1 else [*points] * 2)


def points_of(shape: shapely.Geometry) -> list[Point]:
    return [(x, y) for x, y in shapely.get_coordinates(shape).tolist()]


def point_at(line: shapely.LineString, metres: float) -> Point:
    return points_of(line.interpolate(max(metres, 0.0)))[0]


def heading_at(line: shapely.LineString, metres: float, reach: float = 1.5) -> float:
    return bearing(point_at(line, metres - reach), point_at(line, metres + reach))


def part_of(line: shapely.LineString, start: float, end: float) -> tuple[Point, ...]:
    """It runs backwards if `end` comes before `start`."""
    part = substring(line, max(start, 0.0), max(end, 0.0)) if line.length else line
    return tuple(dict.fromkeys(map(rounded, points_of(part))))


def metres_along(line: shapely.LineString, point: Point) -> float:
    return float(line.project(shapely.Point(point))) if line.length else 0.0


def distance_to(shape: shapely.Geometry, point: Point) -> float:
    return float(shape.distance(shapely.Point(point)))
