"""How places are identified in the graph."""

import re
import unicodedata
from dataclasses import replace

from graph_store import GraphView, Node, NodeType, node_id
from graph_store.records import LocationRecord
from modules.protocols.limits import checked_name


def place_key(name: str) -> str:
    """The same for every way of writing one name: "The Kitchen." is "kitchen"."""
    text = re.sub(r"['’]", "", unicodedata.normalize("NFKC", name).casefold())
    words = re.findall(r"[^\s.,;:!?\"_-]+", text)
    return " ".join(words[1:] if words[:1] == ["the"] and len(words) > 1 else words)


def location_id(graph: GraphView, name: str) -> str:
    """The location with this name, or else with this former name, or else a new id."""
    key = place_key(name)
    plain = node_id(NodeType.LOCATION, key)
    known = graph.node(plain)
    if known and place_key(known.content) == key:
        return plain
    return next(
        (n.id for n in graph.nodes(NodeType.LOCATION) if place_key(n.content) == key), plain
    )


def place_name(tour: str, name: str, time: float, *, source: str | None = None) -> Node:
    """Says that from this time on, the tour is in this place."""
    return Node(
        node_id(NodeType.PLACE_NAME, tour, round(time, 3)),
        NodeType.PLACE_NAME,
        checked_name(" ".join(name.split())),
        observed_at=time,
        tour=tour,
        derived_from=(source,) if source else (),
        by_person=True,
    )


def renamed(location: Node, name: str, person: str, *, keep_old: bool) -> Node:
    """With `keep_old`, the name that it had still works."""
    former = list(LocationRecord.of(location).former_names)
    if keep_old:
        former.append(location.content)
    revised = LocationRecord.revise(location, former_names=former, named_by=person)
    return replace(revised, content=checked_name(name), by_person=True)


def sighting_id(visit: str, label: str) -> str:
    return node_id(NodeType.SIGHTING, visit, label.casefold())
