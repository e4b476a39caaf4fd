"""Runs benchmarks, and writes the tables that they print into docs/benchmarks.md."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.common import SHARED

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/benchmarks.md"
_TABLE = re.compile(r"^\|.*\|\n\|[-:| ]+\|\n(?:\|.*\|\n)+", re.MULTILINE)


@dataclass(frozen=True)
class Benchmark:
    command: str
    """What follows `python -m`."""
    is_speed: bool = False
    needs_data: bool = False
    environment: Mapping[str, str] = field(default_factory=dict)


BENCHMARKS = {
    "dispatch": Benchmark("benchmarks.dispatch", is_speed=True),
    "scale": Benchmark("benchmarks.scale", is_speed=True, needs_data=True),
    "growth": Benchmark("benchmarks.growth", is_speed=True),
    "growth-daemon": Benchmark("benchmarks.growth --daemon --shapes laps", is_speed=True),
    "start": Benchmark("benchmarks.start", is_speed=True, needs_data=True),
    "answers-grounded": Benchmark("benchmarks.answers grounded", needs_data=True),
    "answers-commands": Benchmark("benchmarks.answers commands", needs_data=True),
    "answers-moves": Benchmark("benchmarks.answers moves", needs_data=True),
    "answers-modes": Benchmark(
        "benchmarks.answers modes", needs_data=True, environment={"OMP_NUM_THREADS": "1"}
    ),
    "tuning-search": Benchmark("benchmarks.tuning search"),
    "tuning-later": Benchmark("benchmarks.tuning later"),
    "tuning-speed": Benchmark("benchmarks.tuning speed", is_speed=True),
    "tasks-planners": Benchmark("benchmarks.tasks planners", needs_data=True),
    "tasks-speed": Benchmark("benchmarks.tasks speed", is_speed=True, needs_data=True),
    "gttp": Benchmark("benchmarks.gttp --tasks 400", needs_data=True),
    "routes-scores": Benchmark("benchmarks.routes scores", needs_data=True),
    "routes-time": Benchmark("benchmarks.routes time", is_speed=True, needs_data=True),
    "mapping": Benchmark("benchmarks.mapping"),
    "howto": Benchmark("benchmarks.howto", needs_data=True),
    "pddl-toolkit": Benchmark("benchmarks.pddl toolkit", needs_data=True),
    "pddl-held-out": Benchmark("benchmarks.pddl held-out", needs_data=True),
    "learning-extractors": Benchmark("benchmarks.howto_learning extractors", needs_data=True),
    "learning-kinds": Benchmark("benchmarks.howto_learning kinds", needs_data=True),
    "learning-models": Benchmark("benchmarks.howto_learning models", needs_data=True),
    "driving-qi": Benchmark("benchmarks.driving --seeds 1", needs_data=True),
    "driving-sweep": Benchmark("benchmarks.driving --sweep", needs_data=True),
    "sight-answers": Benchmark("benchmarks.sight answers", needs_data=True),
    "sight-speed": Benchmark("benchmarks.sight speed", is_speed=True, needs_data=True),
    "sight-tuning": Benchmark("benchmarks.sight tuning", needs_data=True),
    "sight-search": Benchmark("benchmarks.sight search", is_speed=True, needs_data=True),
    "drift": Benchmark("benchmarks.drift", needs_data=True),
    "console": Benchmark("benchmarks.console", is_speed=True),
    "long-tours": Benchmark("benchmarks.long_tours growth", is_speed=True),
    "daemon-latency": Benchmark("benchmarks.daemon latency", is_speed=True, needs_data=True),
    "daemon-noise": Benchmark("benchmarks.daemon noise", needs_data=True),
}


class NotWrittenError(Exception):
    pass


def chosen(wanted: Sequence[str]) -> list[str]:
    """`sight` stands for all whose names start with `sight-`."""
    names = [] if wanted else [name for name, each in BENCHMARKS.items() if each.is_speed]
    for word in wanted:
        if not (found := [n for n in BENCHMARKS if word in ("all", n, n.partition("-")[0])]):
            raise NotWrittenError(f"there is no benchmark {word}; see --list")
        names += found
    return list(dict.fromkeys(names))


def slots(page: str, name: str) -> list[re.Match[str]]:
    """Group 1 is what lies between the markers. It never reaches into another slot."""
    start = f"<!-- table: {name} -->"
    slot = rf"^{re.escape(start)}\n((?:(?!<!--).*\n)*)<!-- /table -->"
    found = list(re.finditer(slot, page, re.MULTILINE))
    if not found or len(found) != page.count(start):
        raise NotWrittenError(f"the page needs the lines {start} and <!-- /table -->")
    return found


def with_tables(page: str, name: str, output: str) -> str:
    """One slot takes all the tables of the output, and several take one each."""
    places, tables = slots(page, name), _TABLE.findall(output + "\n")
    if not tables:
        raise NotWrittenError("it printed no table")
    if len(places) == 1:
        tables = ["\n".join(tables)]
    if len(tables) != len(places):
        raise NotWrittenError(f"the page has {len(places)} slots for its {len(tables)} tables")
    for place, table in reversed(list(zip(places, tables, strict=True))):
        page = f"{page[: place.start(1)]}\n{table}\n{page[place.end(1) :]}"
    return page


def output_of(benchmark: Benchmark) -> str:
    """In a process of its own, so that none inherits another's memory or caches."""
    lines = []
    with subprocess.Popen(
        [sys.executable, "-u", "-m", *benchmark.command.split()],
        cwd=ROOT,
        env={**os.environ, **benchmark.environment, "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            lines.append(line)
    if process.returncode:
        raise NotWrittenError(f"it ended with status {process.returncode}")
    return "".join(lines)


def run(name: str, page: Path) -> None:
    slots(page.read_text(encoding="utf-8"), name)  # Better to fail now than in an hour.
    output = output_of(BENCHMARKS[name])
    draft = page.with_suffix(".draft")
    draft.write_text(with_tables(page.read_text(encoding="utf-8"), name, output), encoding="utf-8")
    draft.replace(page)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="or `all`; by default, for speed")
    parser.add_argument("--list", action="store_true", help="only list them")
    parser.add_argument("--page", type=Path, default=PAGE, help="write into a copy of the page")
    options = parser.parse_args(arguments)
    if options.list:
        for name, each in BENCHMARKS.items():
            print(f"{name:21}{'speed' * each.is_speed:7}python -m {each.command}")
        return 0
    try:
        names = chosen(options.names)
    except NotWrittenError as error:
        parser.error(str(error))
    outcomes = {}
    for name in names:
        if BENCHMARKS[name].needs_data and not (SHARED / "data").is_dir():
            outcomes[name] = f"skipped: {SHARED / 'data'} is missing; set TOURGRAPH_DATA"
            continue
        print(f"\n## {name}", flush=True)
        try:
            run(name, options.page)
            outcomes[name] = "written"
        except (NotWrittenError, OSError) as error:
            outcomes[name] = f"failed: {error}"
    print("", *(f"{name:21}{outcome}" for name, outcome in outcomes.items()), sep="\n")
    return int(any(outcome.startswith("failed") for outcome in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
