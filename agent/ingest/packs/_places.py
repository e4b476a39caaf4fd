"""Finding a pack's places among those of the store. As everywhere, one name is one place."""

from dataclasses import replace
from typing import Any

from agent.ingest.packs._format import Pack
from graph_store import GraphView, Node, NodeType
from modules.protocols.places import location_id, place_key


def with_local_places(pack: Pack, graph: GraphView) -> Pack:
    """A place goes by the name that it has now, so a rename in the pack renames none here."""
    visited = [visit.attributes["location"] for visit in _visits(graph, pack.tour.id)]
    known = list(filter(None, map(graph.node, dict.fromkeys(filter(None, visited)))))
    locations = {n.id: n for n in pack.nodes.values() if n.type == NodeType.LOCATION}
    ids = {id: _local_id(graph, node, known) for id, node in locations.items()}
    meant = {
        place_key(pack.nodes[source].content): locations[node.attributes["location"]]
        for node in pack.nodes.values()
        if node.type == NodeType.VISIT and node.attributes["location"] in locations
        for source in node.derived_from[:1]
        if source in pack.nodes
    }
    moved = {old: new for old, new in ids.items() if old != new}
    nodes = {}
    for node in pack.nodes.values():
        if node.type == NodeType.PLACE_NAME and (place := meant.get(place_key(node.content))):
            node = replace(node, content=_leading_to(graph, node, place, ids[place.id]))
        if moved:
            id, attributes = moved.get(node.id, node.id), _with_ids(node.attributes, moved)
            node = replace(node, id=id, attributes=attributes)
        nodes[node.id] = node
    edges = [
        replace(e, source=moved.get(e.source, e.source), target=moved.get(e.target, e.target))
        for e in pack.edges
    ]
    return replace(pack, nodes=nodes, edges=[e for e in edges if e.source != e.target])


def visited_on_other_tours(graph: GraphView, tour: str) -> set[str]:
    others = (node.id for node in graph.nodes(NodeType.TOUR) if node.id != tour)
    return {visit.attributes["location"] for id in others for visit in _visits(graph, id)}


def _visits(graph: GraphView, tour: str) -> list[Node]:
    return graph.nodes(NodeType.VISIT, tour=tour)


def _local_id(graph: GraphView, location: Node, known: list[Node]) -> str:
    """`known` are the places of this tour, if it was imported before."""
    if any(node.id == location.id for node in known):
        return location.id
    names = {location.content, *location.attributes.get("former_names", ())}
    for node in known:
        if graph.history(node.id)[0].content in names or node.content == location.content:
            return node.id
    by_name = location_id(graph, location.content)
    return by_name if graph.node(by_name) or graph.node(location.id) else location.id


def _leading_to(graph: GraphView, said: Node, place: Node, local_id: str) -> str:
    """Visits are worked out from the names said, so each must lead to its place here too."""
    for name in filter(None, (said, graph.node(said.id))):
        if location_id(graph, name.content) == local_id:
            return name.content
    return said.content if place_key(said.content) == place_key(place.content) else place.content


def _with_ids(value: Any, ids: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {ids.get(key, key): _with_ids(item, ids) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_ids(item, ids) for item in value]
    return ids.get(value, value) if isinstance(value, str) else value
