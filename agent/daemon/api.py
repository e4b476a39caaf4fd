"""The daemon's HTTP routes."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import asdict
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.exceptions import HTTPException as AnyHTTPException

from agent.daemon._daemon import Daemon
from agent.importer import import_recording
from agent.naming import name_change
from agent.recordings import Recording
from agent.requests import Decision, ImportRequest, Naming, Question, read_request, reply_fields
from graph_store import StoreError, TourgraphError
from modules.protocols.proposals import decide
from modules.services.threads import closing_task, in_thread

_LARGEST_BODY = 8_000_000
_THIS_MACHINE = ("127.0.0.1", "localhost")


def make_app(daemon: Daemon) -> FastAPI:
    app = FastAPI(title="tourgraph", openapi_url=None)
    manager = daemon.runtime.manager

    @app.middleware("http")
    async def refuse_web_pages(
        request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """Programs on this machine need no token, so a page in its browser must not get in."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if host.partition(":")[0] not in _THIS_MACHINE or origin not in (None, f"http://{host}"):
            return JSONResponse({"error": "only programs on this machine may call"}, 403)
        return await call_next(request)

    @app.exception_handler(TourgraphError)
    async def mendable(_: Request, error: TourgraphError) -> Response:
        return _json({"error": str(error)}, 503 if isinstance(error, StoreError) else 400)

    @app.exception_handler(AnyHTTPException)
    async def refused(_: Request, error: AnyHTTPException) -> Response:
        return _json({"error": error.detail}, error.status_code)

    @app.get("/health")
    async def health() -> Response:
        report = daemon.health()
        return _json(report, 200 if report["status"] in ("ok", "degraded") else 503)

    @app.post("/api/ask")
    async def ask(request: Request) -> Response:
        question = read_request(Question, await _body(request))
        reply = await daemon.ask(
            question.text,
            question.conversation_name,
            mode=question.mode,
            parameters=question.parameters,
            speak=question.speak,
        )
        return _json(reply_fields(reply))

    @app.post("/api/name")
    async def name(request: Request) -> Response:
        naming = read_request(Naming, await _body(request))
        change = name_change(manager.view(), naming.name, str(naming.at), naming.tour)
        seq = await manager.add(change, author="person")
        await manager.settle("places")
        return _json({"seq": seq})

    @app.post("/api/decide")
    async def decide_proposal(request: Request) -> Response:
        decision = read_request(Decision, await _body(request))
        change = decide(manager.view(), decision.proposal, approve=decision.approve)
        return _json({"seq": await manager.add(change, author="operator")})

    @app.post("/api/import")
    async def import_tour(request: Request) -> Response:
        wanted = read_request(ImportRequest, await _body(request))
        recording = await in_thread(wanted.open)
        return StreamingResponse(
            _import_events(daemon, recording), media_type="application/x-ndjson"
        )

    return app


def _json(value: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise HTTPException(413, f"the request is larger than {_LARGEST_BODY} bytes")
    return bytes(body)


async def _import_events(daemon: Daemon, recording: Recording) -> AsyncIterator[str]:
    """One line for each step of progress and each problem, then the result or an error."""
    events: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()

    def report(event: Any) -> None:
        events.put_nowait({type(event).__name__.lower(): asdict(event)})

    async def run() -> None:
        try:
            report(await import_recording(daemon.runtime.manager, recording, report))
        except TourgraphError as error:
            events.put_nowait({"error": str(error)})
        finally:
            events.put_nowait(None)

    async with closing_task(run()):
        while (event := await events.get()) is not None:
            yield json.dumps(event) + "\n"
