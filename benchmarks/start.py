"""How long `--help` and a first `ask` take, each in a fresh process on a fresh copy of a store.

The models are downloaded and prepared, and their files are in the system's cache.
"""

import argparse
import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import print_table
from benchmarks.long_tours import simulated_store
from benchmarks.scale_stores import lounge_store

QUESTIONS = {
    "places": "Which places did we visit?",
    "a usual thing that was seen": "Where did you see a chair?",
    "a usual thing that was not": "Did you see a bicycle?",
    "an unusual thing": "Did you see a foosball table?",
}
_ROUNDS = 5


def timed(*arguments: str | Path) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    started, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def asked(store: Path, question: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(store, Path(scratch) / "store")
        os.sync()
        return timed("-m", "agent.cli", "ask", "--store", copy, question)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=_ROUNDS)
    rounds = parser.parse_args().rounds
    times: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        plain = asyncio.run(simulated_store(Path(scratch), 5))
        stores = {"No pictures": plain, "187 real pictures": lounge_store()}
        for store in stores.values():
            asked(store, QUESTIONS["an unusual thing"])  # It fills the cache folder.
        for _ in range(rounds):
            times.setdefault("`python -c pass`", []).append(timed("-c", "pass"))
            times.setdefault("`tourgraph --help`", []).append(timed("-m", "agent.cli", "--help"))
            for tour, store in stores.items():
                for about, question in QUESTIONS.items():
                    times.setdefault(f"{tour}: `ask` about {about}", []).append(
                        asked(store, question)
                    )
    rows = [
        [name, *(f"{statistics.median(seconds):.2f} s" for seconds in zip(*runs, strict=True))]
        for name, runs in times.items()
    ]
    print_table(["Command", f"Median of {rounds}", "Processor time"], rows)


if __name__ == "__main__":
    main()
