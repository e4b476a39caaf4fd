"""Drift correction against known paths: `python -m benchmarks.drift [--plot FILE]`."""

import argparse
import csv
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.common import SHARED, print_table
from modules.spatial.drift._align import align
from modules.spatial.drift._walk import Entry, Fix

SEEDS = range(10)
ROOM_SIZE = 7.0


def read_fixes(file: Path, prefix: str = "") -> tuple[list[Fix], list[Entry]]:
    fixes: list[Fix] = []
    entries = []
    with file.open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            at = float(row["t"]) if "t" in row else datetime.fromisoformat(row["time"]).timestamp()
            at = max(at, fixes[-1].time + 1e-3) if fixes else at  # Intel's clock steps back.
            if row[f"{prefix}x"]:
                fixes.append(Fix(at, *(float(row[prefix + key]) for key in ("x", "y", "yaw"))))
            if row.get("place"):
                entries.append(Entry(at, row["place"]))
    return fixes, entries


def points(fixes: Sequence[Fix]) -> np.ndarray:
    return np.array([complex(fix.x, fix.y) for fix in fixes])


def corrected(fixes: Sequence[Fix], entries: Sequence[Entry]) -> np.ndarray:
    alignment = align(fixes, entries)
    return np.array([complex(*alignment.apply(fix.time, fix.x, fix.y)[:2]) for fix in fixes])


def error(path: np.ndarray, truth: np.ndarray) -> float:
    """Root mean square metres, after the best rigid fit."""
    path, truth = path - path.mean(), truth - truth.mean()
    turn = np.exp(1j * np.angle(np.vdot(path, truth)))
    return float(np.sqrt(np.mean(abs(path * turn - truth) ** 2)))


def name_places(truth: Sequence[Fix], seed: int, size: float = ROOM_SIZE) -> list[Entry]:
    """Places are the squares of a random grid, named up to 1.5 m after they are entered.

    Squares have no doors, so two of them are often joined at several spots.
    """
    random = np.random.default_rng(seed)
    path = points(truth)
    grid = path * np.exp(1j * random.uniform(0, np.pi)) / size + complex(*random.random(2))
    entries: list[Entry] = []
    inside, lateness = 0.0, 0.0
    for fix, spot, step in zip(truth, grid, abs(np.diff(path, prepend=path[0])), strict=True):
        place = f"{np.floor(spot.real)} {np.floor(spot.imag)}"
        inside = 0.0 if entries and place == entries[-1].place else inside + step
        if not entries or inside > lateness:
            entries.append(Entry(fix.time, place))
            inside, lateness = 0.0, random.uniform(0, 1.5)
    return entries


def add_drift(truth: Sequence[Fix], seed: int) -> list[Fix]:
    """Unequal wheels, misjudged turns and distances, and random wander, each of a random size."""
    random = np.random.default_rng(1000 + seed)
    path, yaws = points(truth), np.unwrap([fix.yaw for fix in truth])
    steps = np.diff(path, prepend=path[0])
    wander = random.uniform(0.003, 0.02) * np.sqrt(abs(steps)) * random.normal(size=len(path))
    twist = np.cumsum(random.normal(0, 0.01) * abs(steps) + wander)
    twist += random.normal(0, 0.02) * (yaws - yaws[0])
    drifted = path[0] + np.cumsum(steps * random.normal(1, 0.01) * np.exp(1j * twist))
    return [
        Fix(fix.time, point.real, point.imag, yaw)
        for fix, point, yaw in zip(truth, drifted, yaws + twist, strict=True)
    ]


def corridor_gap(path: np.ndarray, fixes: Sequence[Fix], entries: Sequence[Entry]) -> float:
    """Mean metres from the longest visit's path to the earlier visits of the same place.

    The fit sees only doors, and not what lies between them.
    """
    visits = np.searchsorted([e.time for e in entries], [fix.time for fix in fixes], "right") - 1
    last = int(np.bincount(visits, abs(np.diff(path, prepend=path[0]))).argmax())
    earlier = [n for n in range(last) if entries[n].place == entries[last].place]
    return float(abs(path[visits == last, None] - path[np.isin(visits, earlier)]).min(1).mean())


def plot(paths: Sequence[np.ndarray], file: Path, width: int = 1200) -> None:
    """One above the other, to the same scale."""
    scale = (width - 40) / max(np.ptp(path.real) for path in paths)
    height = int(scale * max(np.ptp(path.imag) for path in paths)) + 40
    image = Image.new("RGB", (width, height * len(paths)), "white")
    for row, path in enumerate(paths):
        xs = 20 + scale * (path.real - path.real.min())
        ys = 20 + scale * (path.imag.max() - path.imag) + row * height
        ImageDraw.Draw(image).line(list(zip(xs, ys, strict=True)), "navy", 2)
    image.save(file)


def _row(name: str, cases: Sequence[tuple[list[Fix], list[Entry], list[Fix]]]) -> list[str]:
    raw = np.array([error(points(fixes), points(truth)) for fixes, _, truth in cases])
    after = np.array([error(corrected(*walk), points(truth)) for *walk, truth in cases])
    figures = (f"{np.median(errors):.2f} ({errors.max():.2f})" for errors in (raw, after))
    return [name, *figures, f"{(after > raw + 0.1).sum()} of {len(cases)}"]


def _long_tour_seconds(lap: list[Fix]) -> tuple[int, int, float]:
    there_and_back = (lap + lap[::-1]) * 3
    truth = [fix._replace(time=float(n)) for n, fix in enumerate(there_and_back[:20_000])]
    fixes, entries = add_drift(truth, 0), name_places(truth, 0, size=5.0)
    started = time.process_time()
    align(fixes, entries)
    return len(fixes), len(entries), time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, help="draw ljubljana before and after")
    arguments = parser.parse_args()
    data = SHARED / "data"
    intel, _ = read_fixes(data / "odometry/intel.csv")
    intel_raw, _ = read_fixes(data / "odometry/intel.csv", "raw_")
    lab, _ = read_fixes(data / "odometry/freiburg-079.csv")
    freiburg, names = read_fixes(data / "tours/freiburg/tour.csv")
    made_up = map(read_fixes, sorted(Path(__file__).parent.glob("questions/tours/*/tour.csv")))
    cases = {
        "intel, real drift": [(intel_raw, name_places(intel, n), intel) for n in SEEDS],
        "freiburg-079, added drift": [(add_drift(lab, n), name_places(lab, n), lab) for n in SEEDS],
        "freiburg, added drift": [(add_drift(freiburg, n), names, freiburg) for n in SEEDS],
        "intel, no drift": [(intel, name_places(intel, n), intel) for n in SEEDS],
        "freiburg-079, no drift": [(lab, name_places(lab, n), lab) for n in SEEDS],
        "freiburg as recorded": [(freiburg, names, freiburg)],
        "made-up tours, no drift": [(fixes, entries, fixes) for fixes, entries in made_up],
    }
    print_table(
        ["Path", "Raw error, m: median (worst)", "Corrected", "Worse by over 0.1 m"],
        [_row(name, runs) for name, runs in cases.items()],
    )
    fixes, entries = read_fixes(data / "tours/ljubljana/tour.csv")
    paths = points(fixes), corrected(fixes, entries)
    before, after = (corridor_gap(path, fixes, entries) for path in paths)
    print(f"\nljubljana, between the ways out and back: {before:.2f} m raw, {after:.2f} m after")
    print("{} positions and {} visits: {:.1f} s for a fit".format(*_long_tour_seconds(lab)))
    if arguments.plot:
        plot(paths, arguments.plot)


if __name__ == "__main__":
    main()
