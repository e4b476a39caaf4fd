"""How well the route planners follow directions on maps that they were not trained on."""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.common import SHARED, print_table
from modules.routes.planners import NAMES, open_planner
from modules.routes.training import (
    Speaker,
    is_held_out,
    random_building,
    read_cases,
    with_too_many_doors,
)
from modules.routes.walks.features import Candidates
from modules.routes.walks.tree import Tree
from modules.services.wayfinding.behaviours import read_map

DATA = SHARED / "data/routes"
SETS = {
    "test": ("test_repeated",),
    "all": ("train", "dev", "test_repeated"),
    "tuning": ("train", "dev"),
}


def unseen_cases(name: str) -> list[dict]:
    cases = [case for file in SETS[name] for case in read_cases(DATA / f"{file}.jsonl.gz")]
    return [case | {"map": str(DATA / case["map"])} for case in cases if is_held_out(case["map"])]


def score(file: Path, planner: str, gives_goal: bool) -> list[list[str]]:
    """The scorer's rows: the group, cases, EM, F1, edit distance and goal match."""
    command = {"TOURGRAPH": shlex.join([sys.executable, "-m", "agent.cli"])}
    output = subprocess.run(
        [sys.executable, str(SHARED / "tools/score-routes"), str(file), "--", "--planner", planner],
        env=command | os.environ | {"GIVE_GOAL": str(int(gives_goal))},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    rows = re.findall(r"^(goal named|goal not named|all) +([\d. ]+)$", output, re.M)
    return [[group, *figures.split()] for group, figures in rows]


def show_scores(cases: list[dict], planners: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "cases.jsonl")).write_text("\n".join(map(json.dumps, cases)))
        rows = [
            [planner, "given" if gives_goal else "withheld", *row]
            for planner in planners
            for gives_goal in (False, True)
            for row in score(file, planner, gives_goal)
            if row[0] == "all" or not gives_goal
        ]
    print_table(["Planner", "Goal", "Texts", "Cases", "EM", "F1", "Edits", "Goal match"], rows)


def summary(name: str, results: list[tuple]) -> list[str]:
    """Each result is a plan and the behaviours meant, or None if no walk is."""

    def share(marks: list[bool]) -> str:
        return f"{statistics.fmean(marks):.1%}" if marks else "-"

    exact = [(plan, plan.behaviours == meant) for plan, meant in results if meant is not None]
    return [
        name,
        str(len(results)),
        share([is_exact for _, is_exact in exact]),
        share([plan.misfit is not None for plan, _ in results]),
        share([plan.alternative is not None for plan, _ in results]),
        share([is_exact for plan, is_exact in exact if not (plan.misfit or plan.alternative)]),
    ]


def show_doubts(cases: list[dict]) -> None:
    planner, chance = open_planner(), Random("unseen buildings")
    real, raised, fitting, unfitting, located = [], [], [], [], []
    for case in cases:
        map, start = read_map(Path(case["map"])), case["start"]
        real.append((planner.plan(map, start, case["text"]), tuple(case["behaviours"])))
        if said := with_too_many_doors(case["text"], Tree(map, start), chance):
            raised.append((planner.plan(map, start, said.text), None))
    while len(fitting) < 600:
        map = random_building(chance)
        start = chance.choice(sorted(map.rooms if map.rooms and len(fitting) % 2 else map.nodes))
        speaker = Speaker(Candidates(Tree(map, start)), chance)
        if said := speaker.directions():
            fitting.append((planner.plan(map, start, said.text), said.meant.behaviours))
            if said := speaker.misfit():
                unfitting.append((plan := planner.plan(map, start, said.text), None))
                if plan.misfit:
                    begin = said.text.find(plan.misfit.words, len(plan.misfit.fitting))
                    end = begin + len(plan.misfit.words)
                    located.append(begin < said.misfit[1] and end > said.misfit[0])
    groups = {
        "People's directions": real,
        "... with too high a count of doors": raised,
        "Generated directions": fitting,
        "... that fit no walk": unfitting,
    }
    columns = ["Texts", "Cases", "EM", "Misfit", "Asks", "EM when neither"]
    print_table(columns, [summary(name, results) for name, results in groups.items()])
    print(
        f"\nOf the generated misfits caught, {statistics.fmean(located):.1%} name the right words."
    )


def show_times(cases: list[dict], planners: list[str]) -> None:
    def median(plan) -> float:
        seconds = []
        for case in cases:
            began = time.perf_counter()
            plan(read_map(Path(case["map"])), case)
            seconds.append(time.perf_counter() - began)
        return statistics.median(seconds)

    medians = {"shortest path": median(lambda m, c: m.shortest_route(c["start"], c["goal"]))}
    for name in planners:
        (planner := open_planner(name)).load()
        medians[name] = median(lambda m, c, p=planner: p.plan(m, c["start"], c["text"]))
    rows = [
        [name, f"{1000 * seconds:.1f} ms", f"{seconds / medians['shortest path']:.0f}"]
        for name, seconds in medians.items()
    ]
    print_table(["Planner", "Median, with reading the map", "Ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["scores", "doubts", "time"])
    parser.add_argument("--cases", choices=SETS, default="test", help="whose rows on unseen maps")
    parser.add_argument("--planner", choices=NAMES, help="by default both")
    options = parser.parse_args()
    cases = unseen_cases(options.cases)
    planners = [options.planner] if options.planner else list(NAMES)
    if options.part == "doubts":
        show_doubts(cases)
    else:
        (show_scores if options.part == "scores" else show_times)(cases, planners)


if __name__ == "__main__":
    main()
