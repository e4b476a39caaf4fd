"""The task planners: success on commands, time to plan, and the rules against another executor.

python -m benchmarks.tasks score [--planner NAME] [--misses]
python -m benchmarks.tasks planners|speed [--planner NAME]
python -m benchmarks.tasks oracle --python PYTHON_WITH_EAI_EVAL
"""

import argparse
import hashlib
import importlib.machinery
import json
import random
import statistics
import subprocess
import sys
import time
import types
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from benchmarks.common import SHARED, print_table, read_rows
from modules.tasks.planners import PLANNERS, open_planner
from modules.tasks.world import (
    ACTIONS,
    Step,
    apply,
    feasible_steps,
    obstacle,
    run,
    scene_from,
)

TASKS = SHARED / "data/tasks"
COMMANDS = Path(__file__).parent / "commands"


@cache
def scorer():
    sys.path.insert(0, str(SHARED / "tools"))
    module = sys.modules["score_tasks"] = types.ModuleType("score_tasks")
    code = importlib.machinery.SourceFileLoader("score_tasks", str(SHARED / "tools/score-tasks"))
    exec(compile(code.get_data(code.path), code.path, "exec"), module.__dict__)
    return module


def half(case):
    """Wordings of one task stay together. Nobody reads the texts of the unread half."""
    task = case["id"].split(".")[0]
    return "unread" if hashlib.sha256(task.encode()).digest()[0] % 2 else "development"


def apartment(name):
    rooms = [n["id"] for n in scorer().apartment(TASKS / name)["nodes"] if n["category"] == "Rooms"]
    return scorer().materialise({"scene": name, "start": rooms[0]}, TASKS)


def apartments():
    return sorted(f"scenes/{path.name}" for path in (TASKS / "scenes").glob("*.gz"))


def judged(planner, case):
    """The proposal, and the scorer's fault with it, if any."""
    graph = scorer().materialise(case, TASKS)
    proposal = planner.plan(scene_from(graph), case["text"])
    reply = {"steps": [step._asdict() for step in proposal.steps], "refusal": proposal.refusal}
    return proposal, scorer().judge(case, graph, reply).fault


def planners(arguments):
    """Success in percent, by the sets of the shared cases."""
    table = []
    for name in [arguments.planner] if arguments.planner else PLANNERS:
        planner, results = open_planner(name), defaultdict(list)
        for case in sorted(
            read_rows(TASKS / "cases.jsonl"), key=lambda case: case["expect"] != "plan"
        ):
            group = case["set"] if case["expect"] == "plan" else "To refuse"
            results[group].append(not judged(planner, case)[1])
        results["All"] = [result for group in results.values() for result in group]
        table.append([f"`{name}`", *(f"{100 * statistics.fmean(r):.1f}" for r in results.values())])
    print_table(["Planner", *(f"{group} ({len(each)})" for group, each in results.items())], table)


def score(arguments):
    planner, results = open_planner(arguments.planner or PLANNERS[0]), defaultdict(list)
    cases = [(f"{c['set']}, {half(c)} half", c) for c in read_rows(TASKS / "cases.jsonl")]
    cases += [(f"own, {p.stem}", c) for p in sorted(COMMANDS.glob("*.jsonl")) for c in read_rows(p)]
    for name, case in (each for each in cases if arguments.only in each[0]):
        proposal, fault = judged(planner, case)
        results[name].append(not fault)
        if fault and arguments.misses and "development" in name:
            print(f"MISS {case['id']} {case['text']!r}: {proposal.question or fault}")
    if arguments.only in "clinc, refused":
        scene = scene_from(apartment(apartments()[0]))
        for row in read_rows(SHARED / "data/commands/clinc_negatives.jsonl.gz"):
            results["clinc, refused"].append(bool(planner.plan(scene, row["text"]).refusal))
    table = [
        [name, str(len(each)), str(sum(each)), f"{statistics.fmean(each):.1%}"]
        for name, each in sorted(results.items())
    ]
    print_table(["Commands", "Cases", "Right", "Success"], table)


