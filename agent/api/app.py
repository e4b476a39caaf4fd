"""Putting the routes together."""

import json
from functools import cache
from importlib.metadata import version
from typing import cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException

from agent.api import _replies as replies
from agent.api._http import Json
from agent.api._openapi import add_replies
from agent.api.access import Access, Guard
from agent.api.routes import (
    curation,
    driving,
    graph,
    plans,
    recording,
    research,
    surroundings,
    talk,
    tours,
)
from agent.api.tablet import tablet_routes
from agent.console import STATIC
from agent.daemon import Daemon
from agent.monitoring.daemon import DaemonMetrics
from graph_store import StoreError, TourgraphError
from modules.services.threads import in_thread

_DESCRIPTION = """A program of the daemon's own user on its machine needs no token. Any other sends
`Authorization: Bearer TOKEN`, from another machine over HTTPS. Times are seconds since the epoch.
An error has a status from 400 up and the body `{"error": "..."}`."""


def make_app(daemon: Daemon, access: Access) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from another site.
    app = FastAPI(
        title="tourgraph",
        version=version("tourgraph"),
        description=_DESCRIPTION,
        openapi_url=None,
    )
    names = (daemon.settings.console.host, *daemon.settings.console.names)
    app.add_middleware(Guard, access=access, tablet_token=daemon.tablet_token, names=names)
    measured = DaemonMetrics(daemon.runtime.store)

    @app.exception_handler(TourgraphError)
    async def failed(_: Request, error: TourgraphError) -> Response:
        return Json({"error": str(error)}, 503 if isinstance(error, StoreError) else 400)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return Json({"error": f"{problem['loc'][-1]}: {problem['msg'].lower()}"}, 400)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return Json({"error": error.detail}, error.status_code)

    @app.get("/health", tags=["daemon"])
    async def health() -> Json[replies.Health]:
        """How the daemon is doing. The status is 503 while it is starting or failing."""
        report = cast(replies.Health, daemon.health())
        return Json(report, 200 if report["status"] in ("ok", "degraded") else 503)

    @app.get("/metrics", tags=["daemon"], response_class=Response)
    async def metrics() -> Response:
        """Modules, replies, the store and the robot's link, in Prometheus's text format."""
        report = daemon.health()
        text = await in_thread(lambda: measured.text(report))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @cache
    def described() -> bytes:
        add_replies(document := app.openapi(), [("", app.router), *routers])
        return json.dumps(document).encode()

    async def openapi(_: Request) -> Response:
        return Response(await in_thread(described), media_type="application/json")

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    parts = (talk, tours, recording, curation, graph, research, plans, driving, surroundings)
    routers = [("/api", part.routes(daemon)) for part in parts]
    for prefix, router in routers:
        app.include_router(router, prefix=prefix)
    app.include_router(tablet_routes(daemon), include_in_schema=False)
    app.add_route("/openapi.json", openapi)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
