"""The triplets along corridors: from stop to stop, and round corners and junctions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import shapely
from scipy.spatial import KDTree
from shapely import LineString

from modules.protocols.driving import Point
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import Spot, Way, rounded, turn_between
from modules.services.wayfinding.lines import Ruler, line_through, point_at
from modules.spatial.mapping._axis import centre_lines, ends_of, ground_of
from modules.spatial.mapping._doors import Door, DoorFinder
from modules.spatial.mapping._stays import Stay, is_joined

_OPPOSITE = 1.0
"""Metres along a corridor within which two doors face each other."""
_UNCOVERED = 1.5
_TURNS = {"lt": 90, "sp": 0, "rt": -90}
_MORE_TURNS = {"chl": 60, "chs": 0, "chr": -60}
"""For a junction of more than four corridors, which is a hall."""


@dataclass
class Stop:
    """A spot on a stretch. It has a node for each direction."""

    name: str
    metres: float
    doors: list[Door] = field(default_factory=list)

    def node(self, direction: int) -> str:
        return f"{self.name}:{'+' if direction > 0 else '-'}"


class Hallways:
    """Corridors that lead straight into each other."""

    def __init__(
        self, stays: list[Stay], own: set[str], rooms: shapely.STRtree, first_number: int
    ) -> None:
        """`stays` needs only those in these corridors, with the one before and after each."""
        tracks = _tracks(stays, own)
        self.stretches = centre_lines(tracks, rooms)
        self._ground = ground_of(tracks)
        shapely.prepare(self._ground)
        # Of two corridors that share a point, it belongs to the one that came first.
        places = {p: stay.place for stay in stays[::-1] if stay.place in own for p in stay.points}
        self._places, self._points = list(places.values()), KDTree(list(places))
        doors = defaultdict(list)
        for door in DoorFinder(self.stretches).find(_passages(stays, own)):
            doors[door.stretch].append(door)
        self.stops = [
            _stops(f"C-{first_number + index}", line, doors[index])
            for index, line in enumerate(self.stretches)
        ]

    def spots(self) -> Iterator[tuple[str, Spot]]:
        for line, stops in zip(self.stretches, self.stops, strict=True):
            ruler, last = Ruler(line), line.length - 1.5
            for stop in stops:
                # Where two corridors meet, each keeps its own name.
                at, inside = stop.metres, min(max(stop.metres, 1.5), last)
                point, behind, ahead, within = ruler.points_at([at, at - 1.5, at + 1.5, inside])
                place = self._places[self._points.query(within)[1]]
                for direction, turn in ((1, 0), (-1, math.pi)):
                    facing = round(math.remainder(bearing(behind, ahead) + turn, math.tau), 2)
                    yield stop.node(direction), Spot(place, rounded(point), facing)

    def _is_covered(self, line: LineString) -> bool:
        return bool(self._ground.covers(line) or line.difference(self._ground).length < _UNCOVERED)

    def ways(self) -> Iterator[Way]:
        arms = defaultdict(list)
        for line, stops in zip(self.stretches, self.stops, strict=True):
            ruler = Ruler(line)
            for one, other in pairwise(stops):
                points = ruler.part(one.metres, other.metres)
                is_covered = self._is_covered(line_through(points))
                yield Way(one.node(1), "cf", other.node(1), points, is_covered=is_covered)
                yield Way(other.node(-1), "cf", one.node(-1), points[::-1], is_covered=is_covered)
            start, end = ends_of(line)
            arms[start].append((stops[0], 1, _heading_out(line)))
            arms[end].append((stops[-1], -1, _heading_out(line.reverse())))
        for joint, meeting in arms.items():
            for stop, out, heading in meeting:
                onward = {
                    other.node(way): turn_between(heading + math.pi, towards)
                    for other, way, towards in meeting
                    if (other, way) != (stop, out)
                }
                for behaviour, target in _named_turns(onward):
                    yield Way(stop.node(-out), behaviour, target, (joint,))


def _tracks(stays: list[Stay], own: set[str]) -> list[list[Point]]:
    tracks: list[list[Point]] = []
    for before, stay in pairwise([None, *stays]):
        if stay and stay.place in own and stay.points:
            if before and before.place in own and is_joined(before, stay):
                tracks[-1] += stay.points
            else:
                tracks.append([*stay.points])
    return tracks


def _passages(stays: list[Stay], own: set[str]) -> Iterator[tuple[Stay, Stay, bool]]:
    for one, other in pairwise(stays):
        if other.follows and (one.place in own) != (other.place in own):
            yield (one, other, True) if one.place in own else (other, one, False)


def _stops(name: str, line: LineString, doors: Sequence[Door]) -> list[Stop]:
    stops: list[Stop] = []
    for door in sorted(doors, key=lambda door: (door.metres, _outermost(door), door.room)):
        is_near = bool(stops) and door.metres - stops[-1].metres <= _OPPOSITE
        if is_near and all(other.side != door.side for other in stops[-1].doors):
            stops[-1].doors.append(door)
        else:
            stops.append(Stop("", door.metres, [door]))
    if not stops or stops[0].metres > _OPPOSITE:
        stops.insert(0, Stop("", 0.0))
    if len(stops) < 2 or line.length - stops[-1].metres > _OPPOSITE:
        stops.append(Stop("", line.length))
    for index, stop in enumerate(stops):
        stop.name = f"{name}:{index}"
    return stops


def _outermost(door: Door) -> int:
    """Puts a door in a dead end before or after all others."""
    return 0 if door.side else 1 if door.metres else -1


def _heading_out(line: LineString) -> float:
    """The medial axis bends into a junction, so its last metre is left out."""
    return bearing(point_at(line, min(1.0, line.length / 3)), point_at(line, 4.5))


def _named_turns(degrees: dict[str, float]) -> Iterator[tuple[str, str]]:
    """Each behaviour goes to the corridor that fits it best."""
    left = dict(degrees)
    for turns in (dict(_TURNS), dict(_MORE_TURNS)):
        while left and turns:
            _, behaviour, target = min(
                (abs(turn - ideal), behaviour, target)
                for behaviour, ideal in turns.items()
                for target, turn in left.items()
            )
            del turns[behaviour], left[target]
            yield behaviour, target
