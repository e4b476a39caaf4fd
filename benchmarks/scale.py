"""What opening, recording and answering cost in a store of one working day, and in one of ten.

The stores (see `scale_stores`) are made once, in some minutes, and take 4 GB of the cache folder.
A figure is the median of three runs on fresh copies, whose files are in the system's cache.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common import print_table
from benchmarks.scale_stores import LOUNGE, store_of_days

DAYS = (1, 10)
ROWS = {
    "pictures": ("Pictures", "{:,.0f}"),
    "nodes": ("Nodes", "{:,.0f}"),
    "open": ("Opening, until all modules are ready", "ms"),
    "process": ("The same from the start of the process, with its imports", "ms"),
    "read": ("Then reading all of the last day's visits, objects and movements", "ms"),
    "open memory": ("Memory after that, without models", "{:,.0f} MB"),
    "insert": ("Recording one moment, until all modules are done with it", "ms"),
    "live answer": ("An answer while recording", "ms"),
    "live memory": ("Memory while recording and answering", "{:,.0f} MB"),
    "first": ("The first answer, with loading the encoder", "ms"),
    "walk new": ("An answer about places, times or known things", "ms"),
    "walk again": ("The same, asked again", "ms"),
    "search new": ("An answer that searches the day's pictures", "ms"),
    "search again": ("The same, asked again", "ms"),
    "answers memory": ("Memory after all answers, with models", "{:,.0f} MB"),
}
_RUNS = 3


def probe(part: str, store: Path, clock: str, *rest: str) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.scale_probe", part, str(store), clock, *rest]
    launched = [str(time.time())] if part == "opening" else []
    return dict(json.loads(subprocess.check_output([*command, *launched])))


def working_copy(store: Path, copy: Path) -> Path:
    """Only the database is changed in place, so the other files are shared."""
    shutil.copytree(store, copy, copy_function=os.link, ignore=lambda *_: ["graph.sqlite"])
    shutil.copy(store / "graph.sqlite", copy)
    os.sync()
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    clock = "process_time" if parser.parse_args().cpu else "perf_counter"
    stores = [store_of_days(days) for days in DAYS]
    found: list[defaultdict[str, list[float]]] = [defaultdict(list) for _ in DAYS]

    def measure(stores: list[Path], part: str, *rest: str) -> None:
        # The stores take turns, so that a busy moment of the machine falls on both.
        for store, figures in zip(stores, found, strict=True):
            for name, value in probe(part, store, clock, *rest).items():
                figures[name].append(value)

    measure(stores, "ready")
    for _ in range(_RUNS):
        with tempfile.TemporaryDirectory(dir=stores[0].parent) as scratch:
            copies = [working_copy(store, Path(scratch) / store.name) for store in stores]
            measure(copies, "opening")
            measure(copies, "answers")
            measure(copies, "recording", str(LOUNGE))
    rows = []
    for name, (title, form) in ROWS.items():
        one, ten = (statistics.median(figures[name]) for figures in found)
        shown = [f"{1000 * n:,.0f} ms" if form == "ms" else form.format(n) for n in (one, ten)]
        rows.append([title, *shown, f"{ten / one:.2f}"])
    print_table(["", "One day", "Ten days", "Ratio"], rows)


if __name__ == "__main__":
    main()
