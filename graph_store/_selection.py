"""A part of the graph as plain values, for every form of export."""

from collections.abc import Iterable
from typing import Any

from graph_store._model import Edge, Node
from graph_store._view import GraphView


def select(graph: GraphView, nodes: Iterable[Node] | None) -> tuple[list[Node], list[Edge]]:
    """These nodes, or all, and the edges among them."""
    if nodes is None:
        return graph.nodes(), graph.edges()
    chosen = {node.id: node for node in nodes}
    edges = [edge for id in chosen for edge in graph.edges(id) if edge.target in chosen]
    return list(chosen.values()), edges


def node_fields(node: Node) -> dict[str, Any]:
    return {
        "type": node.type,
        "content": node.content,
        "probability": node.probability,
        "observed_at": node.observed_at,
        "inserted_at": node.stamp.inserted_at,
        "tour": node.tour,
        "conversation": node.conversation,
        "attributes": dict(node.attributes),
        "blobs": dict(node.blobs),
        "derived_from": list(node.derived_from),
        "by_person": node.by_person,
        "author": node.stamp.author,
        "seq": node.stamp.seq,
        "revision": node.stamp.revision,
    }