def speed(arguments):
    """The baseline is reading the scene, which any planner must do."""
    name = max(apartments(), key=lambda name: len(scorer().apartment(TASKS / name)["nodes"]))
    graph, chosen = apartment(name), [arguments.planner] if arguments.planner else PLANNERS
    table = [[f"`{each}`", *times(open_planner(each), graph)] for each in chosen]
    print_table(["Planner", "Plans", "Median", "95%", "Slowest", "Median, against reading"], table)
    print(f"In {name}, of {len(graph['nodes'])} nodes.")


def times(planner, graph):
    planner.load()
    reading, planning = [], []
    for case in read_rows(COMMANDS / "development.jsonl"):
        start = time.perf_counter()
        scene = scene_from(graph)
        read = time.perf_counter()
        if planner.plan(scene, case["text"]).steps:
            reading.append(read - start)
            planning.append(time.perf_counter() - read)
    median, baseline = statistics.median(planning), statistics.median(reading)
    figures = (median, statistics.quantiles(planning, n=20)[-1], max(planning))
    shown = (f"{1000 * each:.0f} ms" for each in figures)
    return [str(len(planning)), *shown, f"{median / baseline:.1f}"]


def random_script(scene, chance):
    """Legal steps, then one that may be anything."""
    handy = [t.id for t in scene.things.values() if t.properties and not t.is_structure]
    state, steps = scene.start, []
    for _ in range(chance.randint(1, 10)):
        by_action = defaultdict(list)
        for step in feasible_steps(scene, state, handy):
            by_action[step.action].append(step)
        steps.append(chance.choice(by_action[chance.choice(sorted(by_action))]))
        state = apply(scene, state, steps[-1])
    near, action = sorted(state.close) or handy, chance.choice(ACTIONS[2:])
    thing, other = (chance.choice(near if chance.random() < 0.8 else handy) for _ in range(2))
    if action.startswith("Put"):
        return [*steps, Step(action, chance.choice(state.held or [other]), thing)]
    return [*steps, Step(action, thing)]


def oracle(arguments):
    chance, planner, jobs = random.Random(0), open_planner(arguments.planner or PLANNERS[0]), []
    for name in apartments():
        graph = apartment(name)
        scripts = [random_script(scene_from(graph), chance) for _ in range(arguments.scripts)]
        jobs.append(("random", graph, scripts))
    for case in read_rows(COMMANDS / "development.jsonl"):
        graph = scorer().materialise(case, TASKS)
        if steps := planner.plan(scene_from(graph), case["text"]).steps:
            jobs.append(("planned", graph, [steps]))
    command = [arguments.python, str(COMMANDS / "outside_executor.py")]
    requests = "".join(json.dumps(job[1:]) + "\n" for job in jobs)
    replies = subprocess.run(command, input=requests, stdout=subprocess.PIPE, text=True, check=True)
    outcomes = Counter()
    for (kind, graph, scripts), line in zip(jobs, replies.stdout.splitlines(), strict=True):
        scene = scene_from(graph)
        for steps, (done, error) in zip(scripts, json.loads(line), strict=True):
            outcomes[kind, compared(scene, steps, done, error)] += 1
    table = [[kind, outcome, str(count)] for (kind, outcome), count in sorted(outcomes.items())]
    print_table(["Scripts", "Outcome", "Count"], table)


def compared(scene, steps, done, error):
    ours = run(scene, steps)
    if ours.done == done:
        return "both refuse the same step" if ours.obstacle else "both run every step"
    step = steps[min(ours.done, done)]
    if done < ours.done:
        return f"only we allow {step.action}: {error}"
    reason = obstacle(scene, ours.state, step)
    known = ("nothing can be put in", "not near", "no place", "shut in")
    return (
        f"only we refuse {step.action}: {next((k for k in known if k in reason.lower()), reason)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"score": score, "planners": planners, "speed": speed, "oracle": oracle}
    parser.add_argument("what", choices=parts)
    parser.add_argument("--planner", choices=PLANNERS, help="`planners` and `speed` take all")
    parser.add_argument("--misses", action="store_true", help="of the development sets")
    parser.add_argument("--only", default="", help="score only the rows with this in their name")
    parser.add_argument("--python", default=sys.executable, help="one that has eai-eval")
    parser.add_argument("--scripts", type=int, default=40, help="random ones for each apartment")
    arguments = parser.parse_args()
    parts[arguments.what](arguments)


if __name__ == "__main__":
    main()
