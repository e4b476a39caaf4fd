"""How often the map of a tour gives true directions: python -m benchmarks.mapping [--follow]

With --follow, the directions are given to the route planner instead, which must find the goal.
"""

import argparse
import asyncio
import random
import re
import tempfile
import time
from collections import Counter
from itertools import permutations
from pathlib import Path

from agent import Manager, import_recording
from agent.recordings import Recording, open_recording, write_simulated_tour
from benchmarks.common import print_table
from benchmarks.floors import Floor
from graph_store import Store, read_memory
from modules.routes.planners import open_planner
from modules.routes.planning import Planner
from modules.services.wayfinding.journeys import find_journey
from modules.services.wayfinding.layout import Layout
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.maps import read_layouts
from modules.spatial.drift import Drift
from modules.spatial.mapping import Mapping
from modules.spatial.places import Places
from verbalizer.english import ordinal
from verbalizer.voice import say

_NUMBERS = {ordinal(number): number for number in range(1, 30)}
_PAIRS = 30
CONDITIONS = ((0.0, 0.0), (1.5, 0.02), (3.0, 0.02), (1.5, 0.1))
"""Metres by which names may be late, and degrees of drift a metre."""


def mapped(recording: Recording) -> Layout:
    async def add(store: Store) -> None:
        async with Manager(store, [Places(), Drift(), Mapping()]) as manager:
            await import_recording(manager, recording)

    with tempfile.TemporaryDirectory() as folder, Store(Path(folder), write=True) as store:
        asyncio.run(add(store))
        return next(read_layouts(store.view(), read_memory(store.view())))


def directions_between(layout: Layout, start: str, goal: str) -> str:
    ids = {name: id for id, name in layout.names.items()}
    journey = find_journey([layout], Location(ids[start]), Location(ids[goal]))
    return say(*(step.text for step in journey.steps)) if journey else "no way"


def score(floor: Floor, layout: Layout) -> Counter[str]:
    """A door is right if its side and number are, on the way from the room furthest from it."""
    corridors = {layout.names[place] for place in layout.places - layout.rooms}
    counts = Counter(floors=1, corridors_right=int(corridors == {floor.corridor}))
    for goal in floor.rooms:
        start = max(floor.rooms, key=lambda room: abs(room.foot - goal.foot))
        sides, number = _read(directions_between(layout, start.name, goal.name))
        truths = floor.true_directions(start, goal)
        counts["doors"] += 1
        counts["doors_right"] += any(
            number == n and (not n or sides[-1:] == turns[-1:]) for turns, n in truths
        )
    for start, goal in _some(list(permutations(floor.rooms, 2))):
        said = _read(directions_between(layout, start.name, goal.name))
        counts["routes"] += 1
        counts["routes_right"] += said in floor.true_directions(start, goal)
    return counts


def _read(text: str) -> tuple[tuple[str, ...], int]:
    found = re.search(r"is then on your \w+, at the (\w+) door", text)
    number = _NUMBERS[found[1]] if found else 0 if "straight" in text else -1
    return tuple(re.findall("left|right", text)), number


def _some(pairs: list[tuple]) -> list[tuple]:
    return random.Random(0).sample(pairs, min(len(pairs), _PAIRS))


def follow(layout: Layout, planner: Planner) -> Counter[str]:
    """With the goal's name, and with "it" in its place."""
    counts: Counter[str] = Counter()
    for start, goal in _some(list(permutations(sorted(layout.rooms), 2))):
        text = directions_between(layout, layout.names[start], layout.names[goal])
        name = re.compile(rf"(the )?{re.escape(layout.names[goal])}\b", re.IGNORECASE)
        counts["texts"] += 1
        for kind, words in (("named", text), ("unnamed", name.sub("it", text))):
            plan = planner.plan(layout.behaviour_map, start, words)
            counts[kind] += plan.end == goal and not plan.misfit
    return counts


def time_a_day() -> None:
    """One map of an eight-hour tour, against reading its positions from the store."""

    async def add(store: Store, folder: Path) -> None:
        async with Manager(store, [Places()]) as manager:
            await import_recording(manager, open_recording(folder))

    with tempfile.TemporaryDirectory() as name, Store(Path(name, "store"), write=True) as store:
        write_simulated_tour(Path(name, "tour"), minutes=480, pictures=False)
        asyncio.run(add(store, Path(name, "tour")))
        graph, start = store.view(), time.process_time()
        count, read = len(graph.nodes("position")), time.process_time()
        Mapping().process(graph.nodes("tour"), graph)
        seconds = time.process_time() - read
    print(f"{count} positions: {seconds:.1f} s, {seconds / (read - start):.0f} times reading them")


def _shares(counts: list[Counter[str]], **wholes: str) -> list[str]:
    total = sum(counts, Counter())
    return [f"{total[part]} of {total[whole]}" for part, whole in wholes.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floors", type=int, default=14)
    parser.add_argument("--seed", type=int, default=2000, help="Lower ones were tuned on.")
    parser.add_argument("--follow", nargs="*", type=Path, metavar="TOUR")
    parser.add_argument("--day", action="store_true", help="Only time the map of a long tour.")
    options = parser.parse_args()
    if options.day:
        time_a_day()
        return
    seeds = range(options.seed, options.seed + options.floors)
    if options.follow is not None:
        planner = open_planner()
        floors = [mapped(Floor(seed).tour(drift=0.02)) for seed in seeds]
        sets = {"Generated floors": floors}
        sets |= {folder.name: [mapped(open_recording(folder))] for folder in options.follow}
        rows = [
            [
                name,
                *_shares([follow(each, planner) for each in maps], named="texts", unnamed="texts"),
            ]
            for name, maps in sets.items()
        ]
        print_table(["Maps", "Goal found, named", "Goal found, unnamed"], rows)
        return
    rows, wholes = [], {"doors_right": "doors", "routes_right": "routes"}
    for late, drift in CONDITIONS:
        counts = [score(f, mapped(f.tour(late=late, drift=drift))) for f in map(Floor, seeds)]
        condition = [f"{late:g} m late" if late else "On time", f"{drift:g}°" if drift else "None"]
        rows.append([*condition, *_shares(counts, **wholes, corridors_right="floors")])
    columns = ["Names said up to", "Drift a metre", "Doors with the right side and order"]
    print_table([*columns, "Routes right", "Corridors found"], rows)


if __name__ == "__main__":
    main()
