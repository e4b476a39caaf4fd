"""The real daemon, started and stopped as systemd does it."""

import json
import os
import signal
import socket
import subprocess

import pytest

from agent.monitoring.systemd import notify
from tests.running import COMMAND, ROOT, call
from tests.scraping import scrape


@pytest.fixture
def manager():
    """Where systemd would listen, and that address as it gives it."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind("")  # Linux picks an abstract name.
        listener.settimeout(300)
        yield listener, f"@{listener.getsockname()[1:].decode()}"


def test_a_manager_that_has_gone_is_no_error(manager, monkeypatch):
    listener, address = manager
    monkeypatch.setenv("NOTIFY_SOCKET", address)
    notify("READY=1")
    assert listener.recv(99) == b"READY=1"
    listener.close()
    notify("STOPPING=1")


@pytest.mark.models
def test_a_service_from_start_to_stop(manager, office):
    listener, address = manager
    variables = {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "2000000"}
    command = [*COMMAND, "serve", "--store", office, "--port", "0", "--llm", "none"]
    environment = os.environ | variables | {"TOURGRAPH_LOG_FORMAT": "json"}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE) as process:
        try:
            assert [listener.recv(99) for _ in range(3)] == [b"READY=1", *[b"WATCHDOG=1"] * 2]
            port = json.loads((office / "daemon.json").read_text())["port"]
            assert call(port, "/health")[0] == 200
            call(port, "/api/ask", {"text": "where was the fridge"})
            found = scrape(port)
            with socket.create_connection(("127.0.0.1", port)) as connection:
                connection.sendall(b"not HTTP\r\n\r\n")
                connection.recv(99)
            process.send_signal(signal.SIGTERM)
            while listener.recv(99) != b"STOPPING=1":
                pass
            _, log = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    assert found["tourgraph_reply_seconds_count", "answer"] == 1
    assert found["tourgraph_module_nodes_total", "understanding"] >= 1
    assert found["process_resident_memory_bytes"] > 0
    loggers = {json.loads(line)["logger"] for line in log.splitlines()}
    assert {"agent.api.server", "uvicorn.error"} <= loggers
    assert b"fridge" not in log
