"""What the benchmarks share."""

import gzip
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

SHARED = Path(os.environ.get("TOURGRAPH_DATA", Path(__file__).parents[2] / "shared/data")).parent
"""The folder with the real recordings in `data/` and the scorers in `tools/`."""


def tourgraph(*arguments: str | Path, stdin: str = "") -> str:
    command = [sys.executable, "-m", "agent.cli", *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def read_rows(file: Path) -> list[dict]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
