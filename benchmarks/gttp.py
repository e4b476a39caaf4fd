"""GTTP on generated tasks in layouts that it never saw: `python -m benchmarks.gttp`."""

import argparse
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.common import SHARED, print_table
from modules.tasks.gttp import WEIGHTS, GttpPlanner
from modules.tasks.gttp.training import Task, make_tasks, read_apartments
from modules.tasks.planning import Proposal
from modules.tasks.world import State, describe, run, unmet

LENGTHS = {"1-6": (1, 6), "7-12": (7, 12), "13-16": (13, 16), "1-16": (1, 16), "17+": (17, 99)}
PAPER = {
    "1-6": ("", "73.7", "72.6"),
    "7-12": ("", "87.2", "75.0"),
    "13-16": ("", "66.1", "44.7"),
    "1-16": ("100.0", "75.8", "57.7"),
}
"""Its last row is for unseen apartments. It does not say which the other rows are for."""


class Score(NamedTuple):
    ran: bool
    met: float
    success: bool


def score(task: Task, proposal: Proposal) -> Score:
    """A refusal counts as a plan that did not run. Goals that held at the start earn nothing."""
    scene = task.scene
    if not task.goals:
        return Score(False, 0, proposal.refusal is not None)
    end = run(scene, proposal.steps)
    ran = bool(proposal.steps) and end.obstacle is None
    taught = run(scene, (lesson.step for lesson in task.lessons)).state
    goals = [goal for goal in task.goals if goal.lasting or goal is task.goals[-1]]
    wanted = [goal for goal in goals if not goal.is_met(scene, scene.start)] or goals
    met = fmean(goal.is_met(scene, end.state) for goal in wanted) if proposal.steps else 0
    counting = {node for goal in task.goals for node in goal.meeting(scene, end.state)}
    strays = disturbed(task, end.state) - counting - disturbed(task, taught)
    return Score(ran, met, ran and met == 1 and not strays and not unmet(scene, end.state, goals))


def disturbed(task: Task, end: State) -> set[int]:
    scene = task.scene
    moved = {n for n in (*end.put, *end.held) if scene.rests(end, n) != scene.rests(scene.start, n)}
    switched = {n for n in end.states if "ON" in end.states[n] ^ scene.states(scene.start, n)}
    return moved | switched | set(end.held).difference(scene.start.held)


def rows(name: str, scored: Sequence[tuple[Task, Score]]) -> Iterable[list[str]]:
    for label, (least, most) in LENGTHS.items():
        if scores := [each for task, each in scored if least <= len(task.lessons) <= most]:
            means = (f"{100 * fmean(column):.1f}" for column in zip(*scores, strict=True))
            yield [name, label, str(len(scores)), *means]
    if refused := [each.success for task, each in scored if not task.goals]:
        yield [name, "to refuse", str(len(refused)), "", "", f"{100 * fmean(refused):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=Path, default=SHARED / "data/tasks/scenes")
    parser.add_argument("--tasks", type=int, default=600, help="in the first set; half in others")
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--seed", type=int, default=0, help="training's seeds are above 10^9")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    scenes, seed = list(read_apartments(options.scenes).held_out.values()), 3 * options.seed
    sets = {
        "New apartments": (make_tasks(scenes, seed, 0), options.tasks),
        "New apartments and wordings": (make_tasks(scenes, seed + 1, 0, True), options.tasks // 2),
        "Made-up tours": (make_tasks(scenes, seed + 2, 1), options.tasks // 2),
    }
    planner, table, seconds = GttpPlanner(options.weights), [], []
    planner.load()
    for name, (tasks, count) in sets.items():
        scored = []
        for task in islice((task for task in tasks if task.lessons or not task.goals), count):
            start = time.perf_counter()
            proposal = planner.plan(task.scene, task.text)
            seconds.append(time.perf_counter() - start)
            scored.append((task, score(task, proposal)))
            if options.misses and not scored[-1][1].success:
                steps = ", ".join(describe(task.scene, step) for step in proposal.steps)
                print(f"MISS {task.text!r}: {proposal.refusal or steps}")
        table += rows(name, scored)
    table += [["The paper, on its own data", label, "", *row] for label, row in PAPER.items()]
    print_table(("Set", "Steps", "Tasks", "Exec", "GCR", "SR"), table)
    print(f"\nMedian plan: {median(seconds):.2f} s")


if __name__ == "__main__":
    main()
