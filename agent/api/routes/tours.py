"""Reading tours: their maps, pictures and text."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, StrictBool

from agent.api import _replies as replies
from agent.api._http import Json, computed, existing, read, takes
from agent.api._map import tour_map
from agent.api.pictures import render
from agent.daemon import Daemon
from graph_store import GraphView, Memory, NodeType, Relation, Tour, TourgraphError, read_memory
from graph_store.records import EntityRecord, TourRecord
from modules.protocols.alerts import open_alerts
from modules.protocols.proposals import waiting_proposals
from modules.protocols.vision import Box
from modules.services.sight.vocabulary import PERSON, main_name
from modules.services.threads import in_thread
from verbalizer import Parameters, all_choices, triples, verbalize

_FAINTEST_BOX = 0.2


class Verbalization(BaseModel):
    parameters: dict[str, Any] = {}
    triples: StrictBool = False
    tour: str | None = None


def routes(daemon: Daemon) -> APIRouter:
    router, view = APIRouter(tags=["tours"]), daemon.runtime.manager.view
    parts, live, settings = daemon.runtime.parts, daemon.runtime.live, daemon.settings
    # Blurring may run the detector, so a page of pictures must not start them all at once.
    rendering = asyncio.Semaphore(2)

    @router.get("/state")
    async def state() -> Json[replies.State]:
        """The `tours`, waiting `proposals`, open `alerts`, the console's settings and the `seq`."""
        graph = view()
        return await computed(
            lambda: {
                "seq": graph.seq,
                "tours": [_summary(tour) for tour in parts.memory.read(graph).tours],
                "proposals": [{"id": n.id, "text": n.content} for n in waiting_proposals(graph)],
                "alerts": [
                    {"id": n.id, "kind": n.content, "time": n.observed_at}
                    for n in open_alerts(graph)
                ],
                "robot": daemon.link is not None,
                "blur": settings.console.blur_people,
                "mode": settings.mode,
                "parameters": Parameters().with_values(live.parameters).as_dict(),
                "choices": all_choices(),
                "largest_upload": settings.console.largest_upload,
            }
        )

    @router.get("/tours/{id}/map")
    async def map_of_tour(id: str, after: float | None = None) -> Json[replies.TourMap]:
        """A row of `path` is time, x, y, raw x, raw y and frame. With `after`, `path` and
        `pictures` have only what came later, which adds on while `alignment` stays the same."""

        def read_map(graph: GraphView) -> replies.TourMap:
            memory = parts.memory.read(graph)
            return tour_map(graph, memory, _tour(memory, id), after)

        return await computed(lambda: read_map(view()))

    @router.get("/pictures/{id}", response_class=Response)
    async def picture(
        id: str,
        box: Annotated[str | None, Query(description="left,top,right,bottom, from 0 to 1")] = None,
        size: Annotated[int, Query(ge=16, le=4096)] = 1280,
        blur: bool = False,
    ) -> Response:
        """An `image` node's picture, or a crop of it, as JPEG. `blur` hides people."""
        graph, part = view(), _box(box) if box else None
        existing(graph, id, NodeType.IMAGE)
        detector = parts.detector if blur or settings.console.blur_people else None
        async with rendering:
            data = await in_thread(
                lambda: render(graph, id, box=part, size=size, blur_with=detector)
            )
        return Response(data, media_type="image/jpeg")

    @router.get("/pictures/{id}/boxes")
    async def boxes(id: str) -> Json[replies.Detections]:
        """What was detected in a picture."""
        graph = view()
        existing(graph, id, NodeType.IMAGE)
        return await computed(lambda: {"boxes": _boxes(graph, id)})

    @router.post("/verbalize", **takes(Verbalization))
    async def as_text(request: Request) -> Json[replies.Text]:
        """The graph, or one tour, as the `text` that the paper's modes give a language model."""
        wanted = await read(Verbalization, request)
        chosen = Parameters().with_values({**live.parameters, **wanted.parameters})

        def describe(graph: GraphView) -> replies.Text:
            memory = read_memory(graph)
            visits = {v.id for v in _tour(memory, wanted.tour).visits} if wanted.tour else None
            form = triples if wanted.triples else verbalize
            return {"text": form(graph, chosen, visits=visits, memory=memory)}

        return await computed(lambda: describe(view()))

    return router


def _tour(memory: Memory, id: str) -> Tour:
    for tour in memory.tours:
        if tour.id == id:
            return tour
    raise HTTPException(404, f"there is no tour {id}")


def _summary(tour: Tour) -> replies.TourSummary:
    return {
        "id": tour.id,
        "number": tour.number,
        "name": tour.node.content,
        "start": tour.start,
        "end": tour.visits[-1].end,
        "utc_offset": tour.utc_offset,
        "clock_changes": TourRecord.of(tour.node).clock_changes or [],
        "is_over": tour.is_over,
        "simulated": bool(TourRecord.of(tour.node).simulated),
    }


def _boxes(graph: GraphView, image: str) -> list[replies.Detection]:
    return [
        {
            "id": node.id,
            "label": PERSON if main_name(node.content) == PERSON else node.content,
            "probability": node.probability,
            "box": EntityRecord.of(node).box,
        }
        for node in sorted(graph.sources(Relation.IN, image), key=lambda node: -node.probability)
        if node.type == NodeType.ENTITY
        and EntityRecord.of(node).is_best is not False
        and node.probability >= _FAINTEST_BOX
    ]


def _box(text: str) -> Box:
    try:
        left, top, right, bottom = map(float, text.split(","))
        if 0 <= left <= right <= 1 and 0 <= top <= bottom <= 1:
            return left, top, right, bottom
    except ValueError:
        pass
    raise TourgraphError("box: write left,top,right,bottom, each from 0 to 1")
