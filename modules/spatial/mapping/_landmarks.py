"""The things that one passes in a corridor."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import shapely

from graph_store import CERTAIN, GraphView, Node, NodeType
from graph_store.records import ObjectRecord, SightingRecord
from modules.protocols.driving import Point
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.sight.vocabulary import PERSON, main_name
from modules.services.wayfinding.layout import Layout, Way
from modules.services.wayfinding.lines import line_through, metres_along
from modules.spatial.mapping._stays import Stay

_WITHIN_SIGHT = 3.0
_NO_LANDMARKS = frozenset(
    {PERSON, "door", "doorway", "door handle", "wall", "floor", "ceiling", "light", "light switch"}
    | {"ceiling light", "socket", "cable", "animal", "food", "clothing", "bag", "dog", "cat"}
)
"""What is everywhere, or gone by tomorrow."""


def with_landmarks(
    layout: Layout, stays: list[Stay], graph: GraphView, tour: str, places: Mapping[str, str]
) -> Layout:
    """`places` gives each visit's place."""
    ways = [way for way in layout.ways if way.behaviour == "cf" and len(way.points) > 1]
    if not ways:
        return layout
    lines = [line_through(way.points) for way in ways]
    tree, found = shapely.STRtree(lines), defaultdict[Way, dict[str, float]](dict)
    for label, point in _things(layout, stays, graph, tour, places):
        nearest = tree.query_nearest(shapely.Point(point), _WITHIN_SIGHT).tolist()
        # The way back covers the same points, but for rounding may not be as near.
        for index in {i for n in nearest[:1] for i in tree.query(lines[n], "covers").tolist()}:
            found[ways[index]].setdefault(label, round(metres_along(lines[index], point), 1))
    marked = (
        way._replace(landmarks=tuple(sorted(found[way].items(), key=lambda item: item[::-1])))
        for way in layout.ways
    )
    return replace(layout, ways=tuple(marked))


def _things(
    layout: Layout, stays: list[Stay], graph: GraphView, tour: str, places: Mapping[str, str]
) -> Iterator[tuple[str, Point]]:
    def key(node: Node) -> tuple[str, str]:
        return places[ObjectRecord.of(node).visit], node.content.casefold()

    nodes = [*graph.nodes(NodeType.OBJECT, tour=tour), *graph.nodes(NodeType.SIGHTING, tour=tour)]
    nodes = [node for node in nodes if SightingRecord.of(node).visit in places]
    denied = {key(n) for n in nodes if n.type == NodeType.SIGHTING and not n.probability}
    times = [time for stay in stays for time in stay.times]
    points = [point for stay in stays for point in stay.points]
    doors = [way for way in layout.ways if way.door]
    door_tree = shapely.STRtree([shapely.Point(way.door) for way in doors])
    indoors, done = {key(node) for node in nodes if node.probability >= CERTAIN}, set()
    for node in sorted(nodes, key=lambda node: -node.probability):
        place, label = key(node)
        is_sure = node.probability >= CERTAIN and key(node) not in denied
        is_seen = not node.by_person and not SightingRecord.of(node).has_regions
        if place in layout.rooms or not (is_sure and is_seen and _is_landmark(node.content)):
            continue
        if position := ObjectRecord.of(node).position:
            yield node.content, (position[0], position[1])
        elif key(node) not in done:
            # Without a position, it stands where it was seen best.
            best = graph.node(node.derived_from[0]) if node.derived_from else None
            point = points[max(bisect_right(times, (best or node).observed_at) - 1, 0)]
            near = door_tree.query(shapely.Point(point), "dwithin", _WITHIN_SIGHT)
            if not any((doors[n].target, label) in indoors for n in near):  # Seen through a door.
                done.add(key(node))
                yield node.content, point


def _is_landmark(label: str) -> bool:
    name = main_name(label)
    kinds = lexicon().kinds.get(lexicon().names.get(thing_key(label), ""), frozenset())
    return _NO_LANDMARKS.isdisjoint({name, thing_key(label), *kinds})
