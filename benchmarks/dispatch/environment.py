"""Installing the peers apart from tourgraph, and running trials there."""

import json
import os
import subprocess
import sys
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.dispatch.load import Trial
from modules.services.hub import cache_dir

PINS = ("pipecat-ai==1.15.0", "langgraph==1.3.6", "langgraph-checkpoint-sqlite==3.1.2")
_NO_TELEMETRY = {
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
}


def _installed_python() -> Path:
    folder = cache_dir() / "dispatch-peers"
    python, record = folder / "bin/python", folder / "installed.txt"
    if not (python.exists() and record.exists() and tuple(record.read_text().split()) == PINS):
        print(f"Installing the peers (600 MB) in {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True, symlinks=True)
        install = [python, "-m", "pip", "install", "--quiet", "--prefer-binary", *PINS]
        subprocess.run(install, stdout=sys.stderr, check=True)
        record.write_text("\n".join(PINS))
    return python


@contextmanager
def peers() -> Iterator[Callable[[str, int, float, str], Trial]]:
    """Gives `load.measure` for the names in `peers.CONTESTANTS`."""

    def measure(*request: object) -> Trial:
        print(json.dumps(request), file=process.stdin, flush=True)
        if not (reply := process.stdout.readline()):
            raise SystemExit(f"the trial of {request[0]} failed")
        return Trial(**json.loads(reply))

    with subprocess.Popen(
        [_installed_python(), "-m", "benchmarks.dispatch.peers"],
        cwd=Path(__file__).parents[2],
        env=os.environ | _NO_TELEMETRY,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield measure
