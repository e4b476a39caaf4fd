"""The graph as NetworkX, GraphML and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

from graph_store._errors import TourgraphError
from graph_store._model import Edge, Node
from graph_store._rdf import to_rdf
from graph_store._rows import NODE_COLUMNS, node_from
from graph_store._selection import node_fields, select
from graph_store._view import GraphView

if TYPE_CHECKING:
    import networkx

EXPORT_FORMATS = ("turtle", "jsonl", "graphml")
_ROWS_AT_ONCE = 2000
_STANDING = "seq <= ?1 AND (until IS NULL OR until > ?1) AND NOT retracted"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _edge_fields(edge: Edge) -> dict[str, Any]:
    return {"relation": edge.relation, "probability": edge.probability, "by_person": edge.by_person}


def to_networkx(graph: GraphView, nodes: Iterable[Node] | None = None) -> "networkx.MultiDiGraph":
    """A copy of the selected nodes, or of all. An edge's key is its relation."""
    import networkx

    chosen, edges = select(graph, nodes)
    result = networkx.MultiDiGraph()
    result.add_nodes_from((node.id, node_fields(node)) for node in chosen)
    result.add_edges_from((e.source, e.target, e.relation, _edge_fields(e)) for e in edges)
    return result


def export(graph: GraphView, format: str, output: BinaryIO) -> None:
    """Write the whole graph in one of `EXPORT_FORMATS`, as UTF-8."""
    if format == "turtle":
        to_rdf(graph).serialize(output, format="turtle")
    elif format == "jsonl":
        _write_jsonl(graph, output)
    elif format == "graphml":
        _write_graphml(graph, output)
    else:
        raise TourgraphError(f"unknown format {format!r}; use {', '.join(EXPORT_FORMATS)}")


def _write_jsonl(graph: GraphView, output: BinaryIO) -> None:
    def write(line: dict[str, Any]) -> None:
        output.write(json.dumps(line).encode() + b"\n")

    for node in _each_node(graph):
        write({"kind": "node", "id": node.id, **node_fields(node)})
    for edge in _each_edge(graph):
        write({"kind": "edge", "source": edge.source, "target": edge.target, **_edge_fields(edge)})


def _each_node(graph: GraphView) -> Iterator[Node]:
    """As `graph.nodes()`, but only their order is held in memory."""
    order = graph._fetch(
        f"SELECT serial FROM nodes WHERE {_STANDING} ORDER BY observed_at, id", (graph.seq,)
    )
    query = (
        f"SELECT {NODE_COLUMNS} FROM nodes WHERE serial IN (SELECT value FROM json_each(?))"
        " ORDER BY observed_at, id"
    )
    for start in range(0, len(order), _ROWS_AT_ONCE):
        serials = [serial for (serial,) in order[start : start + _ROWS_AT_ONCE]]
        yield from map(node_from, graph._fetch(query, (json.dumps(serials),)))


def _each_edge(graph: GraphView) -> Iterator[Edge]:
    query = (
        f"SELECT source, relation, target, probability, by_person FROM edges WHERE {_STANDING}"
        " AND (source, relation, target) > (?2, ?3, ?4) ORDER BY source, relation, target LIMIT ?5"
    )
    after = ("", "", "")
    while rows := graph._fetch(query, (graph.seq, *after, _ROWS_AT_ONCE)):
        yield from (Edge(s, r, t, probability, bool(by)) for s, r, t, probability, by in rows)
        after = rows[-1][:3]


def _write_graphml(graph: GraphView, output: BinaryIO) -> None:
    import networkx

    def flat(fields: dict[str, Any]) -> dict[str, Any]:
        """GraphML has only scalars, and XML has no way to write most control characters."""
        scalars = {
            name: json.dumps(value) if isinstance(value, dict | list) else value
            for name, value in fields.items()
            if value is not None
        }
        return {
            n: _NOT_IN_XML.sub("\ufffd", v) if type(v) is str else v for n, v in scalars.items()
        }

    result = networkx.MultiDiGraph()
    result.add_nodes_from((node.id, flat(node_fields(node))) for node in graph.nodes())
    result.add_edges_from(
        (edge.source, edge.target, f"e{number}", flat(_edge_fields(edge)))
        for number, edge in enumerate(graph.edges())
    )
    networkx.write_graphml(result, output)
