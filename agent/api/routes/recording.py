"""Adding tours: from files, from uploads, and moment by moment."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse

from agent.api import _replies as replies
from agent.api._http import Json, chunks, existing, read, stated_size, takes
from agent.api._uploads import Uploads
from agent.api.access import is_from_owner
from agent.client.requests import ImportRequest
from agent.daemon import Daemon
from agent.ingest.importer import import_recording
from agent.ingest.packs import Pack, find_pack, import_pack, open_pack
from agent.ingest.sent_tours import AUTHOR, NewTour, Observation, ending, observed
from agent.recordings import Recording
from agent.runtime import Runtime
from graph_store import Change, NodeType, TourgraphError
from modules.services.threads import closing_task, in_thread


def routes(daemon: Daemon) -> APIRouter:
    router, manager = APIRouter(tags=["recording"]), daemon.runtime.manager
    uploads = Uploads(daemon.runtime.store.folder, daemon.settings.console.largest_upload)

    @router.post("/tours", **takes(NewTour))
    async def start_tour(request: Request) -> Json[replies.Created]:
        """Start a tour whose observations are sent one by one."""
        tour = (await read(NewTour, request)).node()
        await manager.add(Change([tour]), author=AUTHOR)
        await manager.settle("places")
        return Json({"id": tour.id})

    @router.post("/tours/{id}/observations", **takes(Observation))
    async def add_observation(id: str, request: Request) -> Json[replies.Committed]:
        """Add one moment, which is on disk when `seq` comes back. A repeat adds nothing."""
        observation = await read(Observation, request)
        tour = existing(manager.view(), id, NodeType.TOUR)
        change = await in_thread(lambda: observed(manager.view(), tour, observation))
        return Json({"seq": await manager.add(change, author=AUTHOR)})

    @router.post("/tours/{id}/end")
    async def end_tour(id: str) -> Json[replies.Committed]:
        """End such a tour at its last observation."""
        await manager.settle("places")
        graph = manager.view()
        change = ending(graph, existing(graph, id, NodeType.TOUR))
        return Json({"seq": await manager.add(change, author=AUTHOR)})

    @router.post("/import", response_class=StreamingResponse, **takes(ImportRequest))
    async def import_path(request: Request) -> Response:
        """Import a recording from the daemon's own disk; only for its own user. Gives
        JSON lines: `progress` and `problem`, then `imported` or `error`."""
        if not is_from_owner(request):
            raise HTTPException(403, "only the daemon's own user may name files; upload instead")
        wanted = await read(ImportRequest, request)
        return _importing(daemon.runtime, await in_thread(lambda: _opened(wanted)))

    @router.post("/uploads")
    async def begin_upload() -> Json[replies.Created]:
        """Begin an upload of a video, photos, a zipped tour or a pack."""
        return Json({"id": uploads.begin()})

    @router.put("/uploads/{id}/{name:path}", **takes("application/octet-stream"))
    async def upload_file(id: str, name: str, request: Request) -> Json[replies.Named]:
        """Add one file to it."""
        await uploads.receive(id, name, chunks(request), stated_size(request))
        return Json({"name": name})

    @router.post("/uploads/{id}/import", response_class=StreamingResponse)
    async def import_upload(id: str) -> Response:
        """Import it, with the reply of `/api/import`. The files are then deleted."""
        folder = None
        try:
            found = folder = await uploads.recording(id)
            source = await in_thread(lambda: _opened(ImportRequest(path=found)))
        except BaseException as error:
            uploads.discard(id)
            if folder and isinstance(error, TourgraphError):
                raise TourgraphError(_without(str(folder), str(error))) from error
            raise
        return _importing(daemon.runtime, source, lambda: uploads.discard(id))

    return router


def _opened(wanted: ImportRequest) -> Pack | Recording:
    return open_pack(file) if (file := find_pack(wanted.path)) else wanted.open()


def _without(folder: str, message: str) -> str:
    return message.replace(f"{folder}/", "").replace(folder, "the upload")


def _importing(
    runtime: Runtime, source: Pack | Recording, tidy: Callable[[], None] = lambda: None
) -> Response:
    events: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()

    def report(event: Any) -> None:
        events.put_nowait({type(event).__name__.lower(): asdict(event)})

    async def run() -> None:
        try:
            if isinstance(source, Pack):
                report(await import_pack(runtime, source, report))
            else:
                report(await import_recording(runtime.manager, source, report))
        except TourgraphError as error:
            events.put_nowait({"error": str(error)})
        finally:
            tidy()
            events.put_nowait(None)

    async def lines() -> AsyncIterator[str]:
        async with closing_task(run()):
            while (event := await events.get()) is not None:
                yield json.dumps(event) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")
