"""How much of GOLD's PDDL is read, solved and validated, and how well held-out titles are planned.

A held-out task is left out of the library alone. For alfred_l, whose 552 tasks share one domain,
a tenth of them is left out at a time.
"""

import argparse
import time
from collections import Counter, defaultdict
from functools import cache
from statistics import fmean, median

import numpy as np
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from benchmarks.common import SHARED, print_table, read_rows
from benchmarks.howto.nearest_title import Titles
from modules.howto import formal
from modules.howto.procedures import Procedure
from modules.howto.titles import task_of
from modules.services.encoder import Encoder

DATA = SHARED / "data/howto"
FOLDS, NEIGHBOURS = 10, 12


def source_of(procedure: Procedure) -> str:
    return (procedure.domain or "").split("/")[0]


def bleu(want: tuple[str, ...], got: tuple[str, ...]) -> float:
    def tokens(steps: tuple[str, ...]) -> list[str]:
        sentences = PunktSentenceTokenizer().tokenize(" ".join(steps))
        return [token for each in sentences for token in NLTKWordTokenizer().tokenize(each)]

    return sentence_bleu([tokens(want)], tokens(got), (1,), SmoothingFunction().method1)


def print_toolkit(library: list[Procedure], stored: dict[int, list[str]]) -> None:
    columns = ["tasks", "read", "solved", "valid", "no longer than stored", "stored plan valid"]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for index, theirs in stored.items():
        procedure, marks = library[index], [True]
        if not formal.fault_in(procedure.pddl_domain, procedure.pddl_problem):
            task = formal.read_task(procedure.pddl_domain, procedure.pddl_problem)
            plan = formal.search(task)
            is_valid = plan is not None and formal.validate(task, plan).is_valid
            marks += [True, plan is not None, is_valid, is_valid and len(plan) <= len(theirs)]
            marks.append(formal.validate(task, theirs).is_valid)
        counts[source_of(procedure)].update(dict(zip(columns, map(int, marks), strict=False)))
    rows = [[source, *(str(count[c]) for c in columns)] for source, count in counts.items()]
    print_table(["source", *columns], rows)


def print_held_out(library: list[Procedure], stored: dict[int, list[str]]) -> None:
    encoder = Encoder()
    vector = cache(lambda text: encoder.embed([text])[0])

    def embed(texts: list[str]) -> np.ndarray:
        return np.array([vector(text) for text in texts])

    meanings = encoder.embed([task_of(procedure.title) for procedure in library])
    folds = defaultdict(list)
    for index, procedure in enumerate(library):
        if "".join(procedure.steps):
            # wikihow has no PDDL, so leaving all of it out changes nothing for this planner.
            key = {"alfred_l": index % FOLDS, "wikihow": 0}.get(source_of(procedure), index)
            folds[source_of(procedure), key].append(index)
    results = defaultdict(list)
    for (source, _), held in folds.items():
        rest = [index for index in range(len(library)) if index not in held]
        planner = formal.FormalPlanner([library[index] for index in rest], embed)
        titles = Titles([library[index].title for index in rest])
        for index in held:
            want, marks = library[index], {"tasks": 1}
            near = [rest[i] for i in np.argsort(-(meanings[rest] @ meanings[index]))[:NEIGHBOURS]]
            began = time.process_time()
            if task := planner.pose(want.title, [library[i] for i in near]):
                plan = formal.search(task)
                marks["valid"] = formal.validate(task, plan).is_valid
                steps = tuple(step.text for step in planner.explain(task, plan))
                marks["seconds"] = time.process_time() - began
                marks["ours"] = bleu(want.steps, steps)
                nearest = library[rest[titles.nearest(want.title)]]
                marks["nearest"] = bleu(want.steps, nearest.steps)
                theirs = [action.split()[0] for action in stored.get(index, ())]
                marks["order"] = [action.strip("()").split()[0] for action in plan] == theirs
            results[source].append(marks)
    rows = []
    for source, marks in results.items():
        posed = [each for each in marks if "valid" in each]
        row = [len(marks), len(posed), *(sum(m[key] for m in posed) for key in ("valid", "order"))]
        if posed:
            row += [f"{fmean(m[key] for m in posed):.3f}" for key in ("ours", "nearest")]
            row.append(f"{median(m['seconds'] for m in posed):.2f}")
        rows.append([source, *map(str, row), *[""] * (7 - len(row))])
    columns = ["tasks", "posed", "valid", "actions as stored", "BLEU-1 of posed"]
    print_table(["source", *columns, "nearest title, same tasks", "median CPU s"], rows)


def main() -> None:
    tables = {"toolkit": print_toolkit, "held-out": print_held_out}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    table = tables[parser.parse_args().table]
    library = [
        Procedure(**row | {"steps": tuple(row["steps"])})
        for row in read_rows(DATA / "library.jsonl.gz")
    ]
    table(library, {r["line"] - 1: r["plan"] for r in read_rows(DATA / "gold/plans.jsonl.gz")})


if __name__ == "__main__":
    main()
