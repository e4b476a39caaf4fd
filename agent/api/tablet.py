"""The page on the robot's tablet: subtitles for the turn that is going on, and its evidence."""

import asyncio
import logging
import time
from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from agent.api.evidence import Evidence, evidence_of
from agent.api.pictures import render
from agent.console import STATIC
from agent.daemon import Daemon
from graph_store import GraphView, Node, NodeType, TourgraphError
from graph_store.records import ActionRecord
from modules.protocols.dialogue import reply_id
from modules.services.speakable import plain_text
from modules.services.threads import in_thread

log = logging.getLogger(__name__)

SHOWN_SECONDS = 60.0
_NOT_KEPT = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class _Subtitles:
    heard: str = ""
    said: str = ""
    reply: Node | None = None


def tablet_routes(daemon: Daemon) -> APIRouter:
    """The caller checks the token. Only the present turn is within its reach."""
    router = APIRouter(prefix="/tablet")
    drawing = asyncio.Lock()
    # Each holds the latest reply only: the page asks again and again.
    chosen: dict[str, Evidence | None] = {}
    drawn: dict[str, bytes] = {}

    def now() -> tuple[GraphView, _Subtitles, Evidence | None]:
        graph = daemon.runtime.manager.view()
        turn = _latest_turn(graph, daemon)
        if turn.reply is None:
            return graph, turn, None
        if turn.reply.id not in chosen:
            pictured = (each for each in evidence_of(graph, turn.reply) if each.image)
            chosen.clear()
            chosen[turn.reply.id] = next(pictured, None)
        shown = chosen[turn.reply.id]
        # A picture that has been taken back since must leave the screen too.
        return graph, turn, shown if shown and graph.node(shown.image or "") else None

    @router.get("")
    async def page() -> Response:
        html = (STATIC / "tablet.html").read_text().replace("{token}", daemon.tablet_token)
        return Response(html, headers=_NOT_KEPT, media_type="text/html")

    @router.get("/tablet.js")
    async def script() -> Response:
        return Response((STATIC / "tablet.js").read_bytes(), media_type="text/javascript")

    @router.get("/tablet.css")
    async def style() -> Response:
        return Response((STATIC / "tablet.css").read_bytes(), media_type="text/css")

    @router.get("/turn")
    async def subtitles() -> Response:
        _, turn, shown = now()
        fields = {"heard": turn.heard, "said": turn.said, "picture": None, "caption": ""}
        if turn.reply and shown:
            caption = ", ".join(filter(None, (shown.label, shown.place)))
            fields |= {"picture": turn.reply.id, "caption": caption}
        return JSONResponse(fields, headers=_NOT_KEPT)

    @router.get("/picture")
    async def picture(of: str = "") -> Response:
        """`of` must be the present reply, so that a late request gets no other turn's picture."""
        async with drawing:
            graph, turn, shown = now()
            if not (turn.reply and turn.reply.id == of and shown and (image := shown.image)):
                return JSONResponse({"error": "that picture is not on show"}, 404)
            if of not in drawn:
                detector = daemon.runtime.parts.detector
                try:
                    jpeg = await in_thread(
                        lambda: render(graph, image, box=shown.box, size=960, blur_with=detector)
                    )
                except TourgraphError as error:
                    log.warning("the tablet gets no picture: %s", error)
                    return JSONResponse({"error": "that picture cannot be shown"}, 404)
                drawn.clear()
                drawn[of] = jpeg
            return Response(drawn[of], headers=_NOT_KEPT, media_type="image/jpeg")

    return router


def _latest_turn(graph: GraphView, daemon: Daemon) -> _Subtitles:
    """What was typed is never shown, and its reply only once the robot begins to say it."""
    if (link := daemon.link) is None:
        return _Subtitles()
    heard = graph.node(link.last_heard) if link.last_heard else None
    actions = graph.nodes(NodeType.ACTION, since=link.started_at, newest_first=True, limit=10)
    speech = next((node for node in actions if ActionRecord.of(node).action == "say"), None)
    cause = next(iter(speech.derived_from), None) if speech else None
    if heard and speech and cause != heard.id:
        is_newer = heard.observed_at > speech.observed_at
        heard, speech = (heard, None) if is_newer else (None, speech)
    question = heard.id if heard else cause
    reply = graph.node(reply_id(question)) if question else None
    said = reply.content if reply else speech.content if speech else ""
    if ActionRecord.of(speech).state == "started" and link.speaker.speaking.is_set():
        said = said or "".join(list(link.speaker.recent)[-1:])
    elif not any(
        time.time() - node.stamp.inserted_at < SHOWN_SECONDS
        for node in filter(None, (heard, speech, reply))
    ):
        return _Subtitles()
    return _Subtitles(heard.content if heard else "", plain_text(said), reply)
