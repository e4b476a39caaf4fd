"""The real manager and store, with modules written in each of the usual ways."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from agent import Manager
from benchmarks.dispatch.load import STAGES, Contestant, Send
from graph_store import Change, GraphView, Node, Store, node_id
from modules import Module


class Plain(Module):
    def __init__(self, source: str, name: str) -> None:
        self.name, self.types = name, (source,)

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        return Change([node.derive(self.name, node.content) for node in nodes])


class Async(Plain):
    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        return super().process(nodes, graph)


class Batched(Async):
    batch_size = 500


class Reading(Async):
    """No longer a pure pass-through: it looks each node up in the graph."""

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        return await super().process([graph.node(node.id) for node in nodes], graph)


class BatchedReading(Reading):
    batch_size = 500


@asynccontextmanager
async def tourgraph(stage: type[Plain], folder: Path) -> AsyncIterator[Send]:
    async def send(text: str) -> str:
        id = node_id("event", text)
        await manager.add(Change([Node(id, "event", text, observed_at=time.time())]))
        for name in STAGES:
            id = node_id(name, id, None)
        return (await manager.wait_for(id)).content

    with Store(folder, write=True) as store:
        async with Manager(store, map(stage, ("event", *STAGES), STAGES)) as manager:
            yield send


OURS: dict[str, Contestant] = {
    "tourgraph, `async def`": partial(tourgraph, Async),
    "tourgraph, plain `def`": partial(tourgraph, Plain),
    "tourgraph, `batch_size` 500": partial(tourgraph, Batched),
    "tourgraph, reading the graph": partial(tourgraph, Reading),
    "tourgraph, reading the graph, `batch_size` 500": partial(tourgraph, BatchedReading),
}
