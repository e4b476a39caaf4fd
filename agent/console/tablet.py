"""The page on the robot's tablet: subtitles for the turn that is going on, and its evidence."""

import asyncio
import logging
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from agent.console.evidence import Evidence, evidence_of
from agent.console.pictures import render
from graph_store import GraphView, Node, NodeType, TourgraphError
from modules.protocols.dialogue import reply_id
from modules.services.threads import in_thread

if TYPE_CHECKING:
    from agent.daemon import Daemon

log = logging.getLogger(__name__)

SHOWN_SECONDS = 60.0
_STATIC = Path(__file__).parent / "static"
_NOT_KEPT = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class _Turn:
    heard: str = ""
    said: str = ""
    reply: Node | None = None


def tablet_routes(daemon: "Daemon") -> APIRouter:
    """The caller checks the token. No route takes an id, so the token opens only this turn."""
    router = APIRouter(prefix="/tablet")
    drawing = asyncio.Lock()
    drawn: dict[str, bytes] = {}

    def now() -> tuple[GraphView, _Turn, Evidence | None]:
        graph, link = daemon.runtime.manager.view(), daemon.link
        is_speaking = link is not None and link.speaker.speaking.is_set()
        turn = _latest_turn(graph, link.speaker.recent[-1] if is_speaking and link else None)
        evidence = evidence_of(graph, turn.reply) if turn.reply else []
        return graph, turn, next((each for each in evidence if each.image), None)

    @router.get("")
    async def page() -> Response:
        html = (_STATIC / "tablet.html").read_text().replace("{token}", daemon.tablet_token)
        return Response(html, headers=_NOT_KEPT, media_type="text/html")

    @router.get("/tablet.js")
    async def script() -> Response:
        return Response((_STATIC / "tablet.js").read_bytes(), media_type="text/javascript")

    @router.get("/tablet.css")
    async def style() -> Response:
        return Response((_STATIC / "tablet.css").read_bytes(), media_type="text/css")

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


def _latest_turn(graph: GraphView, sentence: str | None) -> _Turn:
    """`sentence` is the one being spoken, if any."""
    return _Turn()
