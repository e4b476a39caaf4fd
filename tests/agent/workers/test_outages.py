import asyncio
import random
import signal
import sys
import threading
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import pytest

from agent import Runtime, import_recording
from agent.daemon import Daemon
from modules import ServiceUnavailableError
from tests.building import contents
from tests.rounds import ROUNDS
from tests.running import ROOT
from tests.scripted_workers import Eyes, settings_for, until, working

pytestmark = pytest.mark.slow


@asynccontextmanager
async def worker_process(url):
    command = sys.executable, "-m", "tests.scripted_workers", url
    process = await asyncio.create_subprocess_exec(*command, cwd=ROOT, stdout=-1)
    try:
        assert await process.stdout.readline() in (b"ready\n", b"picture\n")
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def assert_each_took_effect_once(graph, undisturbed):
    assert contents(graph) == undisturbed
    assert {node.stamp.revision for node in graph.nodes("regions")} == {1}


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
async def test_a_worker_killed_in_mid_picture_loses_nothing(server, tmp_path, undisturbed, seed):
    """In odd rounds another worker is there already. In even ones it comes later."""
    dice, settings = random.Random(seed), settings_for(server.url, patience=120)
    killed = threading.Event()
    eyes = Eyes(lambda: killed.wait(60))
    async with AsyncExitStack() as stack:
        process = await stack.enter_async_context(worker_process(server.url))
        if seed % 2:
            await stack.enter_async_context(working(settings, eyes))
        runtime = await stack.enter_async_context(Runtime(tmp_path / "s", settings, talks=False))
        importing = asyncio.create_task(import_recording(runtime.manager, eyes.walk))
        for _ in range(dice.randint(1, 12)):
            assert await process.stdout.readline() == b"picture\n"
        process.kill()
        killed.set()
        if not seed % 2:
            await asyncio.sleep(dice.uniform(0, 1.5))
            await stack.enter_async_context(working(settings, eyes))
        await importing
        assert_each_took_effect_once(runtime.manager.view(), undisturbed)
    assert eyes.pictures_seen > 0


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
async def test_a_server_restart_loses_nothing(server, tmp_path, undisturbed, seed):
    dice, settings = random.Random(seed), settings_for(server.url, patience=120)
    fatal, reached, killed = dice.randrange(14), threading.Event(), threading.Event()
    eyes = Eyes(lambda: eyes.pictures_seen == fatal and (reached.set(), killed.wait(60)))
    async with working(settings, eyes), Runtime(tmp_path / "s", settings, talks=False) as runtime:
        importing = asyncio.create_task(import_recording(runtime.manager, eyes.walk))
        await until(reached.is_set)
        server.kill()
        killed.set()
        await asyncio.sleep(dice.choice([0, 1.2]) * dice.random())
        server.start()
        await importing
        assert_each_took_effect_once(runtime.manager.view(), undisturbed)


async def test_an_import_without_workers_says_so_and_carries_on_later(
    server, tmp_path, undisturbed
):
    settings, eyes = settings_for(server.url, patience=0), Eyes()
    async with Runtime(tmp_path / "s", settings, talks=False) as runtime:
        with pytest.raises(ServiceUnavailableError, match="no worker runs studio"):
            await import_recording(runtime.manager, eyes.walk)
    async with working(settings, eyes), Runtime(tmp_path / "s", settings, talks=False) as runtime:
        await import_recording(runtime.manager, eyes.walk)
        assert_each_took_effect_once(runtime.manager.view(), undisturbed)


async def test_a_server_that_hangs_is_noticed_and_then_not_waited_for(server, remote):
    settings = settings_for(server.url)
    services = remote(settings)
    detector = services.detector()
    async with working(settings, Eyes()):
        await asyncio.to_thread(detector.words, ["mug"])
        server.process.send_signal(signal.SIGSTOP)
        for word in ("cup", "jug"):
            with pytest.raises(ServiceUnavailableError, match="no worker answers"):
                await asyncio.to_thread(detector.words, [word])
        server.process.send_signal(signal.SIGCONT)
        await until(lambda: not any(map(services._link.problem, services._link.wishes)))
        await asyncio.to_thread(detector.words, ["cup"])


@pytest.mark.models
async def test_a_daemon_records_and_answers_without_the_server_and_catches_up(
    server, tmp_path, shared_language
):
    settings = settings_for(server.url, "detector", "language", llm="transformers:x", patience=0)
    eyes = Eyes()
    server.kill()
    async with Daemon(tmp_path / "s", settings) as daemon:
        await daemon.ready.wait()
        manager = daemon.runtime.manager
        with pytest.raises(ServiceUnavailableError, match="cannot reach the NATS server"):
            await import_recording(manager, eyes.walk)
        assert len(manager.view().nodes("image")) == 16
        assert daemon.health()["status"] == "degraded"
        assert "office" in (await daemon.ask("Where did we go?")).text
        assert "16 pictures still" in (await daemon.ask("Did you see a printer?")).text
        assert (await daemon.ask("Tell me a joke")).error is None

        server.start()
        async with working(settings, eyes):
            await until(lambda: manager.view().nodes("review"), 120)
            assert (await daemon.ask("Did you see a hookah?")).text.startswith("Yes")
        assert eyes.pictures_seen == len(manager.view().nodes("regions")) == 16

        reply = await daemon.ask("Did you see a zither?")
        assert "cannot search my pictures" in reply.text
        assert (await daemon.ask("Did you see a sofa?")).text.startswith("Yes")
        assert manager.view().nodes("fault") == []
