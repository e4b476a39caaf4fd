import asyncio
import os
import time

import pytest

from agent.api._uploads import Uploads
from agent.editing.forgetting import Forgetting, forget, keep_retention
from agent.manager import Manager
from tests.graph_store.test_erase import traces


async def send(uploads, data, pause=None):
    async def chunks():
        yield data
        if pause:
            await pause.wait()

    id = uploads.begin()
    await uploads.receive(id, "a.jpg", chunks(), len(data))
    return id


@pytest.mark.parametrize("choice", [{"since": 0}, {"tour": 1}, {"place": "kitchen"}])
async def test_an_abandoned_upload_is_named_and_goes(api, office, choice):
    call = await api()
    route = f"/api/uploads/{(await call('/api/uploads', {}))['id']}"
    await call(f"{route}/a.jpg", b"a secret picture", method="PUT")
    preview = await call("/api/forget", {**choice, "dry_run": True})
    assert preview["names"][-1] == "unfinished upload: 1 file, from a.jpg"
    assert traces(office, b"a secret picture") == ["a.jpg"]
    assert (await call("/api/forget", choice))["names"] == preview["names"]
    assert traces(office, b"a secret picture") == []
    # Carrying on would import a tour that lacks its first pictures.
    assert (await call(f"{route}/b.jpg", b"more", method="PUT")).status == 404


async def test_an_upload_that_is_arriving_or_being_imported_stays(store):
    uploads, pause = Uploads(store.folder, 10**6), asyncio.Event()
    importing = await uploads.recording(await send(uploads, b"one"))
    arriving = asyncio.create_task(send(uploads, b"two", pause))
    await asyncio.sleep(0)
    async with Manager(store, []) as manager:
        assert not await forget(manager, Forgetting(since=0))
    pause.set()
    arrived = await uploads.recording(await arriving)
    assert [(folder / "a.jpg").read_bytes() for folder in (importing, arrived)] == [b"one", b"two"]


async def test_retention_takes_an_upload_only_when_it_has_been_left(store):
    uploads = Uploads(store.folder, 10**6)
    left, _ = await send(uploads, b"left behind"), await send(uploads, b"just sent")
    for file in (store.folder / "uploads" / left).rglob("*"):
        os.utime(file, (time.time() - 7200,) * 2)
    async with Manager(store, []) as manager:
        job = asyncio.create_task(keep_retention(manager, 30))
        async with asyncio.timeout(60):
            while traces(store.folder, b"left behind"):
                await asyncio.sleep(0.01)
        job.cancel()
    assert traces(store.folder, b"just sent") == ["a.jpg"]
