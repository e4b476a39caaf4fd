"""The way from one place or point to another."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from graph_store import Memory
from modules.protocols.driving import Point
from modules.services.wayfinding.directions import Step, directions, place_called
from modules.services.wayfinding.layout import (
    HERE,
    Layout,
    Spot,
    Way,
    length_of,
    side_of,
    turn_between,
)
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.rooms import named_rooms
from verbalizer.voice import say

_AT_A_STOP = 0.8
_THROUGH_A_ROOM = 25.0
"""Metres of corridor that one would rather walk."""
_UNMEASURED_STEP = 3.0


class NoWayError(Exception):
    """The message says why, and can be spoken."""


@dataclass(frozen=True)
class Journey:
    layout: Layout
    ways: Sequence[Way]
    is_oriented: bool = True
    is_to_a_thing: bool = False

    @cached_property
    def steps(self) -> list[Step]:
        return directions(self.layout, self.ways, is_oriented=self.is_oriented)

    @property
    def text(self) -> str:
        clauses = [step.text for step in self.steps]
        if clauses and self.is_oriented and not self.layout.room_at(self.ways[0].origin):
            clauses[0] = f"facing the way I face, {clauses[0]}"  # A listener faces the robot.
        if clauses and self.is_to_a_thing and not self.layout.room_at(self.ways[-1].target):
            clauses.append("it is about there")
        return say(*clauses)

    @property
    def goal(self) -> str:
        return self.layout.spots[self.ways[-1].target].place or ""

    @property
    def places(self) -> list[str]:
        """In the order passed, from the start to the goal."""
        spots = self.layout.spots
        passed = ((spots[w.origin].place, w.across, spots[w.target].place) for w in self.ways)
        return list(dict.fromkeys(place for each in passed for place in each if place))

    @cached_property
    def points(self) -> list[Point]:
        points: list[Point] = []
        for way in self.ways:
            onward = list(way.points)
            # Going through a room needs no detour to its middle.
            while self.layout.room_at(way.origin) and points[1:] and points[-2:] == onward[1::-1]:
                del points[-1], onward[0]
            points += onward[points[-1:] == onward[:1] :]
        return points

    @property
    def metres(self) -> float | None:
        return length_of(self.points) if all(way.points for way in self.ways) else None

    @property
    def route(self) -> dict[str, Any] | None:
        """For the console. It names the map, so that it is erased with it."""
        if len(self.points) < 2:
            return None
        return {"tour": self.layout.tour, "points": self.points, "map": self.layout.id}


def find_journey(
    layouts: Iterable[Layout], start: Location, goal: Location, *, covered: bool = False
) -> Journey | None:
    """On the first map that has a way. With `covered`, only over ground that its tour covered."""
    for layout in layouts:
        if {start.place, goal.place} <= layout.places:
            layout, ends = _with_location(layout, goal, "G")
            layout, starts, is_oriented = with_start(layout, start, goal.place)
            ends = ends or _nodes_in(layout, goal.place)
            if (ways := _shortest(layout, starts, ends, covered)) is not None:
                return Journey(layout, ways, is_oriented, goal.point is not None)
    return None


def journey_on_a_file(
    layouts: Iterable[Layout], text: str, here: Location | None, memory: Memory
) -> Journey | None:
    """For a sentence that names a room which only a map file has. Raises if it knows no way."""
    for layout in layouts:
        start, goal = named_rooms(layout, text) if layout.tour is None else (None, None)
        if goal is None or memory.places.keys() >= {start or goal, goal}:
            continue
        name, start = place_called(layout, goal), start or (here.place if here else "")
        if start not in layout.rooms:
            raise NoWayError(
                f"I know {name} from a map, but not where we are on it. Ask me the way from"
                " one of its rooms."
            )
        if start == goal:
            raise NoWayError(f"That is {name}, where you already are.")
        if journey := find_journey([layout], Location(start), Location(goal)):
            return journey
        raise NoWayError(f"I know no way from {place_called(layout, start)} to {name}.")
    return None


def with_start(
    layout: Layout, start: Location, goal: str | None = None
) -> tuple[Layout, list[str], bool]:
    """The map with the nodes to start from, and whether it is known which way one faces."""
    if start.place in layout.rooms:
        return layout, [start.place], True
    is_placed = start.point is not None and start.tour == layout.tour
    if is_placed and start.heading is not None:
        marked, nodes = _with_location(layout, start, "S")
        if nodes:
            return (*_facing(marked, nodes, start.heading), True)
    # Directions then begin at some other room's door, which a person can find.
    nodes = _nodes_in(layout, start.place)
    doors = [
        node
        for node in nodes
        if any(
            layout.room_at(way.target) not in (None, goal) for way in layout.moves[node].values()
        )
    ]
    if is_placed and start.point:
        distances = {n: math.dist(start.point, layout.spots[n].point or start.point) for n in doors}
        doors = [node for node in doors if distances[node] == min(distances.values())]
    return layout, doors or nodes, False


def _nodes_in(layout: Layout, place: str) -> list[str]:
    if place in layout.rooms:
        return [place]
    return [node for node, spot in layout.spots.items() if spot.place == place]


def _with_location(layout: Layout, location: Location, name: str) -> tuple[Layout, list[str]]:
    """The map with a stop at a point in a corridor, and that stop's nodes, one for each way."""
    from modules.services.wayfinding import lines  # Shapely is slow to import.

    point, spots = location.point, dict(layout.spots)
    steps = [
        way
        for way in layout.ways
        if way.behaviour == "cf" and location.place in (spots[way[0]].place, spots[way[2]].place)
    ]
    if not point or not steps or location.tour != layout.tour or location.place in layout.rooms:
        return layout, []
    nearest = min(steps, key=lambda way: lines.distance_to(lines.line_through(way.points), point))
    back = next(
        way for way in steps if way[:3] == (_reverse(nearest[2]), "cf", _reverse(nearest[0]))
    )
    along = lines.metres_along(lines.line_through(nearest.points), point)
    length = length_of(nearest.points)
    if min(along, length - along) < _AT_A_STOP:
        node = nearest.origin if along < length / 2 else nearest.target
        return layout, [node, _reverse(node)]
    ways, nodes = (
        [way for way in layout.ways if way not in (nearest, back)],
        [f"{name}:+", f"{name}:-"],
    )
    for way, node, at in zip((nearest, back), nodes, (along, length - along), strict=True):
        line = lines.line_through(way.points)
        spots[node] = Spot(location.place, lines.point_at(line, at), lines.heading_at(line, at))
        before = tuple(mark for mark in way.landmarks if mark[1] < at)
        after = tuple((label, metres - at) for label, metres in way.landmarks if metres >= at)
        ways.append(way._replace(target=node, points=lines.part_of(line, 0, at), landmarks=before))
        ways.append(
            way._replace(origin=node, points=lines.part_of(line, at, length), landmarks=after)
        )
    return replace(layout, spots=spots, ways=tuple(ways)), nodes


