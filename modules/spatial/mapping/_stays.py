"""A tour as the ground that it covered in one place after another."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from graph_store import FORGOTTEN, GraphView, Node, NodeType, Place
from graph_store.records import PositionRecord, VisitRecord
from modules.protocols.alignment import Alignment
from modules.protocols.driving import Point
from modules.services.wayfinding.leaps import is_leap, without_glitches

_STEP = 0.15
"""Metres. Positions that lie closer add nothing."""
_LEAP = 2.5
"""Metres. After an interruption, a position further away than this does not carry the path on."""


@dataclass
class Stay:
    place: str
    follows: bool
    """The tour came here straight from the stay before."""
    points: list[Point] = field(default_factory=list)
    times: list[float] = field(default_factory=list)


def passages(stays: list[Stay]) -> Iterator[tuple[Stay, Stay]]:
    """Each time that the tour went from one place into another."""
    return ((one, other) for one, other in pairwise(stays) if other.follows)


def is_joined(one: Stay, other: Stay) -> bool:
    """Whether the track of one stay runs on into that of the next."""
    ends = one.points[-1:] + other.points[:1]
    return other.follows and len(ends) == 2 and not is_leap(ends[0], ends[1], 0.0)


def place_of(visit: Node, places: Mapping[str, Place]) -> Place | None:
    return places.get(VisitRecord.of(visit).location or "")


def read_stays(
    graph: GraphView, tour: str, visits: list[Node], places: Mapping[str, Place]
) -> list[Stay]:
    path = _Path(graph, tour)
    stays: list[Stay] = []
    follows = False
    for visit, after in zip(visits, [*visits[1:], None], strict=True):
        if (place := place_of(visit, places)) is None:
            follows = False
            continue
        start, end = visit.observed_at, after.observed_at if after else math.inf
        if not (follows and stays[-1].place == place.id):
            stays.append(Stay(place.id, follows))
        if VisitRecord.of(visit).metres is not None:
            for time, point, is_cut in path.between(start, end):
                if is_cut and stays[-1].points:
                    stays.append(Stay(place.id, follows=False))
                _extend(stays[-1], time, point)
        follows = not path.is_broken(start, end)
    for one, other in passages(stays):
        if one.points and other.points and not path.is_cut_at(other.times[0]):
            _extend(one, other.times[0], other.points[0])
    return stays


def _extend(stay: Stay, time: float, point: Point) -> None:
    if not stay.points or math.dist(stay.points[-1], point) >= _STEP:
        stay.points.append(point)
        stay.times.append(time)


class _Path:
    """A tour's corrected positions, and where something is missing between them."""

    def __init__(self, graph: GraphView, tour: str) -> None:
        alignment = Alignment.of(graph, tour)
        nodes = without_glitches(graph.nodes(NodeType.POSITION, tour=tour))
        self._times = [node.observed_at for node in nodes]
        poses = list(map(PositionRecord.of, nodes))
        self._points = [
            alignment.apply(time, pose.x, pose.y, frame=pose.frame)[:2]
            for time, pose in zip(self._times, poses, strict=True)
        ]
        restarts = (
            index for index in range(1, len(poses)) if poses[index].frame != poses[index - 1].frame
        )
        self._cuts = set(filter(self._is_apart, restarts))
        self._cuts.update(
            index
            for index, (one, other) in enumerate(pairwise(self._points), 1)
            if is_leap(one, other, self._times[index] - self._times[index - 1])
        )
        self._breaks = []
        for gap in graph.nodes(NodeType.GAP, tour=tour):
            find = bisect_left if gap.content == FORGOTTEN else bisect_right
            index = find(self._times, gap.observed_at)
            if gap.content == FORGOTTEN or self._is_apart(index):
                self._cuts.add(index)
                if gap.content != "odometry":
                    self._breaks.append(gap.observed_at)

    def _is_apart(self, index: int) -> bool:
        ends = self._points[max(index - 1, 0) : index + 1]
        return len(ends) < 2 or math.dist(*ends) > _LEAP

    def between(self, start: float, end: float) -> Iterator[tuple[float, Point, bool]]:
        for index in range(bisect_left(self._times, start), bisect_left(self._times, end)):
            yield self._times[index], self._points[index], index in self._cuts

    def is_cut_at(self, time: float) -> bool:
        return bisect_left(self._times, time) in self._cuts

    def is_broken(self, start: float, end: float) -> bool:
        """Whether the tour may have gone through other places meanwhile."""
        return bisect_left(self._breaks, start) < bisect_right(self._breaks, end)
