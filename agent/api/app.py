"""Putting the routes together."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException

from agent.api._http import as_json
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
        docs_url=None,
        redoc_url=None,
    )
    names = (daemon.settings.console.host, *daemon.settings.console.names)
    app.add_middleware(Guard, access=access, tablet_token=daemon.tablet_token, names=names)
    measured = DaemonMetrics(daemon.runtime.store)

    @app.exception_handler(TourgraphError)
    async def mendable(_: Request, error: TourgraphError) -> Response:
        return as_json({"error": str(error)}, 503 if isinstance(error, StoreError) else 400)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return as_json({"error": f"{problem['loc'][-1]}: {problem['msg'].lower()}"}, 400)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return as_json({"error": error.detail}, error.status_code)

    @app.get("/health", tags=["daemon"])
    async def health() -> Response:
        """`status`, `problems`, `robot`, `workers`, `tour`, `modules`. 503: starting, failing."""
        report = daemon.health()
        return as_json(report, 200 if report["status"] in ("ok", "degraded") else 503)

    @app.get("/metrics", tags=["daemon"])
    async def metrics() -> Response:
        """Modules, replies, the store and the robot's link, in Prometheus's text format."""
        report = daemon.health()
        text = await in_thread(lambda: measured.text(report))
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    for part in (talk, tours, recording, curation, graph, research, plans, driving, surroundings):
        app.include_router(part.routes(daemon), prefix="/api")
    app.include_router(tablet_routes(daemon), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
