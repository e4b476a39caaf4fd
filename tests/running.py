"""The real command in a process of its own."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

COMMAND = [sys.executable, "-m", "agent.cli"]
ROOT = Path(__file__).parents[1]


def tourgraph(*arguments, stdin="", **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        cwd=ROOT,
        timeout=900,
        **options,
    )


def call(port, route, body=None, **headers):
    data = body if isinstance(body, bytes | None) else json.dumps(body)
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET" if body is None else "POST", route, data, headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


@contextmanager
def serving(store, *options):
    """Yields the daemon's process and port once it is ready."""
    command = [*COMMAND, "serve", "--store", str(store), "--port", "0", *map(str, options)]
    with subprocess.Popen(command, cwd=ROOT) as process:

        def ready_port():
            assert process.poll() is None
            with suppress(OSError, ValueError):
                port = json.loads((store / "daemon.json").read_text())["port"]
                return call(port, "/health")[0] == 200 and port

        try:
            yield process, wait_until(ready_port)
        finally:
            process.kill()
