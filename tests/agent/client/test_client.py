import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from agent.client import DaemonClient, _client
from agent.client.requests import ImportRequest, SetupChange
from agent.ingest.importer import Imported, Progress
from graph_store import TourgraphError

PROGRESS = b'{"progress": {"stage": "Reading", "done": 1, "total": 2}}\n'
IMPORTED = b'{"imported": {"tour": "t", "is_new": true}}\n'


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(_client, "_QUIET_SECONDS", 0.01)


@pytest.fixture
def daemon():
    """Before each of its `lines` it waits for three checks of its health. None freezes it."""
    checks, ended = threading.Semaphore(0), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            if server.is_frozen:
                ended.wait()
                return
            self.wfile.write(b"HTTP/1.1 503 Starting\r\nContent-Length: 0\r\n\r\n")
            checks.release()

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
            for line in [*server.lines, b""]:
                if line is None:
                    server.is_frozen = True
                    ended.wait()
                    return
                for _ in range(3 if line else 0):
                    checks.acquire()
                self.wfile.write(head + b"%x\r\n%s\r\n" % (len(line), line))
                head = b""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.is_frozen, server.client = False, DaemonClient(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        ended.set()
        server.shutdown()


def test_a_slow_reply_is_awaited_while_the_daemon_is_alive(daemon):
    daemon.lines = [b'{"seq": 7}']
    assert daemon.client.post("/api/setup", SetupChange()) == {"seq": 7}
    daemon.lines, events = [PROGRESS, IMPORTED], []
    imported = daemon.client.import_recording(ImportRequest(path=Path("a")), events.append)
    assert (events, imported) == ([Progress("Reading", 1, 2)], Imported("t", True))


@pytest.mark.parametrize("before", [[], [PROGRESS]])
def test_a_frozen_daemon_is_an_error(daemon, monkeypatch, before):
    monkeypatch.setattr(_client, "_PATIENCE_SECONDS", 1)
    daemon.lines, events = [*before, None], []
    with pytest.raises(TourgraphError, match=r"does not answer: timed out$"):
        daemon.client.import_recording(ImportRequest(path=Path("a")), events.append)
    assert len(events) == len(before)


def test_proxy_variables_are_ignored_and_a_closed_port_is_an_error(daemon, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        for name in ("http_proxy", "all_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        daemon.lines = [b"{}"]
        assert daemon.client.post("/api/setup", SetupChange()) == {}
        with pytest.raises(TourgraphError, match=r"does not answer: .*refused$"):
            DaemonClient(port).post("/api/setup", SetupChange())
