"""Where a corridor's doors are.

A name is often said a few steps late, so the door is where the path leaves the corridor's middle,
rather than where the name changes.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import LineString

from modules.protocols.driving import Point
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import length_of, rounded, turn_between
from modules.services.wayfinding.leaps import is_leap
from modules.services.wayfinding.lines import (
    distance_to,
    heading_at,
    line_through,
    metres_along,
    part_of,
    point_at,
    points_of,
)
from modules.spatial.mapping._axis import degrees_of, ends_of
from modules.spatial.mapping._stays import Stay

_OFF_THE_MIDDLE = 1.4
_LOOKED_AT = 5.0
"""Metres of the path before and after the name."""
_SAME_DOOR = 3.0


@dataclass(frozen=True)
class Door:
    room: str
    point: Point
    stretch: int
    metres: float
    """Along that stretch."""
    side: int
    """Going along the stretch: 1 on the left, -1 on the right, and 0 in a dead end."""


class DoorFinder:
    def __init__(self, stretches: Sequence[LineString]) -> None:
        self._stretches = stretches
        legs = [(n, leg) for n, line in enumerate(stretches) for leg in pairwise(points_of(line))]
        self._owners = [stretch for stretch, _ in legs]
        self._axis = shapely.STRtree([LineString(leg) for _, leg in legs])
        self._taken_ends: set[tuple[int, float]] = set()

    def find(self, passages: Iterable[tuple[Stay, Stay, bool]]) -> list[Door]:
        """Each passage is a corridor's stay, a room's stay, and whether it led into the room."""
        doors: list[Door] = []
        points: defaultdict[str, list[Point]] = defaultdict(list)
        # On the way in, a late name still lies beyond the door, so those come first.
        for corridor, room, is_entry in sorted(passages, key=lambda passage: not passage[2]):
            if not corridor.points:
                continue
            order = 1 if is_entry else -1
            outside = part_of(line_through(corridor.points[::-order]), 0, _LOOKED_AT)[::-1]
            inside = room.points and part_of(line_through(room.points[::order]), 0, _LOOKED_AT)
            if inside and is_leap(outside[-1], inside[0], 0.0):
                inside = ()
            path, own = line_through([*outside, *inside]), points[room.place]
            if any(distance_to(path, point) < 1.0 for point in own):
                continue
            point = self._leaving_point(path, length_of(outside))
            if all(math.dist(point, known) > _SAME_DOOR for known in own):
                doors.append(self._door(room.place, point))
                own.append(point)
        return doors

    def _leaving_point(self, path: LineString, named_at: float) -> Point:
        steps = np.arange(0, path.length + 0.1, 0.1)
        off = self._off_axis(shapely.line_interpolate_point(path, steps))
        index = min(int(named_at / 0.1), len(steps) - 1)
        while index and off[index - 1] >= _OFF_THE_MIDDLE:
            index -= 1
        index += int(np.minimum(off[index:], _OFF_THE_MIDDLE).argmax())
        return rounded(point_at(path, float(steps[index])))

    def _off_axis(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(
            self._axis.query_nearest(points, return_distance=True, all_matches=False)[1]
        )

    def _door(self, room: str, point: Point) -> Door:
        shape, choices = shapely.Point(point), []
        near = self._axis.query(shape, "dwithin", self._off_axis([shape])[0] + 0.7)
        for index in {self._owners[leg] for leg in near}:
            line = self._stretches[index]
            metres, distance = metres_along(line, point), distance_to(line, point)
            turn = turn_between(heading_at(line, metres), bearing(point_at(line, metres), point))
            # At a corner, the door belongs to the stretch that has it on one side.
            choices.append((abs(math.sin(math.radians(turn))) - distance / 4, index, metres, turn))
        _, index, metres, turn = max(choices)
        is_taken = (index, metres) in self._taken_ends
        is_ahead = abs(abs(turn) - 90) > 45 and self._is_dead_end(index, metres) and not is_taken
        if is_ahead:
            self._taken_ends.add((index, metres))
        return Door(room, point, index, metres, 0 if is_ahead else 1 if turn > 0 else -1)

    @cached_property
    def _dead_ends(self) -> set[Point]:
        return {end for end, count in degrees_of(self._stretches).items() if count == 1}

    def _is_dead_end(self, stretch: int, metres: float) -> bool:
        line = self._stretches[stretch]
        ends = zip((0.0, line.length), ends_of(line), strict=True)
        return any(abs(metres - at) < 1e-6 and end in self._dead_ends for at, end in ends)
