"""How often answers are right, and how commands are told from other requests."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.common import SHARED, print_table, read_rows, tourgraph

OWN = Path(__file__).with_name("questions")
TOURS = SHARED / "data/questions/tours.jsonl"
COMPOSED = SHARED / "data/questions/composed.jsonl"
SCOUT = SHARED / "data/commands/scout.jsonl.gz"
OTHERS_SETS = {
    "huric": "HuRIC, commands to a house robot (Tor Vergata and Sapienza, Rome)",
    "clinc_negatives": "CLINC150, requests to other assistants (Larson et al.)",
}


def run_scorer(tool: str, cases: Path, *options: str) -> str:
    output = subprocess.run(
        [sys.executable, str(SHARED / "tools" / tool), str(cases), "--", *options],
        env=os.environ | {"TOURGRAPH": shlex.join([sys.executable, "-m", "agent.cli"])},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    print(output, file=sys.stderr)
    return output


def score(cases: Path, *options: str) -> list[str]:
    """The scorer's figures: replies, shares right and wrong, and median time."""
    output = run_scorer("score-answers", cases, *options)
    found = re.search(r"([\d.]+%) of (\d+) replies right;.* median (\d+ ms); ([\d.]+%)", output)
    assert found, output
    return [found[2], found[1], found[4], found[3]]


def is_held_out(text: str) -> bool:
    """The misses on the other half of a public set were read while the wording was written."""
    return hashlib.sha256(text.encode()).digest()[0] % 2 == 1


def moves(folder: Path) -> list[str]:
    rows = [row for row in read_rows(SCOUT) if is_held_out(row["text"])]
    (file := folder / "scout.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = run_scorer("score-moves", file)
    found = re.search(
        r"([\d.]+%) of (\d+) moves .*\), (\d+) read .* (\d+ of \d+) questions", output
    )
    assert found, output
    return [found[2], found[1], f"{int(found[3]) / int(found[2]):.1%}", found[4]]


def print_open_questions(store: Path) -> None:
    """No script can tell whether a reply answers another question, so they are for reading."""
    everything = json.loads((SHARED / "data/questions/open_eqa.json").read_text(encoding="utf-8"))
    questions = [row["question"] for row in everything[::8][:200]]
    tourgraph("import", SHARED / "data/tours/lounge", "--store", store)
    for question, reply in zip(questions, ask(questions, store), strict=True):
        print(question, "->", reply["text"])


def ask(texts: list[str], store: Path) -> list[dict[str, Any]]:
    requests = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    replies = tourgraph("ask", "--store", store, "--llm", "none", "--batch", stdin=requests)
    return [json.loads(line) for line in replies.splitlines()]


def sample(every: int, folder: Path) -> Path:
    """Every nth conversation about the first tour, so that a model reads only one prompt."""
    cases = read_rows(TOURS)
    chosen = [case for case in cases if case["tour"] == cases[0]["tour"]][::every]
    lines = (json.dumps(case | {"tour": str(TOURS.parent / case["tour"])}) for case in chosen)
    (file := folder / "sample.jsonl").write_text("\n".join(lines))
    return file


def share_taken_as_commands(name: str, store: Path) -> list[str]:
    rows = read_rows(SHARED / f"data/commands/{name}.jsonl.gz")
    kinds = [reply["kind"] for reply in ask([row["text"] for row in rows], store)]
    return [OTHERS_SETS[name], str(len(kinds)), f"{kinds.count('command') / len(kinds):.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["grounded", "commands", "moves", "open", "modes"])
    parser.add_argument("--llm", help="for `modes`; by default the default model")
    parser.add_argument("--every", type=int, default=5, help="for `modes`: the sample's stride")
    options = parser.parse_args()
    columns = ["Replies", "Right", "Wrong", "Median"]
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "grounded":
            sets = (
                *sorted(OWN.glob("*held_out.jsonl")),
                COMPOSED,
                TOURS,
                *sorted(OWN.glob("*development*.jsonl")),
            )
            rows = [[f"`{cases.name}`", *score(cases, "--llm", "none")] for cases in sets]
            print_table(["Questions", *columns], rows)
        elif options.part == "moves":
            titles = ["Orders", "Exact", "Read as another move", "Questions obeyed"]
            print_table(titles, [moves(Path(scratch))])
        elif options.part == "open":
            print_open_questions(Path(scratch, "store"))
        elif options.part == "commands":
            store = Path(scratch, "store")
            tourgraph("import", SHARED / "data/tours/freiburg", "--store", store)
            rows = [share_taken_as_commands(name, store) for name in OTHERS_SETS]
            print_table(["Set", "Sentences", "Taken as commands"], rows)
        else:
            cases = sample(options.every, Path(scratch))
            llm = ("--llm", options.llm) if options.llm else ()
            rows = [
                [m, *score(cases, "--mode", m, *llm)] for m in ("grounded", "verbal", "triples")
            ]
            medians = [float(row[-1].split()[0]) for row in rows]
            rows = [[*row, f"{ms / medians[0]:.0f}"] for row, ms in zip(rows, medians, strict=True)]
            print_table(["Mode", *columns, "Against grounded"], rows)


if __name__ == "__main__":
    main()
