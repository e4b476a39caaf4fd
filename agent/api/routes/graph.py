"""The graph itself: nodes, cascades, SPARQL, modules, and changes as they happen."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator
from itertools import groupby
from typing import Annotated, cast

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from agent.api import _replies as replies
from agent.api import _throttle
from agent.api._http import Json, computed, existing, read, takes
from agent.api._throttle import ConcurrencyLimit, client_of
from agent.api.sparql import LONGEST_QUERY, Table, run_sparql
from agent.daemon import Daemon
from agent.manager import Manager
from graph_store import GraphView, Node, NodeType, node_fields
from modules.services.threads import in_thread

_MOST_NEIGHBOURS, _MOST_STEPS = 200, 300
_CHANGES_AT_ONCE = 20


class Sparql(BaseModel):
    query: str = Field(max_length=LONGEST_QUERY)


def routes(daemon: Daemon) -> APIRouter:
    router, manager = APIRouter(tags=["graph"]), daemon.runtime.manager
    querying, waiting = asyncio.Semaphore(2), ConcurrencyLimit(_throttle.WAITING_QUERIES, "queries")

    @router.get("/nodes")
    async def nodes(
        type: str | None = None,
        tour: str | None = None,
        before: float | None = None,
        limit: Annotated[int, Query(ge=1, le=5000)] = 100,
    ) -> Json[replies.Nodes]:
        """The latest `nodes` observed `before` a time, and all the `types` that there are."""

        def find(graph: GraphView) -> replies.Nodes:
            found = graph.nodes(
                type or None, tour=tour, before=before, newest_first=True, limit=limit
            )
            return {"nodes": list(map(_fields, found)), "types": graph.types()}

        return await computed(lambda: find(manager.view()))

    @router.get("/nodes/{id}")
    async def node(id: str) -> Json[replies.Neighbourhood]:
        """The `node`, its `history`, and its `neighbours`, of which `more` were left out."""
        graph = manager.view()
        found = existing(graph, id)
        return await computed(lambda: _surroundings(graph, found))

    @router.get("/nodes/{id}/cascade")
    async def cascade(id: str) -> Json[replies.Cascade]:
        """What the modules derived from it."""
        graph = manager.view()
        found = existing(graph, id)
        return await computed(lambda: _cascade(graph, found))

    @router.post("/sparql", **takes(Sparql))
    async def query(request: Request) -> Json[Table]:
        """A read-only query of at most 20 seconds. `is_cut` says that there were more rows."""
        wanted = await read(Sparql, request)
        with waiting.held_by(client_of(request)):
            async with querying:
                return Json(await run_sparql(manager.store.folder, wanted.query))

    @router.get("/modules")
    async def modules() -> Json[replies.Modules]:
        """The `modules`, each with its backlog and timing, and the latest `faults`."""
        faults = manager.view().nodes(NodeType.FAULT, newest_first=True, limit=50)
        return await computed(
            lambda: {
                "modules": manager.status(),
                "faults": list(map(_fields, faults)),
            }
        )

    @router.get("/events", response_class=StreamingResponse)
    async def events(
        after: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
        most: Annotated[int, Query(ge=0, le=10**6, description="Nodes listed in one event.")] = 200,
        last_event_id: Annotated[int | None, Header(ge=0, lt=2**62)] = None,
    ) -> Response:
        """Server-sent events: each change `after` a sequence number, or from now, with `seq`,
        `author`, `time`, the `nodes` that it wrote, and how many `more` it wrote."""
        now = manager.view().seq
        start = next(seq for seq in (last_event_id, after, now) if seq is not None)
        stream = _events(manager, min(start, now), most)
        return StreamingResponse(stream, media_type="text/event-stream")

    return router


def _fields(node: Node) -> replies.NodeFields:
    return cast(replies.NodeFields, {"id": node.id, **node_fields(node)})


def _surroundings(graph: GraphView, node: Node) -> replies.Neighbourhood:
    links = [(edge.relation, "out", edge.target) for edge in graph.edges(node.id)]
    links += [("derived_from", "out", id) for id in node.derived_from]
    links += [("derived_from", "in", other.id) for other in graph.derived(node.id)]
    links += [(edge.relation, "in", edge.source) for edge in graph.edges(target=node.id)]
    return {
        "node": _fields(node),
        "history": list(map(_fields, graph.history(node.id)[-_MOST_NEIGHBOURS:])),
        "neighbours": [
            {"relation": relation, "direction": direction, "node": _fields(other)}
            for relation, direction, id in links[:_MOST_NEIGHBOURS]
            if (other := graph.node(id))
        ],
        "more": max(len(links) - _MOST_NEIGHBOURS, 0),
    }


def _cascade(graph: GraphView, origin: Node) -> replies.Cascade:
    began = graph.history(origin.id)[0].stamp.inserted_at
    steps: list[replies.CascadeStep] = []
    waiting, known = deque([(origin.id, 1)]), {origin.id}
    while waiting and len(steps) <= _MOST_STEPS:
        parent, depth = waiting.popleft()
        for node in graph.derived(parent):
            if node.id not in known:
                known.add(node.id)
                waiting.append((node.id, depth + 1))
                seconds = round(node.stamp.inserted_at - began, 4)
                steps.append(
                    {"parent": parent, "depth": depth, "seconds": seconds, "node": _fields(node)}
                )
    return {"steps": steps[:_MOST_STEPS], "more": len(steps) > _MOST_STEPS}


async def _events(manager: Manager, sent: int, most: int) -> AsyncIterator[str]:
    """Read from the store as fast as the client takes them, so a slow one costs nothing."""
    yield "retry: 2000\n\n"
    async for graph in manager.changes():
        while sent < graph.seq:
            until = min(sent + _CHANGES_AT_ONCE, graph.seq)
            yield await in_thread(lambda: _lines(graph.at(until), sent, most))  # noqa: B023
            sent = until


def _lines(graph: GraphView, after: int, most: int) -> str:
    nodes = graph.written_after_change(after)
    written = {seq: list(group) for seq, group in groupby(nodes, lambda node: node.stamp.seq)}
    lines = []
    for seq, author, time in graph.changes(after):
        own = written.get(seq, [])
        listed = [
            {
                **{name: getattr(node, name) for name in ("id", "type", "tour", "conversation")},
                "content": node.content[:500],
                "retracted": node.stamp.retracted,
            }
            for node in own[:most]
        ]
        event = {"seq": seq, "author": author, "time": time, "nodes": listed}
        lines.append(f"id: {seq}\ndata: {json.dumps(event | {'more': len(own) - len(listed)})}\n\n")
    return "".join(lines)