def _reverse(node: str) -> str:
    return node[:-1] + ("-" if node.endswith("+") else "+")


def _facing(layout: Layout, nodes: list[str], heading: float) -> tuple[Layout, list[str]]:
    turns = {node: turn_between(heading, layout.spots[node].heading or 0.0) for node in nodes}
    ahead, behind = sorted(nodes, key=lambda node: abs(turns[node]))
    spot = layout.spots[ahead]
    at = (spot.point,) if spot.point else ()
    if side_of(turns[ahead] * 0.75) == "ahead":
        return replace(layout, ways=(*layout.ways, Way(ahead, "ta", behind, at))), [ahead]
    left, right = sorted(nodes, key=lambda node: -turns[node])
    ways = [Way(HERE, "lt", left, at), Way(HERE, "rt", right, at)]
    if door := layout.moves[left].get("ior"):
        ways.append(door._replace(origin=HERE, behaviour="sp"))
    spots = {**layout.spots, HERE: spot._replace(heading=heading)}
    return replace(layout, spots=spots, ways=(*layout.ways, *ways)), [HERE]


def _shortest(
    layout: Layout, starts: list[str], ends: list[str], covered: bool
) -> list[Way] | None:
    import networkx

    network = networkx.DiGraph()
    network.add_nodes_from(layout.spots)
    for cost, way in sorted(_costs(layout), key=lambda pair: -pair[0]):
        if way.is_covered or not covered:
            network.add_edge(way.origin, way.target, weight=cost, way=way)
    costs, paths = networkx.multi_source_dijkstra(network, starts)
    if not (reached := [end for end in ends if end in costs]):
        return None
    path = paths[min(reached, key=costs.__getitem__)]
    return [network.edges[pair]["way"] for pair in networkx.utils.pairwise(path)]


def _costs(layout: Layout) -> Iterator[tuple[float, Way]]:
    for way in layout.ways:
        metres = length_of(way.points) if way.points else _UNMEASURED_STEP
        yield metres + 0.1 + _THROUGH_A_ROOM * (way.target in layout.rooms), way
