"""Legal PDDL names from words, and atoms made of them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from verbalizer.english import past_participle, singular

MOST_ENTITIES = 3
LONGEST_HEAD = 4
"""Words."""
_LONGEST_NAME = 48
_RESERVED = frozenset(
    """and or not imply exists forall when either object number define domain problem increase
    decrease assign""".split()
)


class Atom(NamedTuple):
    """A ground action or a goal."""

    head: str
    entities: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"({' '.join((self.head, *self.entities))})"

    @property
    def verb(self) -> str:
        """The head without the number that `with_one_arity` may have added."""
        return re.sub(r"-\d+$", "", self.head)


def words(text: str) -> list[str]:
    """Also parts `pick_lock`, `PickUp` and `Box1`."""
    plain = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[a-z]+|[0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())


def legal(text: str, fallback: str = "item") -> str:
    name = "-".join(words(text))[:_LONGEST_NAME].strip("-") or fallback
    if name in _RESERVED:
        return f"the-{name}"
    return name if name[0].isalpha() else f"n-{name}"


def entity_name(text: str) -> str:
    return legal(singular(" ".join(words(text))))


def spoken(name: str) -> str:
    return " ".join(words(name)).removeprefix("the ")


def read_atom(text: str) -> Atom:
    """Legal names are kept as they are, so that a plan still fits the domain made for it."""
    head, *entities = [
        part if re.fullmatch(r"[a-z][a-z0-9_-]*", part) and part not in _RESERVED else legal(part)
        for part in re.findall(r"[^\s(),]+", text.lower())
    ] or ["do"]
    return Atom(head, tuple(entities))


def with_one_arity(actions: Iterable[Atom]) -> list[Atom]:
    """PDDL has no overloading: after `(cut stem)`, the next is `(cut-2 stem knife)`."""
    arities: dict[str, int] = {}
    renamed = []
    for head, entities in actions:
        while arities.setdefault(head, len(entities)) != len(entities):
            head = f"{head}-{len(entities)}"
        renamed.append(Atom(head, entities))
    return renamed


def participle(verb: str) -> str:
    """`turn-on` gives `turned-on`."""
    first, *rest = words(verb) or ["do"]
    return "-".join((past_participle(first), *rest))
