"""A study's data as CSV files that are safe to open in a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from agent.research.study._folder import Study
from agent.research.study._records import STATEMENTS
from agent.research.study._words import NEGATION, UNCERTAINTY, count_words
from graph_store import private_opener

FIRST_COLUMNS = ("participant", "made_up", "position", "condition", "state", "aloud")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def export_study(study: Study) -> list[Path]:
    """One file has a row for each dialogue, missing ones too; the other one for each turn."""
    ratings, turns = [], []
    for person in study.participants():
        for position, talk in enumerate(person.dialogues, 1):
            made_up = person.definition.made_up
            first = (person.id, made_up, position, talk.condition, talk.state, talk.is_aloud)
            scores = (talk.ratings.get(name) for name in STATEMENTS)
            ratings.append((*first, *scores, len(talk.turns), talk.error))
            for number, turn in enumerate(talk.turns, 1):
                words = count_words([turn.reply or ""])
                counts = [
                    sum(words[word] for word in kind) if turn.is_answered else None
                    for kind in (NEGATION, UNCERTAINTY)
                ]
                said = (turn.question, turn.reply, turn.seconds)
                turns.append((*first, number, *said, *counts, turn.omitted, turn.error))
    files = [study.result("ratings.csv"), study.result("turns.csv")]
    _write(files[0], (*FIRST_COLUMNS, *STATEMENTS, "turns", "error"), ratings)
    more = ("turn", "question", "reply", "seconds", "negation", "uncertainty", "omitted", "error")
    _write(files[1], (*FIRST_COLUMNS, *more), turns)
    return files


def _write(file: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Without the byte order mark, Excel reads the file in a local code page.
    with open(
        file, "w", encoding="utf-8-sig", errors="replace", newline="", opener=private_opener
    ) as opened:
        writer = csv.writer(opened, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([header, *([_cell(value) for value in row] for row in rows)])


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return value
    text = _CONTROL.sub(" ", value.replace("\r\n", "\n").replace("\r", "\n"))
    # Where the list separator is a semicolon, a spreadsheet begins a cell after one, quoted or not.
    return "".join(_inert(part) for part in re.split(r"(?<=[;\t\n])", text))


def _inert(text: str) -> str:
    start = unicodedata.normalize("NFKC", text).lstrip().lstrip('"')
    return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text
