"""How the cost of importing, naming and forgetting grows with a tour's rows and places.

Each command runs in a fresh process, and its processor time is compared within one run.
"""

import argparse
import math
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import datetime, timedelta
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import print_table, tourgraph

Corner = tuple[float, float, str]
"""A point to walk to, and the place in which the way to it lies."""
_STEP, _SECONDS, _JITTER = 0.6, 1.5, 0.02
_ROWS_FOR_AN_OFFICE = 17
_THINGS = ("chair", "table", "plant", "sofa", "printer", "monitor", "sink", "whiteboard")


def offices(count: int) -> Iterator[Corner]:
    """Up and down a hallway, and into each office beside it."""
    for index in cycle([*range(count), *range(count - 2, 0, -1)]):
        x, side, office = 3.0 * index, 1 if index % 2 else -1, f"office {index + 1}"
        yield from [(x, 0, "hallway"), (x, side, "hallway"), (x, 3 * side, office)]
        yield from [(x, side, office), (x, 0, "hallway")]


def long_stays(rows: int) -> Iterator[Corner]:
    """A third of the tour in each of three places."""
    chance, legs = random.Random(0), rows // 3 // 14
    for left, place in ((-16, "office 1"), (0, "hallway"), (9, "office 2")):
        for index in range(legs):
            width = 1.0 if place == "hallway" else 4.0
            yield left + 8.0 * (index % 2), chance.uniform(0, width), place
    yield from cycle([(9, 0, "office 2"), (17, 0, "office 2")])


def write_tour(
    folder: Path, corners: Iterator[Corner], rows: int, *, labels: int = 0, veer: float = 0.0
) -> Path:
    """`labels` adds made-up kinds of thing, and `veer` radians of drift for each metre."""
    chance, start, last = random.Random(0), datetime(2024, 5, 14, 8), None
    things = [*_THINGS, *(f"part {number}" for number in range(labels))]
    lines, point = ["time,x,y,yaw,place,seen"], 0j
    for row, (step, place) in enumerate(islice(_steps(corners), rows)):
        yaw = math.atan2(step.imag, step.real) + veer * _STEP * row
        point += abs(step) * complex(math.cos(yaw), math.sin(yaw))
        x, y = (value + chance.gauss(0, _JITTER) for value in (point.real, point.imag))
        seen = f"{chance.choice(things)} 0.9" if labels or chance.random() < 0.2 else ""
        time, name = start + timedelta(seconds=_SECONDS * row), place if place != last else ""
        yaw, last = math.remainder(yaw, math.tau), place
        lines.append(f"{time.isoformat()},{x:.3f},{y:.3f},{yaw:.3f},{name},{seen}")
    folder.mkdir()
    (folder / "tour.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def _steps(corners: Iterator[Corner]) -> Iterator[tuple[complex, str]]:
    here = 0j
    for x, y, place in corners:
        way = complex(x, y) - here
        if count := round(abs(way) / _STEP):
            yield from [(way / count, place)] * count
            here += way


SHAPES: dict[str, tuple[str, Callable[[Path, int], Path]]] = {
    "laps": ("Laps of 30 offices", lambda to, rows: write_tour(to, offices(30), rows)),
    "drift": (
        "The same, with drift",
        lambda to, rows: write_tour(to, offices(30), rows, veer=0.002),
    ),
    "labels": (
        "The same, with a kind of thing for every five rows",
        lambda to, rows: write_tour(to, offices(30), rows, labels=rows // 5),
    ),
    "revisits": ("To and fro between two offices", lambda to, n: write_tour(to, offices(2), n)),
    "stays": ("Three long visits", lambda to, rows: write_tour(to, long_stays(rows), rows)),
    "corridor": (
        "Up and down one hallway that grows with the rows",
        lambda to, rows: write_tour(to, offices(rows // _ROWS_FOR_AN_OFFICE // 2), rows),
    ),
}


@contextmanager
def daemon_on(store: Path) -> Iterator[int]:
    """Gives its process id once it is ready."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "agent.cli", "serve", "--store", store, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while not _is_ready(port):
                if process.poll() is not None:
                    sys.exit("the daemon did not start")
                time.sleep(0.2)
            yield process.pid
        finally:
            process.terminate()


def _is_ready(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except ConnectionError:
        return False


def _used_by(daemon: int | None) -> float:
    """Once it is at rest, since it replies before all of its modules have finished."""
    if daemon is None:
        return 0.0
    before, used = -math.inf, -1.0
    while used - before > 0.1:
        time.sleep(2)
        fields = Path(f"/proc/{daemon}/stat").read_text().rpartition(")")[2].split()
        before, used = used, (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return used


def cost(store: Path, *arguments: str | Path, with_daemon: bool) -> float:
    """Seconds of processor time, of the command and meanwhile of the daemon."""
    with daemon_on(store) if with_daemon else nullcontext() as daemon:
        before = sum(os.times()[2:4]) + _used_by(daemon)
        tourgraph(*arguments, "--store", store)
        return sum(os.times()[2:4]) + _used_by(daemon) - before


def costs(tour: Path, *, with_daemon: bool) -> list[float]:
    """Naming and forgetting each start from the store as it was imported."""
    store, copy = tour / "store", tour / "copy"
    imported = cost(store, "import", tour, with_daemon=with_daemon)
    shutil.copytree(store, copy)
    named = cost(store, "name", "galley", "--at", "4", with_daemon=with_daemon)
    forgot = cost(copy, "forget", "--place", "office 2", "--yes", with_daemon=with_daemon)
    shutil.rmtree(tour)
    return [imported, named, forgot]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--rows", type=int, default=5000, help="of the smaller tour")
    parser.add_argument("--daemon", action="store_true", help="through a daemon; needs Linux")
    options = parser.parse_args()
    os.environ |= {"TOURGRAPH_LLM": "none", "OMP_NUM_THREADS": "1"}

    def row(title: str, *tours: Path) -> list[str]:
        small, large = (costs(tour, with_daemon=options.daemon) for tour in tours)
        pairs = zip(small, large, strict=True)
        return [title, *(f"**{b / a:.1f}** ({a:.1f} s, {b:.1f} s)" for a, b in pairs)]

    rows, commands = options.rows, ["Import", "Name a visit", "Forget a place"]
    with tempfile.TemporaryDirectory() as scratch:
        one, other = Path(scratch, "one"), Path(scratch, "other")
        table = [
            row(title, write(one, rows), write(other, 10 * rows))
            for title, write in map(SHAPES.__getitem__, options.shapes)
        ]
        print_table([f"{10 * rows:,} rows against {rows:,} (target: 13 or less)", *commands], table)
        tours = write_tour(one, offices(30), rows), write_tour(other, offices(300), rows)
        print()
        title = "300 places against 30 (target for naming: 3 or less)"
        print_table([title, *commands], [row(f"{rows:,} rows", *tours)])


if __name__ == "__main__":
    main()
