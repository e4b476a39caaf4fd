"""From the words of a command to its clauses, with names linked to a scene."""

from modules.tasks.search.reading._clauses import read_clauses
from modules.tasks.search.reading._guesses import EncoderGuesser, Guesser
from modules.tasks.search.reading._names import Noun, SceneNames, class_key, is_a
from modules.tasks.search.reading._phrases import chunk
from modules.tasks.search.reading._revising import revise
from modules.tasks.search.reading._spelling import spell
from modules.tasks.search.reading._structure import Clause, Group, Phrase, Place
from modules.tasks.search.reading._tagging import tag
from modules.tasks.search.reading._vocabulary import household, plain_form

__all__ = [
    "Clause",
    "EncoderGuesser",
    "Group",
    "Guesser",
    "Noun",
    "Phrase",
    "Place",
    "SceneNames",
    "class_key",
    "has_condition",
    "household",
    "is_a",
    "plain_form",
    "read_command",
]


def read_command(text: str, names: SceneNames) -> list[Clause]:
    return revise(read_clauses(chunk(tag(spell(text, names), names), names)))


def has_condition(text: str, names: SceneNames) -> bool:
    """Whether a clause says if or when the rest is to be done."""
    return any(
        token.kind in ("if", "after")
        or token.text in ("unless", "until", "till", "while", "otherwise")
        for token in tag(spell(text, names), names)
    )
