"""How names in PDDL meet words in titles and steps."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from modules.howto.titles import key_words
from verbalizer.english import singular

_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
SERVING = re.compile(r"\ba (?:cup|mug|glass) of\b", re.IGNORECASE)
_LONGEST_NAME = 5
# Listed, because an embedding puts opposites as close together as synonyms.
_SYNONYMS = (
    "make build create construct prepare craft brew made built",
    "get fetch collect gather obtain find found got grab",
    "put place",
    "light ignite lit kindle",
    "clean wash",
    "fix repair mend",
    "replace change swap",
    "fill refill full",
    "turn switch",
    "not never dont",
)
_CANONICAL = {key_words(w)[0]: key_words(g)[0] for g in _SYNONYMS for w in g.split()}
_PRAISE = "good nice decent proper sturdy solid simple basic easy quick quickly perfect great"
MAKE, GET = key_words("make get")
_EMPTY = frozenset(key_words(f"do is are has have {_PRAISE}"))
NEGATIONS = frozenset({"not", "no", "without", "except"})


class Mention(NamedTuple):
    name: str
    start: int
    end: int


def pieces(text: str) -> list[str]:
    return _PIECE.findall(text)


@lru_cache(maxsize=20_000)
def terms(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning, with one stem for each set of synonyms."""
    text = SERVING.sub("", re.sub(r"n['’]t\b", " not", text))
    stems = key_words(" ".join(pieces(text)))
    return tuple(_CANONICAL.get(stem, stem) for stem in stems if stem not in _EMPTY)


def spoken(name: str, spellings: Mapping[str, str]) -> str:
    return " ".join(pieces(spellings.get(name, name))).lower()


def unnumbered(name: str) -> str:
    return re.sub(r"[-_]?\d+$", "", name)


class Finder:
    """Finds `alarmclock1` in "AlarmClock1" and "alarm clock 1", and in "the alarm clock"."""

    def __init__(self, names: Iterable[str]) -> None:
        ordered = sorted(names, key=lambda name: (len(name), name), reverse=True)
        self._names = {_squashed(unnumbered(name)): name for name in ordered}
        self._names |= {_squashed(name): name for name in ordered}

    def mentions(self, text: str) -> list[Mention]:
        """A number that is not known gives a name that is not known: book 7 is not book 1."""
        words = list(_PIECE.finditer(text))
        found, index = [], 0
        while index < len(words):
            for last in reversed(range(index, min(index + _LONGEST_NAME, len(words)))):
                start, end = words[index].start(), words[last].end()
                if name := self._named(text[start:end]):
                    found.append(Mention(name, start, end))
                    index = last
                    break
            index += 1
        return found

    def _named(self, phrase: str) -> str | None:
        if not re.fullmatch(r"[\w -]+", phrase):
            return None
        key = _squashed(phrase)
        if key in self._names:
            return self._names[key]
        kind = unnumbered(key)
        is_label = re.fullmatch(r"(?:[A-Z][a-z]*)+\d+|[a-z]+\d+", phrase)
        return key if kind and kind != key and (kind in self._names or is_label) else None


@lru_cache(maxsize=20_000)
def _squashed(text: str) -> str:
    return singular(re.sub(r"[\W_]", "", text.lower()))
