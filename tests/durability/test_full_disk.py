"""The disk fills up in the middle of the work, and later has room again."""

import asyncio
import re
from contextlib import ExitStack
from dataclasses import replace

import pytest

from agent import Settings, import_recording
from agent.api.server import serving
from agent.daemon import Daemon
from graph_store import Store, StoreError, check_store
from tests.durability import disks, touring
from tests.durability.killing import assert_same_graph
from tests.running import call

pytestmark = pytest.mark.slow

CAUSES = {
    "database": "disk is full|disk I/O error",
    "blob": "No space left on device|File too large",
}


@pytest.fixture(params=[disks.small_disk, disks.size_limit])
def disk(request, tmp_path):
    """The folder of a store, and a context in which its disk is full."""
    (tmp_path / "disk").mkdir()
    with request.param(tmp_path / "disk") as full:
        yield tmp_path / "disk" / "store", full


def moments_for(failing):
    """A picture is written before the rows that name it, so it fails first."""
    moments = touring.scenery()[1][:24]
    return moments if failing == "blob" else [replace(m, image=None, depth=None) for m in moments]


async def imported(folder, moments, report=lambda _: None):
    async with touring.runtime(folder) as runtime:
        recording = replace(touring.recording(), read=lambda: iter(moments))
        await import_recording(runtime.manager, recording, report)


@pytest.mark.parametrize("failing", CAUSES)
async def test_an_import_stops_and_later_carries_on(disk, failing, tmp_path, monkeypatch):
    (folder, full), moments = disk, moments_for(failing)
    monkeypatch.setattr("agent.ingest.importer._MOMENTS_PER_CHANGE", 10)
    with ExitStack() as stack, pytest.raises(StoreError, match=CAUSES[failing]) as refusal:
        await imported(folder, moments, lambda _: stack.enter_context(full()))
    assert str(folder) in str(refusal.value)
    assert check_store(folder) == []
    with Store(folder) as store:
        assert len(store.view().nodes("position")) == 10
    await imported(folder, moments)
    await imported(tmp_path / "undisturbed", moments)
    assert_same_graph(folder, tmp_path / "undisturbed")


@pytest.mark.parametrize(("failing", "first_lost"), [("database", 8), ("blob", 10)])
async def test_a_live_tour_goes_on_and_marks_what_it_lost(disk, failing, first_lost, caplog):
    folder, full = disk
    async with touring.runtime(folder) as runtime, touring.Guide.of(runtime.manager) as guide:
        await guide.start(0, 0)
        for number in range(first_lost):
            await guide.walk(number)
        await runtime.manager.settle()
        with full():
            for number in range(first_lost, 16):
                await guide.walk(number)
            assert runtime.manager.store_error
        for number in range(16, 22):
            await guide.walk(number)
        await guide.end()
        await runtime.manager.settle()
        graph = runtime.manager.view()
        kept = [touring.time_of(0, number) for number in (*range(first_lost), *range(16, 22))]
        assert [node.observed_at for node in graph.nodes("position")] == kept
        assert graph.node("tally").attributes["count"] == sum(
            len(graph.nodes(type)) for type in touring.Tally.types
        )
        assert [
            (g.content, g.observed_at, g.attributes["ended_at"]) for g in graph.nodes("gap")
        ] == [("disk", kept[first_lost - 1], kept[first_lost])]
        assert (graph.nodes("fault"), runtime.manager.store_error) == ([], None)
    (complaint,) = (record.message for record in caplog.records if record.levelname == "ERROR")
    assert re.search(CAUSES[failing], complaint)
    assert check_store(folder) == []


async def test_a_tour_whose_first_moment_is_lost_still_gets_its_camera(disk):
    folder, full = disk
    async with touring.runtime(folder) as runtime, touring.Guide.of(runtime.manager) as guide:
        await guide.start(0, 0)
        await runtime.manager.settle()
        with full():
            await guide.walk(0)
        await guide.walk(1)
        assert runtime.manager.view().node(touring.tour_id(0)).attributes["camera"]["width"] == 640


@pytest.mark.models
async def test_a_question_gets_an_error_and_later_its_answer(disk, studio, shared_language):
    folder, full = disk
    await imported(folder, moments_for("database"))
    daemon = Daemon(folder, Settings(llm="none", port=0))
    async with serving(daemon) as links:
        await daemon.ready.wait()
        await daemon.runtime.manager.settle()

        async def request(route, body=None):
            return await asyncio.to_thread(call, int(links[0].rpartition(":")[2]), route, body)

        question = {"text": "Did we visit the lobby?"}
        with full():
            status, reply = await request("/api/ask", question)
            assert status == 503
            assert re.search(CAUSES["database"], reply["error"])
            assert (await request("/health"))[1]["status"] == "failing"
            assert len((await request("/api/state"))[1]["tours"]) == 1
        assert (await request("/api/ask", question))[1]["text"].startswith("Yes")
        assert (await request("/health"))[1]["status"] == "ok"
