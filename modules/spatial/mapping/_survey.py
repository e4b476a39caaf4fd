"""From a tour's stays to its triplets."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import networkx
import shapely

from modules.protocols.driving import Point
from modules.services.wayfinding.directions import side_after
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import Layout, Spot, Way, rounded
from modules.services.wayfinding.lines import pieces_of
from modules.spatial.mapping._corridors import find_corridors
from modules.spatial.mapping._hallways import Hallways, Stop
from modules.spatial.mapping._lateness import with_timely_names
from modules.spatial.mapping._rooms import Room
from modules.spatial.mapping._stays import Stay, passages

_INTO_A_ROOM = {"left": "iol", "right": "ior"}


def survey(stays: list[Stay], names: Mapping[str, str]) -> Layout:
    """The map, as yet without landmarks."""
    stays = with_timely_names(stays)
    corridors = find_corridors(stays, names)
    while True:
        layout = _Survey(stays, corridors).layout()
        # As a room, a place is sure to be joined to all that the tour went to from it.
        if not (unfit := _cut_off(layout, stays) & corridors):
            return layout
        corridors -= unfit


def _cut_off(layout: Layout, stays: list[Stay]) -> set[str]:
    """The places that the map lacks, or does not join as the tour did."""
    if missing := {stay.place for stay in stays} - layout.places:
        return missing
    network = networkx.Graph(way[:3:2] for way in layout.ways)
    network.add_nodes_from(layout.spots)
    parts = networkx.connected_components(network)
    parts_of = defaultdict(set)
    for number, part in enumerate(parts):
        for node in part:
            parts_of[layout.spots[node].place].add(number)
    pairs = {(one.place, other.place) for one, other in passages(stays)}
    return {place for a, b in pairs if parts_of[a].isdisjoint(parts_of[b]) for place in (a, b)}


class _Survey:
    def __init__(self, stays: list[Stay], corridors: set[str]) -> None:
        self._stays, self._corridors = stays, corridors
        tracks = defaultdict(list)
        for stay in stays:
            if stay.place not in corridors:
                tracks[stay.place].append(stay.points)
        self._rooms = {place: Room(own) if any(own) else None for place, own in tracks.items()}
        self._spots = {
            place: Spot(place, room.middle if room else None) for place, room in self._rooms.items()
        }
        self._ways: dict[tuple[str, str], Way] = {}
        self._first_entries: dict[str, Way] = {}
        self._last_exits: dict[tuple[str, ...], str] = {}

    def layout(self) -> Layout:
        stretches, indexes = 0, defaultdict[str, list[int]](list)
        for index, stay in enumerate(self._stays):
            indexes[stay.place] += range(max(index - 1, 0), min(index + 2, len(self._stays)))
        tracks = [s.points for s in self._stays if s.place in self._rooms and len(s.points) > 1]
        rooms = shapely.STRtree([piece for track in tracks for piece in pieces_of(track)])
        for group in self._groups():
            near = sorted({index for place in group for index in indexes[place]})
            hallways = Hallways([self._stays[index] for index in near], group, rooms, stretches)
            stretches += len(hallways.stretches)
            self._spots.update(hallways.spots())
            for way in hallways.ways():
                self._add(way)
            for stops in hallways.stops:
                for stop in stops:
                    self._add_doors(stop, 1 if stop is stops[0] else -1)
        self._join_rooms()
        return Layout(frozenset(self._rooms), self._spots, tuple(self._ways.values()))

    def _groups(self) -> Iterator[set[str]]:
        """Corridors with only rooms between them may lie on different floors."""
        joined = networkx.Graph()
        joined.add_nodes_from(stay.place for stay in self._stays if stay.place in self._corridors)
        pairs = ((one.place, other.place) for one, other in passages(self._stays))
        joined.add_edges_from(pair for pair in pairs if self._corridors.issuperset(pair))
        yield from networkx.connected_components(joined)

    def _add(self, way: Way) -> None:
        self._ways[way.origin, way.behaviour] = way
        if way.target in self._rooms:
            self._first_entries.setdefault(way.target, way)

    def _way_out(self, room: str, door: Point | None) -> tuple[Point, ...]:
        floor = self._rooms[room]
        return () if door is None else floor.way_out(door) if floor else (door,)

    def _add_doors(self, stop: Stop, inward: int) -> None:
        """`inward` is the direction that leads away from the stretch's nearer end."""
        corridor, foot, _ = self._spots[stop.node(1)]
        for door in stop.doors:
            out = (*self._way_out(door.room, door.point), *filter(None, [foot]))
            if door.side:
                # Whoever has a door on the left turns left out of it to go on.
                entries = {"iol": stop.node(door.side), "ior": stop.node(-door.side)}
                exits = {"ool": entries["iol"], "oor": entries["ior"]}
            else:
                entries, exits = {"sp": stop.node(-inward)}, {"sp": stop.node(inward)}
            for behaviour, node in entries.items():
                self._add(Way(node, behaviour, door.room, out[::-1], door=door.point))
            ways = [Way("", way, node, out, door=door.point) for way, node in exits.items()]
            for other in stop.doors:
                if door.side and other.side == -door.side and other.room != door.room:
                    points = (*out, *self._way_out(other.room, other.point)[::-1])
                    ways.append(Way("", "oio", other.room, points, (), other.point, corridor))
            self._add_exits(door.room, ways)

    def _join_rooms(self) -> None:
        doors: dict[frozenset[str], Point | None] = {}
        for one, other in passages(self._stays):
            pair = frozenset((one.place, other.place))
            if pair.isdisjoint(self._corridors) and pair not in doors:
                door = rounded(other.points[0]) if one.points and other.points else None
                doors[pair] = door
                points = (
                    *self._way_out(one.place, door),
                    *self._way_out(other.place, door)[-2::-1],
                )
                self._lead_on(Way(one.place, "oio", other.place, points, door=door))
                self._lead_on(Way(other.place, "oio", one.place, points[::-1], door=door))

    def _lead_on(self, way: Way) -> None:
        """Left and right are as seen on coming in by the room's first door."""
        entry = self._first_entries.get(way.origin)
        side = side_after(entry, way) if entry else None
        self._add_exits(way.origin, [way._replace(behaviour=_INTO_A_ROOM.get(side or "", "oio"))])

    def _add_exits(self, room: str, ways: Sequence[Way]) -> None:
        """A node has one edge for each behaviour, so a further door may need a node of its own."""
        behaviours, door = (room, *(way.behaviour for way in ways)), ways[0].door
        node = self._last_exits.get(behaviours, room)
        while any((node, way.behaviour) in self._ways for way in ways):
            if (node, "cf") not in self._ways:
                inner = f"D-{len(self._spots)}"
                self._spots[inner] = self._spots[room]._replace(heading=None)
                self._add(Way(node, "cf", inner, ways[0].points[:1]))
            node = self._ways[node, "cf"].target
        self._last_exits[behaviours], spot = node, self._spots[node]
        if spot.heading is None and spot.point and door:
            self._spots[node] = spot._replace(heading=round(bearing(spot.point, door), 2))
        for way in ways:
            self._add(way._replace(origin=node))
