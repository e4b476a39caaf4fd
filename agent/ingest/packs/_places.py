"""Finding a pack's places among those of the store. As everywhere, one name is one place."""

from dataclasses import replace

from agent.editing.forgetting import all_names
from agent.ingest.packs._format import Pack
from graph_store import GraphView, Node, NodeType
from graph_store.records import Mark, VisitRecord, with_marked
from modules.protocols.places import location_id, place_key


def with_local_places(pack: Pack, graph: GraphView) -> Pack:
    """A place goes by the name that it has now, so a rename in the pack renames none here."""
    known = list(filter(None, map(graph.node, _visited(graph, pack.tour.id))))
    locations = {n.id: n for n in pack.nodes.values() if n.type == NodeType.LOCATION}
    ids = {id: _local_id(graph, node, known) for id, node in locations.items()}
    meant = {
        place_key(pack.nodes[source].content): locations[id]
        for node in pack.nodes.values()
        if node.type == NodeType.VISIT and (id := VisitRecord.of(node).location) in locations
        for source in node.derived_from[:1]
        if source in pack.nodes
    }
    moved = {old: new for old, new in ids.items() if old != new}

    def local(id: str) -> str:
        return moved.get(id, id)

    nodes = {}
    for node in pack.nodes.values():
        if node.type == NodeType.PLACE_NAME and (place := meant.get(place_key(node.content))):
            node = replace(node, content=_leading_to(graph, node, place, ids[place.id]))
        if moved:
            node = replace(with_marked(node, Mark.ID, local), id=local(node.id))
        nodes[node.id] = node
    edges = [replace(e, source=local(e.source), target=local(e.target)) for e in pack.edges]
    return replace(pack, nodes=nodes, edges=[e for e in edges if e.source != e.target])


def visited_on_other_tours(graph: GraphView, tour: str) -> set[str]:
    others = (node.id for node in graph.nodes(NodeType.TOUR) if node.id != tour)
    return {place for id in others for place in _visited(graph, id)}


def _visited(graph: GraphView, tour: str) -> list[str]:
    places = (VisitRecord.of(visit).location for visit in graph.nodes(NodeType.VISIT, tour=tour))
    return list(dict.fromkeys(filter(None, places)))


def _local_id(graph: GraphView, location: Node, known: list[Node]) -> str:
    """`known` are the places of this tour, if it was imported before."""
    if any(node.id == location.id for node in known):
        return location.id
    names = all_names(location)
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
