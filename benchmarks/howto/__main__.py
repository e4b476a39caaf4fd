"""Scores `tourgraph howto` and the nearest title with the shared scorer, and checks each plan."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.common import SHARED, print_table, read_rows
from benchmarks.howto import measures
from graph_store import TourgraphError
from modules.howto import formal
from modules.protocols.language import LanguageModel
from modules.services.language_models import open_language_model

DATA = SHARED / "data/howto"
SOURCES = ("alfred_l", "openpi", "proc2pddl", "wikihow", "all tasks")
PAPER = [".541 / .789", ".310 / .247", ".073 / .122", ".277 / .226", ".408 / .528", ".300"]


def scored(command: str, cases: Path, replies: Path) -> tuple[list[str], list[dict]]:
    """The scorer's figures, and the replies that it was given."""
    through = ["sh", "-c", f"{command} | tee {shlex.quote(str(replies))}", "sh"]
    output = subprocess.run(
        [sys.executable, str(SHARED / "tools/score-howto"), str(cases)],
        env=os.environ | {"TOURGRAPH": shlex.join(through)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    found = re.findall(r"^(\w+|all tasks) +\d+ +([\d.]+) +([\d.]+)$", output, re.MULTILINE)
    pairs = {source: f"{bleu} / {rouge}" for source, bleu, rouge in found}
    figures = [*(pairs.get(s, "") for s in SOURCES), re.findall(r"BLEU-1 ([\d.]+),", output)[0]]
    return [re.sub(r"\b0\.", ".", figure) for figure in figures], read_rows(replies)


def has_domain(cases: list[dict]) -> list[bool]:
    """Whether the library has readable PDDL for the task's own domain. The product is not told."""
    readable = {
        row["domain"]
        for row in read_rows(DATA / "library.jsonl.gz")
        if row.get("pddl_domain") and not formal.fault_in(row["pddl_domain"], row["pddl_problem"])
    }
    problems = {
        re.sub(r"^problem[-_]|\.pddl$", "", name)
        for row in read_rows(DATA / "proc2pddl/domains.jsonl.gz")
        for name in row["problems"]
        if row["domain"] in readable
    }
    return [case["source"] in readable or case["title"] in problems for case in cases]


def validates(reply: dict) -> bool:
    """Checked again, from the exported text."""
    if not (pddl := reply.get("pddl")):
        return False
    return formal.validate(formal.read_task(pddl["domain"], pddl["problem"]), pddl["plan"]).is_valid


def print_plans(cases: list[dict], replies: list[dict]) -> None:
    groups: dict[str, list[dict]] = {"The library has its domain": [], "It has not": []}
    for reply, is_covered in zip(replies, has_domain(cases), strict=True):
        groups["The library has its domain" if is_covered else "It has not"].append(reply)
    rows = []
    for name, group in groups.items():
        sources = Counter(reply["source"] for reply in group).most_common()
        valid = [reply for reply in group if validates(reply)]
        checked = sum(reply["is_checked"] for reply in valid)
        assert checked == sum(reply["is_checked"] for reply in group), "a checked plan is invalid"
        rows.append(
            [
                name,
                str(len(group)),
                ", ".join(f"{count} {source}" for source, count in sources),
                f"{checked} ({checked / max(len(group), 1):.0%})",
                str(len(valid) - checked),
                str(max((reply["model_calls"] for reply in group), default=0)),
            ]
        )
    valid_in = ["Valid in a library's domain", "Valid in a learned one"]
    print_table(["Tasks", "Number", "Steps", *valid_in, "Most model calls"], rows)


def print_measures(
    options: argparse.Namespace, cases: list[dict], ours: list[dict], nearest: list[dict]
) -> None:
    references, texts, rivals = ([" ".join(r["steps"]) for r in x] for x in (cases, ours, nearest))
    figures = {}
    for name, measure in (("METEOR", measures.meteor), ("BERTScore", measures.bertscore)):
        if getattr(options, name.lower()):
            figures[f"{name}, tourgraph"] = measure(references, texts)
            figures[f"{name}, nearest title"] = measure(references, rivals)
    if options.judge:
        titles = [case["title"] for case in cases]
        figures["Wins over nearest title"] = measures.wins(options.judge, titles, texts, rivals)
    rows = [[name, *_by_source(cases, values)] for name, values in figures.items()]
    if rows:
        print()
        print_table(["Measure", *SOURCES], rows)


def _by_source(cases: list[dict], values: list[float]) -> list[str]:
    pairs = list(zip(cases, values, strict=True))
    groups = [[x for case, x in pairs if s in (case["source"], "all tasks")] for s in SOURCES]
    return [f"{fmean(group):.3f}" if group else "" for group in groups]


def _judge(spec: str) -> LanguageModel:
    try:
        model = open_language_model(spec)
    except TourgraphError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    if model is None:
        raise argparse.ArgumentTypeError("the judge must be a language model")
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path, default=DATA / "val.jsonl.gz")
    parser.add_argument("--sample", type=int, metavar="N", help="only N of openpi and of wikihow")
    parser.add_argument("--llm", metavar="SPEC", help="default: the local model")
    parser.add_argument("--planner", default="direct", choices=["direct", "digger"])
    parser.add_argument("--replies", type=Path, help="keep the replies here, or reuse those here")
    parser.add_argument("--meteor", action="store_true")
    parser.add_argument("--bertscore", action="store_true")
    parser.add_argument(
        "--judge", type=_judge, metavar="SPEC", help="a language model that compares the texts"
    )
    options = parser.parse_args()
    python = shlex.quote(sys.executable)
    plain = f'{python} -m agent.cli "$@" --planner {options.planner} --conceptnet '
    plain += shlex.quote(str(DATA / "conceptnet/household.tsv.gz"))
    product = f"{plain} --llm {shlex.quote(options.llm)}" if options.llm else plain
    is_kept = options.replies and options.replies.exists()
    with tempfile.TemporaryDirectory() as folder:
        scratch, file = Path(folder, "replies.jsonl"), options.cases
        cases = read_rows(file)
        if options.sample:
            groups = ([c for c in cases if c["source"] == s] for s in ("openpi", "wikihow"))
            cases = [case for group in groups for case in group[: options.sample]]
            (file := Path(folder, "cases.jsonl")).write_text("\n".join(map(json.dumps, cases)))
        if is_kept:
            figures, ours = scored(f"cat {shlex.quote(str(options.replies))}", file, scratch)
        else:
            figures, ours = scored(product, file, options.replies or scratch)
        alone, _ = scored(f"{plain} --llm none", file, scratch)
        baseline, nearest = scored(f'{python} -m {__package__}.nearest_title "$@"', file, scratch)
    rows = [
        ["tourgraph", *figures],
        ["tourgraph without a language model", *alone],
        ["Nearest title", *baseline],
        ["DIGGER, as published for its own split", *PAPER],
    ]
    print_table(["BLEU-1 / ROUGE-L", *SOURCES, "Score"], rows)
    print()
    print_plans(cases, ours)
    print_measures(options, cases, ours, nearest)


if __name__ == "__main__":
    main()
