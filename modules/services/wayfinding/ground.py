"""The ground that a tour has covered, as a graph along which the robot may drive."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graph_store import GraphView, NodeType, Tour, read_holes
from graph_store.records import PositionRecord
from modules.protocols.alignment import Alignment
from modules.protocols.driving import Point
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.leaps import without_glitches

WIDTH = 0.5
"""The robot's, in metres. No wall fits between two of its tracks that are this close."""
_CELL = 0.2
_LONGEST_STEP = 2.5
"""Between positions further apart, the way that it took is unknown."""
_JOIN_COST = 1.5
"""So that it prefers a track that it really took to crossing between two."""
_STRAY = 0.12
_WELL_INSIDE = 2.0
_ONE_DOOR = 1.5
_DOORWAY = 0.7
"""Metres on either side of a door, over which the robot went straight through it."""


@dataclass(frozen=True)
class Door:
    """Where the tour passed from a place into its neighbour."""

    point: Point
    neighbour: str | None
    heading: float
    """Straight out through it."""


@dataclass(frozen=True)
class _Fix:
    point: Point
    place: str | None
    is_linked: bool
    """The robot came straight from the fix before."""
    piece: int
    """Pieces have no known offset from each other, since odometry failed between them."""


class Ground:
    """Its spots are numbered. Each lies in one place, and tracks join only within a place."""

    def __init__(self, graph: GraphView, tour: Tour) -> None:
        import networkx as nx  # It and Shapely are slow to import.

        self.tour = tour
        self._network: nx.Graph[int] = nx.Graph()
        self._spots: list[_Fix] = []
        cells: dict[object, int] = {}
        last = 0
        for fix in _filled(_fixes(graph, tour)):
            cell = (fix.place, fix.piece, *(round(value / _CELL) for value in fix.point))
            spot = cells.setdefault(cell, len(cells))
            if spot == len(self._spots):
                self._spots.append(fix)
                self._network.add_node(spot)
            if fix.is_linked and spot != last:
                self._link(last, spot, 1.0)
            last = spot
        self._points = np.array([spot.point for spot in self._spots]).reshape(-1, 2)
        self._join_tracks()

    @cached_property
    def places(self) -> dict[str | None, list[int]]:
        """The spots of each place."""
        found: dict[str | None, list[int]] = {}
        for number, spot in enumerate(self._spots):
            found.setdefault(spot.place, []).append(number)
        return found

    def nearest(self, point: Point, place: str | None = None) -> Point:
        """On the ground of this place if there is any, or else of any."""
        return self._spots[self._nearest(point, place)].point

    def place_at(self, point: Point, likely: str | None = None) -> str | None:
        """Where two places are about as near, `likely` wins."""
        spot, favoured = (self._spots[self._nearest(point, place)] for place in (None, likely))
        is_tie = math.dist(favoured.point, point) <= math.dist(spot.point, point) + _CELL
        return (favoured if is_tie else spot).place

    def middle(self, place: str) -> Point:
        x, y = self._points[self.places[place]].mean(0).tolist()
        return self.nearest((x, y), place)

    def extent(self, place: str) -> float:
        return math.hypot(*np.ptp(self._points[self.places[place]], axis=0))

    def doors(self, place: str) -> list[Door]:
        """Each is the mean of all passages through it."""
        import networkx as nx

        groups: list[list[tuple[int, int]]] = []
        for inner, outer in nx.edge_boundary(self._network, self.places[place]):
            spot = self._spots[outer]
            for group in groups:
                known = self._spots[group[0][1]]
                if known.place == spot.place and math.dist(known.point, spot.point) < _ONE_DOOR:
                    group.append((inner, outer))
                    break
            else:
                groups.append([(inner, outer)])
        return [self._door(passages) for passages in groups]

    def way(
        self, start: Point, via: Sequence[Point] = (), place: str | None = None
    ) -> list[Point] | None:
        """The corners from `start` past `via`, or without any to well inside `place`.

        None if the tour's tracks do not join them.
        """
        import networkx as nx
        from shapely import LineString

        spots = [self._nearest(start, None)]
        goals = [[self._nearest(point, None)] for point in via[:-1]]
        goals.append([self._nearest(via[-1], place)] if via else self._inside(place))
        for ends in goals:
            try:
                _, path = nx.multi_source_dijkstra(self._network, set(ends), spots[-1])
            except nx.NetworkXNoPath:
                return None
            spots += path[-2::-1]
        track = [self._spots[spot].point for spot in spots]
        while len(track) > 1 and math.dist(start, track[0]) < WIDTH:
            del track[0]
        line = LineString([start, *track]).simplify(_STRAY, preserve_topology=False)
        return [(x, y) for x, y in line.coords]

    def _door(self, passages: list[tuple[int, int]]) -> Door:
        x, y = self._points[np.ravel(passages)].mean(0).tolist()
        inside, beyond = (self._near_to(side).mean(0) for side in zip(*passages, strict=True))
        return Door((x, y), self._spots[passages[0][1]].place, bearing(inside, beyond))

    def _near_to(self, spots: Sequence[int]) -> np.ndarray:
        """The points within a doorway's length of these spots, in their place."""
        import networkx as nx

        own = self._network.subgraph(self.places[self._spots[spots[0]].place])
        reached = nx.multi_source_dijkstra_path_length(own, set(spots), cutoff=_DOORWAY)
        return self._points[list(reached)]

    def _inside(self, place: str | None) -> list[int]:
        """Its spots furthest from other places, so that drift does not leave the robot outside."""
        from shapely import STRtree, points

        own = self.places[place]
        others = np.delete(self._points, own, axis=0)
        if not len(others):
            return own
        _, depths = STRtree(points(others)).query_nearest(
            points(self._points[own]), return_distance=True, all_matches=False
        )
        enough = min(_WELL_INSIDE, 0.9 * depths.max())
        return [spot for spot, depth in zip(own, depths, strict=True) if depth >= enough]

    def _nearest(self, point: Point, place: str | None) -> int:
        among = (self.places.get(place) if place else None) or range(len(self._spots))
        return among[int(np.square(self._points[among] - point).sum(1).argmin())]

    def _join_tracks(self) -> None:
        from shapely import STRtree, points

        shapes = points(self._points)
        pairs = STRtree(shapes).query(shapes, "dwithin", WIDTH)
        for one, other in pairs[:, pairs[0] < pairs[1]].T.tolist():
            a, b = self._spots[one], self._spots[other]
            if (a.place, a.piece) == (b.place, b.piece) and not self._network.has_edge(one, other):
                self._link(one, other, _JOIN_COST)

    def _link(self, one: int, other: int, cost: float) -> None:
        metres = math.dist(self._spots[one].point, self._spots[other].point)
        self._network.add_edge(one, other, weight=cost * metres)


