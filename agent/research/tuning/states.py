"""The state of the graph in which an example was given, and a copy of it that can travel."""

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from graph_store import (
    Change,
    Edge,
    GraphView,
    Memory,
    Node,
    NodeType,
    Store,
    TourgraphError,
    read_memory,
)
from verbalizer import added_traversals, verbalize

_VERBALIZED = (
    NodeType.LOCATION,
    NodeType.VISIT,
    NodeType.SIGHTING,
    NodeType.MOVEMENT,
    NodeType.GAP,
    NodeType.FACT,
    NodeType.TOUR_NUMBER,
)


class _Copy(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True)


class _NodeCopy(_Copy):
    id: str
    type: str
    content: str = ""
    probability: float = 1.0
    observed_at: float
    tour: str | None = None
    attributes: dict[str, Any] = {}
    by_person: bool = False


class _EdgeCopy(_Copy):
    source: str
    relation: str
    target: str
    probability: float = 1.0


class Snapshot(_Copy):
    """All that the verbalizer reads, with other packages' nodes and their neighbours."""

    nodes: list[_NodeCopy]
    edges: list[_EdgeCopy] = []

    @classmethod
    def of(cls, graph: GraphView) -> Self:
        nodes = [tour.node for tour in read_memory(graph).tours] + graph.nodes(NodeType.TOUR)
        nodes += [node for type in _VERBALIZED for node in graph.nodes(type)]
        for type in sorted({*added_traversals(), *(set(graph.types()) - set(NodeType))}):
            for own in graph.nodes(type):
                near = [edge.target for edge in graph.edges(own.id)]
                near += [edge.source for edge in graph.edges(target=own.id)]
                nodes += [own, *filter(None, map(graph.node, near))]
        by_id = {node.id: node for node in nodes}
        edges = [edge for id in by_id for edge in graph.edges(id) if edge.target in by_id]
        return cls.model_validate({"nodes": list(by_id.values()), "edges": edges})


State = Snapshot | int | None
"""A copy, a sequence number in the store, or None for the store as it is."""


class States(ExitStack):
    """Opens each distinct state once. Use it in `with`."""

    def __init__(self, graph: GraphView) -> None:
        super().__init__()
        self._graph = graph
        self._opened: dict[object, tuple[GraphView, Memory]] = {}

    def open(self, state: State) -> tuple[GraphView, Memory]:
        key = state.model_dump_json() if isinstance(state, Snapshot) else state
        if key not in self._opened:
            if isinstance(state, Snapshot):
                self._opened[key] = self._rebuilt(state)
            else:
                graph = self._graph if state is None else self._graph.at(state)
                self._opened[key] = graph, read_memory(graph)
        return self._opened[key]

    def _rebuilt(self, snapshot: Snapshot) -> tuple[GraphView, Memory]:
        folder = self.enter_context(tempfile.TemporaryDirectory(prefix="tourgraph-"))
        store = self.enter_context(Store(folder, write=True, create=True))
        nodes = [Node(**dict(node)) for node in snapshot.nodes]
        try:
            store.add(Change(nodes, [Edge(**dict(edge)) for edge in snapshot.edges]))
            memory = read_memory(store.view())
            verbalize(store.view(), memory=memory)
        except (
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
            ArithmeticError,
            TourgraphError,
        ) as error:
            raise TourgraphError(f"its state is not a whole graph: {error!r}") from error
        # Tours without a clock go by when they were stored, which the copy's order keeps.
        order = [node.id for node in nodes]
        tours = sorted(memory.tours, key=lambda tour: order.index(tour.id))
        return store.view(), replace(memory, tours=tours)
