"""The likely properties of a thing of which only the name is known."""

import tomllib
from functools import cache
from importlib.resources import files

from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.meanings import Meanings

_NEAR_ENOUGH = 0.5
_LISTED = ("SURFACES", "CONTAINERS", "RECIPIENT", "CAN_OPEN", "HAS_SWITCH")


def likely_properties(name: str, meanings: Meanings) -> frozenset[str]:
    """A name that is like nothing known is taken for something to carry."""
    table, classes = _table(), _classes(_known_name(name, meanings))
    found = {key for key in _LISTED if _rank(classes, table[key]) < len(classes)}
    if _rank(classes, table["no_switch"]) <= _rank(classes, table["HAS_SWITCH"]):
        found.discard("HAS_SWITCH")
    if _rank(classes, table["portable"]) <= _rank(classes, table["fixed"]):
        found.add("GRABBABLE")
    return frozenset(found)


def _known_name(name: str, meanings: Meanings) -> str:
    said, names = thing_key(name).split(), lexicon().names
    for ending in (" ".join(said[start:]) for start in range(len(said))):
        if ending in names or any(ending in listed for listed in _table().values()):
            return names.get(ending, ending)
    score, nearest = meanings.nearest(name)[0][0]
    return names[nearest] if score >= _NEAR_ENOUGH else name


def _classes(name: str) -> list[frozenset[str]]:
    """Itself, the things that it is a sort of, and its wider kinds."""
    known = lexicon()
    kinds = known.kinds.get(name, frozenset())
    sorts = {kind for kind in kinds if kind in known.uses} | {name.rpartition(" ")[2]}
    wider = kinds.union(*(known.kinds.get(kind, ()) for kind in kinds))
    return [frozenset([name]), frozenset(sorts), wider]


def _rank(classes: list[frozenset[str]], listed: frozenset[str]) -> int:
    return next((n for n, names in enumerate(classes) if names & listed), len(classes))


@cache
def _table() -> dict[str, frozenset[str]]:
    source = tomllib.loads(files(__package__).joinpath("properties.toml").read_text("utf-8"))
    names = lexicon().names
    return {
        key: frozenset(names.get(each, each) for each in map(thing_key, text.split(",")))
        for key, text in source.items()
    }