class Grounds:
    """Reads a tour's ground again only when it may have changed."""

    def __init__(self) -> None:
        self._cached: dict[str, tuple[tuple[Tour, int], Ground]] = {}

    def of(self, graph: GraphView, tour: Tour) -> Ground:
        version = tour, graph.version([NodeType.POSITION, NodeType.ALIGNMENT])
        cached = self._cached.get(tour.id)
        if cached is None or cached[0] != version:
            cached = self._cached[tour.id] = version, Ground(graph, tour)
        return cached[1]


def _fixes(graph: GraphView, tour: Tour) -> Iterator[_Fix]:
    alignment = Alignment.of(graph, tour.id)
    holes = [hole.start for hole in read_holes(graph, tour.id)]
    failures = [gap.observed_at for gap in tour.gaps if gap.content == "odometry"]
    before: tuple[Point, object, int] | None = None
    for node in without_glitches(graph.nodes(NodeType.POSITION, tour=tour.id)):
        time, raw = node.observed_at, PositionRecord.of(node)
        point, visit = alignment.apply(time, raw.x, raw.y, frame=raw.frame)[:2], tour.visit_at(time)
        stretch, piece = (raw.frame, bisect_right(holes, time)), bisect_right(failures, time)
        is_linked = False
        if before and piece == before[2]:
            reach = _LONGEST_STEP if stretch == before[1] else WIDTH
            is_linked = math.dist(point, before[0]) <= reach
        yield _Fix(point, visit.place.id if visit and visit.place else None, is_linked, piece)
        before = point, stretch, piece


def _filled(fixes: Iterator[_Fix]) -> Iterator[_Fix]:
    """With more between them, so that tracks meet wherever they cross."""
    last = None
    for fix in fixes:
        if last and fix.is_linked:
            count = math.ceil(math.dist(last.point, fix.point) / _CELL)
            for x, y in np.linspace(last.point, fix.point, count + 1)[1:-1].tolist():
                yield _Fix((x, y), last.place, True, fix.piece)
        yield fix
        last = fix
