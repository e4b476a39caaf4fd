"""Corrections that an operator makes by pointing at things rather than by talking."""

import math
from dataclasses import replace
from functools import partial

from graph_store import (
    Change,
    Edge,
    GraphView,
    Node,
    NodeType,
    Relation,
    TourgraphError,
    node_id,
    read_places,
)
from graph_store.records import LocationRecord, ObjectRecord, SightingRecord
from modules.protocols.places import place_key, renamed
from modules.services.sight.merging import SAME_SPOT
from modules.services.sight.vocabulary import main_name

_OPERATOR = "my operator"


def rename_place(graph: GraphView, id: str, name: str) -> Change:
    location, name = _kept_location(graph, id), " ".join(name.split())
    if not place_key(name):
        raise TourgraphError("the name is empty")
    others = (place for place in read_places(graph).values() if place.id != location.id)
    if any(place_key(place.name) == place_key(name) for place in others):
        raise TourgraphError(f"another place is already called {name}; merge the two instead")
    is_new = place_key(name) != place_key(location.content)
    return Change(revisions=[renamed(location, name, _OPERATOR, keep_old=is_new)])


def merge_places(graph: GraphView, id: str, into: str) -> Change:
    merged, kept = _kept_location(graph, id), _kept_location(graph, into)
    if merged.id == kept.id:
        raise TourgraphError("these are already one place")
    edge = Edge(merged.id, Relation.SAME_AS, kept.id, by_person=True)
    return Change(edges=[edge], revisions=[_with_merge(merged, kept.id)])


def unmerge_place(graph: GraphView, id: str) -> Change:
    location, edges = graph.node(id), graph.edges(id, Relation.SAME_AS)
    if location is None or not edges:
        raise TourgraphError(f"{id} has not been merged into another place")
    return Change(retracted_edges=edges, revisions=[_with_merge(location, None)])


def reject(graph: GraphView, id: str) -> Change:
    node = graph.node(id)
    if node is None or node.type not in (NodeType.OBJECT, NodeType.FINDING, NodeType.SIGHTING):
        raise TourgraphError(f"there is no object {id}")
    wrong = [node]
    if node.type == NodeType.FINDING:  # It is in no memory, so an object has to bear the denial.
        objects = sorted(graph.nodes(NodeType.OBJECT, tour=node.tour), key=partial(_distance, node))
        wrong = [nearest for nearest in objects[:1] if _distance(node, nearest) < SAME_SPOT]
        wrong.append(replace(node, id=node_id(NodeType.OBJECT, id), type=NodeType.OBJECT))
    denied = (SightingRecord.revise(n, told_by=_OPERATOR, has_regions=False) for n in wrong)
    return Change(
        revisions=[replace(n, probability=0.0, conversation=None, by_person=True) for n in denied]
    )


def _kept_location(graph: GraphView, id: str) -> Node:
    place = read_places(graph).get(id)
    if place is None or (location := graph.node(place.id)) is None:
        raise TourgraphError(f"there is no place {id}")
    return location


def _with_merge(location: Node, into: str | None) -> Node:
    """An edge alone would wake no module."""
    return replace(LocationRecord.revise(location, merged_into=into), by_person=True)


def _distance(one: Node, other: Node) -> float:
    first, second = ObjectRecord.of(one), ObjectRecord.of(other)
    if main_name(one.content) != main_name(other.content):
        return math.inf
    if first.position and second.position:
        return math.dist(first.position, second.position)
    is_one_box = first.image == second.image and math.dist(first.box, second.box) < 0.05
    return 0.0 if is_one_box else math.inf
