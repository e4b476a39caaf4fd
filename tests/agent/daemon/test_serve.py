import asyncio
import json
import shutil
import signal
import sqlite3

import pytest

from agent import Settings
from agent.api.server import serve
from agent.daemon import Daemon
from agent.recordings import write_simulated_tour
from graph_store import Store, _writer, check_store
from modules.services.threads import closing_task
from tests.running import call, serving, tourgraph, wait_until

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def served(office_original, tmp_path_factory):
    store = shutil.copytree(office_original, tmp_path_factory.mktemp("served") / "store")
    with serving(store, "--llm", "none") as (_, port):
        yield store, port


def test_ask_over_http(served):
    _, port = served
    call(port, "/api/ask", {"text": "where was the fridge", "conversation": 7})
    status, reply = call(port, "/api/ask", {"text": "how long were we there", "conversation": 7})
    assert (status, reply["kind"]) == (200, "answer")
    assert reply["text"] == "We spent 40 seconds in the kitchen."
    assert reply["evidence"]
    assert reply["seconds"] > 0


@pytest.mark.parametrize("body", [b"{", b"[]", {"text": 3}, {"text": "hi", "parameters": {"a": 1}}])
def test_a_bad_request_gets_an_error(served, body):
    status, reply = call(served[1], "/api/ask", body)
    assert (status, list(reply)) == (400, ["error"])


@pytest.mark.parametrize("headers", [{"Origin": "http://example.test"}, {"Host": "example.test"}])
def test_a_web_page_cannot_call(served, headers):
    assert call(served[1], "/api/ask", {"text": "hello"}, **headers)[0] == 403


def test_commands_work_while_the_daemon_has_the_store(served, tmp_path):
    store, _ = served
    write_simulated_tour(tmp_path, minutes=1, pictures=False)
    asked = tourgraph("ask", "--store", store, "--set", "self_reference=Pepper", "any couch?")
    assert asked.stdout == "Yes, Pepper saw a couch in lab 3.\n"
    assert "lab 3" in tourgraph("chat", "--store", store, stdin="where was the couch\n").stdout
    assert tourgraph("import", tmp_path, "--store", store).stdout.startswith("Imported")
    assert "attic" in tourgraph("name", "attic", "--at", "30", "--store", store).stdout
    second = tourgraph("serve", "--store", store, "--port", "0")
    assert (second.returncode, "another tourgraph process" in second.stderr) == (1, True)


async def test_health_reports_a_failed_write_at_once(office, shared_language, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    daemon = Daemon(office, Settings(llm="none", port=0))
    async with closing_task(serve(daemon, asyncio.Event())):
        await daemon.ready.wait()
        port = json.loads((office / "daemon.json").read_text())["port"]
        with monkeypatch.context() as patch:
            patch.setattr(_writer, "commit", full)
            assert (await asyncio.to_thread(call, port, "/api/ask", {"text": "hi"}))[0] == 503
            status, health = await asyncio.to_thread(call, port, "/health")
        assert (status, health["status"]) == (503, "failing")
        assert "full" in health["problems"][0]
        assert (await asyncio.to_thread(call, port, "/api/ask", {"text": "hi"}))[0] == 200
        assert (await asyncio.to_thread(call, port, "/health"))[0] == 200


@pytest.mark.robot
def test_sigterm_in_mid_sentence_stops_speech_motion_and_listening(robot, office):
    robot.speech_rate(0.5)
    robot.speed(0.01)
    with serving(office, "--llm", "none", "--robot", robot.url, "--allow-motion") as (
        process,
        port,
    ):
        call(port, "/api/ask", {"text": "go forward one meter"})
        wait_until(lambda: robot.state().driving, 60)
        call(port, "/api/ask", {"text": "summarize the tour", "speak": True})
        wait_until(lambda: robot.state().speaking and robot.state().listening)
        assert robot.state().driving
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    state = robot.state()
    assert (state.speaking, state.listening, state.aware) == (False, False, True)
    assert not state.driving
    assert not (office / "daemon.json").exists()
    with Store(office) as store:
        (outcome,) = store.view().nodes("outcome")
    assert (outcome.attributes["result"], outcome.content) == ("interrupted", "I was shut down.")


@pytest.mark.robot
def test_pictures_arrive_after_a_kill_that_leaked_cameras(robot, office):
    def pictures():
        with Store(office) as store:
            return len(store.view().nodes("image"))

    robot.fault("leaked-cameras")
    for _ in range(2):
        before = pictures()
        with serving(office, "--llm", "none", "--robot", robot.url, "--record"):
            wait_until(lambda before=before: pictures() > before)
    assert check_store(office) == []
    assert "lab 3" in tourgraph("ask", "--store", office, "--llm", "none", "any couch?").stdout
