"""The maps in a graph: one for each tour, and those that were imported from files."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace

from graph_store import GraphView, Memory, Node, NodeType, node_id
from graph_store.records import MapRecord
from modules.protocols.places import place_key
from modules.services.wayfinding.behaviours import ROOM_KINDS, BehaviourMap
from modules.services.wayfinding.layout import Layout, Spot, Way


def map_id(tour: str) -> str:
    return node_id(NodeType.MAP, tour)


def imported_map(name: str, content: BehaviourMap) -> Node:
    """It replaces an earlier one of that name."""
    return Node(
        node_id(NodeType.MAP, "file", name),
        NodeType.MAP,
        name,
        observed_at=time.time(),
        attributes=MapRecord(file=content.to_dict()).attributes,
        by_person=True,
    )


def imported_maps(graph: GraphView) -> list[Node]:
    """Newest first."""
    return [node for node in graph.nodes(NodeType.MAP, newest_first=True) if node.tour is None]


def read_layouts(graph: GraphView, memory: Memory, first: str | None = None) -> Iterator[Layout]:
    """That of the tour `first`, those of the other tours from the latest on, then the files'."""
    for tour in sorted(memory.tours, key=lambda tour: tour.id == first)[::-1]:
        if layout := read_layout(graph, memory, tour.id):
            yield layout
    for node in imported_maps(graph):
        yield file_layout(node, memory)


def read_layout(graph: GraphView, memory: Memory, tour: str) -> Layout | None:
    """None also for the moment after a merge, until the map has followed."""
    if (node := graph.node(map_id(tour))) is None:
        return None
    layout = Layout.of(MapRecord.of(node))
    if any(id not in memory.places or memory.places[id].id != id for id in layout.places):
        return None
    names = {id: memory.places[id].name for id in layout.places}
    return replace(layout, names=names, id=node.id, tour=tour)


def file_layout(node: Node, memory: Memory) -> Layout:
    """A room that has the name of a toured place is that place."""
    file = BehaviourMap.from_dict(MapRecord.of(node).file)
    toured = {
        place_key(name): place for place in memory.places.values() for name in place.former_names
    }
    toured |= {place_key(place.name): place for place in memory.places.values()}
    ids, names = {id: id for id in sorted(file.nodes)}, {}
    for room in sorted(file.rooms):
        name = file.names.get(room) or _spelt_out(room)
        if (place := toured.get(place_key(name))) and place.id not in names:
            ids[room], name = place.id, place.name
        names[ids[room]] = name
    spots = {new: Spot(new if old in file.rooms else None) for old, new in ids.items()}
    ways = []
    for origin, behaviour, target in file.edges:
        labels = file.edge_landmarks.get((origin, behaviour), ())
        labels += () if target in file.rooms else file.landmarks.get(target, ())
        landmarks = tuple((label, 0.0) for label in labels)
        ways.append(Way(ids[origin], behaviour, ids[target], landmarks=landmarks))
    return Layout(frozenset(names), spots, tuple(ways), names, node.id)


def _spelt_out(room: str) -> str:
    found = re.fullmatch(r"([A-Z])-(\d+)", room)
    kind = ROOM_KINDS.get(found[1].lower()) if found else None
    return f"{kind} {found[2]}" if found and kind else room


def as_file(layout: Layout) -> BehaviourMap:
    """With each room under its name."""
    taken = set(layout.spots) - layout.rooms
    ids = {}
    for room in sorted(layout.rooms):
        ids[room] = layout.names[room] if layout.names[room] not in taken else room
        taken.add(ids[room])
    own = layout.behaviour_map
    return BehaviourMap(
        ids.values(),
        ((ids.get(a, a), behaviour, ids.get(b, b)) for a, behaviour, b in own.edges),
        names={room: layout.names[room] for room, id in ids.items() if id == room},
        edge_landmarks={
            (ids.get(a, a), way): seen for (a, way), seen in own.edge_landmarks.items()
        },
    )
