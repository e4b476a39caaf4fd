"""The graph as RDF, and SPARQL over it. rdflib is slow to import, so it is loaded on use."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from graph_store._errors import TourgraphError
from graph_store._model import Node
from graph_store._selection import node_fields, select
from graph_store._view import GraphView

if TYPE_CHECKING:
    import rdflib

PREFIXES = {
    "tg": "urn:tourgraph:field:",
    "type": "urn:tourgraph:type:",
    "rel": "urn:tourgraph:relation:",
    "attr": "urn:tourgraph:attribute:",
    "blob": "urn:tourgraph:blob:",
    "node": "urn:tourgraph:node:",
}


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]


def to_rdf(graph: GraphView, nodes: Iterable[Node] | None = None) -> "rdflib.Graph":
    """A copy of the selected nodes, or of all, with `PREFIXES` bound."""
    from rdflib import RDF, BNode, Graph, Literal

    result = Graph()
    for prefix, namespace in PREFIXES.items():
        result.bind(prefix, namespace)
    chosen, edges = select(graph, nodes)
    for node in chosen:
        for predicate, value in _statements(node):
            result.add((_iri("node", node.id), predicate, value))
    for edge in edges:
        triple = (_iri("node", edge.source), _iri("rel", edge.relation), _iri("node", edge.target))
        result.add(triple)
        if edge.probability < 1:
            statement = BNode()
            result.add((statement, RDF.type, RDF.Statement))
            for part, term in zip((RDF.subject, RDF.predicate, RDF.object), triple, strict=True):
                result.add((statement, part, term))
            result.add((statement, _iri("tg", "probability"), Literal(edge.probability)))
    return result


def _iri(prefix: str, name: str) -> "rdflib.URIRef":
    from rdflib import URIRef

    return URIRef(PREFIXES[prefix] + quote(name, safe=":"))


def _statements(node: Node) -> Iterator[tuple["rdflib.URIRef", "rdflib.term.Identifier"]]:
    from rdflib import RDF, XSD, Literal

    def literal(value: Any) -> Literal:
        if isinstance(value, dict | list):
            return Literal(json.dumps(value), datatype=RDF.JSON)
        if isinstance(value, float):  # Turtle's short form of a double keeps only seven digits.
            return Literal(
                f"{value:.17f}" if "e" in repr(value) else repr(value), None, XSD.decimal
            )
        return Literal(value)

    fields = node_fields(node)
    yield RDF.type, _iri("type", fields.pop("type"))
    for name in ("observed_at", "inserted_at"):
        fields[name] = datetime.fromtimestamp(fields[name], UTC)
    for source in fields.pop("derived_from"):
        yield _iri("tg", "derived_from"), _iri("node", source)
    if tour := fields.pop("tour"):
        yield _iri("tg", "tour"), _iri("node", tour)
    groups = {"attr": fields.pop("attributes"), "blob": fields.pop("blobs"), "tg": fields}
    for prefix, values in groups.items():
        yield from ((_iri(prefix, k), literal(v)) for k, v in values.items() if v is not None)


def sparql(graph: GraphView, query: str, nodes: Iterable[Node] | None = None) -> Table:
    """Run a query that reads only this graph. Nodes come back as their ids."""
    from rdflib.plugins.sparql import prepareQuery

    try:
        prepared = prepareQuery(query, initNs=PREFIXES)
    except Exception as error:  # rdflib raises plain Exception for an unknown prefix.
        raise TourgraphError(f"not a SPARQL SELECT, ASK or CONSTRUCT query: {error}") from error
    if _reaches_outside(prepared.algebra):
        raise TourgraphError("a query can read only the store: FROM and SERVICE are refused")
    rdf = to_rdf(graph, nodes)
    try:
        result = rdf.query(prepared)
        if result.type == "ASK":
            return Table(["answer"], [[bool(result.askAnswer)]])
        columns = [str(name) for name in result.vars or ("subject", "predicate", "object")]
        rows: Iterable[Any] = result
        return Table(columns, [[_plain(term) for term in row] for row in rows])
    except Exception as error:
        raise TourgraphError(f"the query failed: {error}") from error


def _reaches_outside(part: Any) -> bool:
    if isinstance(part, Mapping):
        outside = getattr(part, "name", "") in ("ServiceGraphPattern", "DatasetClause")
        return outside or any(map(_reaches_outside, part.values()))
    return isinstance(part, list | tuple) and any(map(_reaches_outside, part))


def _plain(term: Any) -> Any:
    from decimal import Decimal

    from rdflib import URIRef

    if isinstance(term, URIRef):
        for prefix, namespace in PREFIXES.items():
            if str(term).startswith(namespace):
                name = unquote(str(term).removeprefix(namespace))
                return name if prefix == "node" else f"{prefix}:{name}"
    value = None if term is None else term.toPython()
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, bool | int | float | None) else str(term)
