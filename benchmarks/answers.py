"""How often answers are right, and how commands are told from other requests."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import SHARED, print_table, read_rows, tourgraph

OWN = Path(__file__).with_name("questions")
TOURS = SHARED / "data/questions/tours.jsonl"
OTHERS_SETS = {
    "huric": "HuRIC, commands to a house robot (Tor Vergata and Sapienza, Rome)",
    "clinc_negatives": "CLINC150, requests to other assistants (Larson et al.)",
}


def score(cases: Path, *options: str) -> list[str]:
    """The scorer's figures: replies, share right, denials answered yes, median time."""
    output = subprocess.run(
        [sys.executable, str(SHARED / "tools/score-answers"), str(cases), "--", *options],
        env=os.environ | {"TOURGRAPH": shlex.join([sys.executable, "-m", "agent.cli"])},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    found = re.search(r"([\d.]+%) of (\d+) replies right; (\d+ of \d+) .* median (\d+ ms)", output)
    assert found, output
    print(output, file=sys.stderr)
    return [found[2], found[1], found[3], found[4]]


def sample(every: int, folder: Path) -> Path:
    """Every nth conversation about the first tour, so that a model reads only one prompt."""
    cases = read_rows(TOURS)
    chosen = [case for case in cases if case["tour"] == cases[0]["tour"]][::every]
    lines = (json.dumps(case | {"tour": str(TOURS.parent / case["tour"])}) for case in chosen)
    (file := folder / "sample.jsonl").write_text("\n".join(lines))
    return file


def share_taken_as_commands(name: str, store: Path) -> list[str]:
    rows = read_rows(SHARED / f"data/commands/{name}.jsonl.gz")
    requests = "".join(json.dumps({"text": row["text"]}) + "\n" for row in rows)
    replies = tourgraph("ask", "--store", store, "--llm", "none", "--batch", stdin=requests)
    kinds = [json.loads(line)["kind"] for line in replies.splitlines()]
    return [OTHERS_SETS[name], str(len(kinds)), f"{kinds.count('command') / len(kinds):.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["grounded", "commands", "modes"])
    parser.add_argument("--llm", help="for `modes`; by default the default model")
    parser.add_argument("--every", type=int, default=5, help="for `modes`: the sample's stride")
    options = parser.parse_args()
    columns = ["Replies", "Right", "Denials answered yes", "Median"]
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "grounded":
            sets = (OWN / "held_out.jsonl", TOURS, *sorted(OWN.glob("development*.jsonl")))
            rows = [[f"`{cases.name}`", *score(cases, "--llm", "none")] for cases in sets]
            print_table(["Questions", *columns], rows)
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
