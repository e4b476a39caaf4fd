"""The same promises, for `tourgraph import` and `tourgraph serve --record` as people run them."""

import asyncio
import random
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from agent import Runtime
from agent.recordings import write_simulated_tour
from agent.robots import StandIn
from graph_store import Change, Store, StoreError, check_store
from tests.durability.killing import assert_same_graph
from tests.running import COMMAND, ROOT, call, serving, tourgraph, wait_until

pytestmark = pytest.mark.slow


def seq_of(folder):
    with suppress(StoreError), Store(folder) as store:
        return store.view().seq
    return 0


def test_the_import_command_carries_on_after_kills(tmp_path):
    tour, folder, chance = tmp_path / "tour", tmp_path / "store", random.Random(0)
    write_simulated_tour(tour, minutes=2)
    assert tourgraph("import", tour, "--store", tmp_path / "undisturbed").returncode == 0
    for _ in range(2):
        fatal = seq_of(folder) + chance.randint(1, 2)
        with subprocess.Popen([*COMMAND, "import", tour, "--store", folder], cwd=ROOT) as process:
            while seq_of(folder) < fatal and process.poll() is None:
                time.sleep(0.002)
            process.kill()
        assert (process.returncode, check_store(folder)) == (-signal.SIGKILL, [])
    assert tourgraph("import", tour, "--store", folder).returncode == 0
    assert tourgraph("check", "--store", folder).returncode == 0
    assert_same_graph(folder, tmp_path / "undisturbed")


async def replay(folder, into):
    """A real clock never repeats itself, so the undisturbed run gets the same input."""
    with Store(folder) as store:
        graph = store.view()
        async with Runtime(into, sees=False, talks=False) as runtime:
            for node in graph.written_after_change(0):
                if node.stamp.author in ("robot", "person", "speaker"):
                    blobs = {name: graph.blob(name) for name in node.blobs.values()}
                    change = Change(revisions=[replace(node, stored=None)], blobs=blobs)
                    change.edges += graph.edges(node.id, "taken_at")
                    await runtime.manager.add(change, author=node.stamp.author)
            await runtime.manager.settle()


@pytest.mark.models
@pytest.mark.robot
def test_the_daemon_keeps_all_that_it_showed_before_a_kill(tmp_path):
    pytest.importorskip("qi")
    folder, settings, shown = tmp_path / "store", tmp_path / "settings.toml", {}
    # With no detector to be had, the pictures wait on disk.
    settings.write_text(f'detector.model = "{tmp_path}"\nrobot.interval = 0.05\nllm = "none"')
    with StandIn(speed=2) as robot:
        for life, more in enumerate(random.Random(0).sample(range(10, 30), 2)):
            options = ("--settings", settings, "--robot", robot.url, "--record")
            with serving(folder, *options) as (_, port):
                robot.push()
                watch_positions(port, shown, more)
                assert call(port, "/api/name", {"name": f"room {life}", "at": 0})[0] == 200
                watch_positions(port, shown, more)
            robot.hold()
            assert check_store(folder) == []
    with serving(folder, "--settings", settings) as (_, port):
        wait_until(lambda: only_pictures_wait(port))
    with Store(folder) as store:
        graph = store.view()
        assert {id: [n.attributes for n in graph.history(id)] for id in shown} == {
            id: [attributes] for id, attributes in shown.items()
        }
        assert [node.content for node in graph.nodes("place_name")] == ["room 0", "room 1"]
        assert graph.nodes("image")
        assert graph.nodes("tour")[0].attributes["ended_at"]
    asyncio.run(replay(folder, tmp_path / "undisturbed"))
    assert_same_graph(folder, tmp_path / "undisturbed")


def only_pictures_wait(port):
    modules = call(port, "/api/modules")[1]["modules"]
    return {module["name"] for module in modules if module["backlog"]} <= {"regions", "review"}


def watch_positions(port, shown, more):
    """Notes those that the daemon shows, until there are so many more."""
    wanted = len(shown) + more

    def has_enough():
        nodes = call(port, "/api/nodes?type=position&limit=5000")[1]["nodes"]
        shown.update({node["id"]: node["attributes"] for node in nodes})
        return len(shown) >= wanted

    wait_until(has_enough)
