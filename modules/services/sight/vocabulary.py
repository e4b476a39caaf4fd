"""The words that compete for a box."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from modules.protocols.vision import Array
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.things import COLOURS

PERSON = "person"


@cache
def common_things() -> tuple[str, ...]:
    lines = files(__package__).joinpath("common_things.txt").read_text(encoding="utf-8")
    return tuple(line for line in lines.splitlines() if not line.startswith("#"))


def main_name(word: str) -> str:
    """The same for "sofas" and "a couch". People are never told apart."""
    key = thing_key(word)
    name = lexicon().names.get(key, key)
    return PERSON if PERSON in lexicon().kinds.get(name, ()) else name


def names_for(word: str) -> list[str]:
    """What to ask the detector. It scores many a person far higher as a man or a woman."""
    name = main_name(word)
    return (
        [PERSON, "man", "woman", "child"] if name == PERSON else list(dict.fromkeys([word, name]))
    )


def split_colour(word: str) -> tuple[str | None, str]:
    """ "red folder" has a colour, but "orange" and "white board" are things of their own."""
    first, _, rest = word.partition(" ")
    colour = "grey" if first == "gray" else first
    is_a_thing = word.replace(" ", "") in lexicon().names or (
        word in lexicon().names and rest not in lexicon().names
    )
    return (colour, rest) if colour in COLOURS and rest and not is_a_thing else (None, word)


@lru_cache(maxsize=4096)
def rivals_of(word: str) -> Array:
    """Which of the common things it must beat on a box."""
    name = main_name(split_colour(word)[1])
    return np.array([not _is_a(other, name) for other in _common_names()])


def rival_table(words: Sequence[str]) -> Array:
    return np.stack([rivals_of(word) for word in words])


@cache
def _common_names() -> tuple[str, ...]:
    return tuple(map(main_name, common_things()))


def _is_a(name: str, kind: str) -> bool:
    """A pool table is a table. But "table" stays its rival, or every table would pass for one."""
    return f" {name}".endswith(f" {kind}") or kind in lexicon().kinds.get(name, ())
