"""What a sentence claims: its places, things, figures and qualifications."""

import re
from dataclasses import dataclass
from functools import lru_cache

from graph_store import Memory, Place
from modules.services.names import linker_of
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.words import NUMBERS, words

_NEGATION = re.compile(r"no|not|never|none|nothing|nobody|neither|nor|without|cannot|\w+n't")
_DOUBT = frozenset({"may", "maybe", "might", "perhaps", "possibly", "unsure", "uncertain"})
_RELATIONS = frozenset(
    {"before", "after", "first", "last", "next", "then", "most", "least", "fewest", "more", "less"}
    | {"longest", "shortest", "longer", "shorter", "farthest", "between", "only", "every", "both"}
    | {"left", "right", "near", "beside", "largest", "biggest", "smallest", "upstairs"}
)
_COUNTS = NUMBERS | {"once": 1, "twice": 2, "dozen": 12, "hundred": 100, "thousand": 1000}
_UNITS = frozenset({"second", "minute", "hour", "meter", "metre", "degree", "percent", "foot"})
_NOT_SCENERY = frozenset({"robot", "pepper"})


@dataclass(frozen=True)
class Claim:
    kind: str
    """place, unknown place, thing, figure, relation, negation, doubt, source or word."""
    value: str | Place


@lru_cache(maxsize=2)
def _labels(memory: Memory) -> frozenset[str]:
    return frozenset(thing_key(label) for tour in memory.tours for label in tour.labels)


def main_name(label: str) -> str:
    return lexicon().names.get(thing_key(label), thing_key(label))


def claims_in(sentence: str, memory: Memory) -> list[Claim]:
    """Every word of the sentence, in order, as what it stands for."""
    linker, labels = linker_of(memory), _labels(memory)
    said = [word.text for word in words(sentence)]
    places = {span.start: span for span in linker.find(said)}
    found, index = [], 0
    while index < len(said):
        if span := places.get(index):
            found.append(Claim("place", memory.places[span.places[0]]))
            index = span.end
            continue
        length, claim = _phrase_at(said, index, labels) or (1, _word(said, index))
        found.append(claim)
        index += length
    return found


def _phrase_at(said: list[str], index: int, labels: frozenset[str]) -> tuple[int, Claim] | None:
    for length in (4, 3, 2, 1):
        phrase = said[index : index + length]
        key = thing_key(" ".join(phrase))
        if len(phrase) < length or len(key.split()) < length or key in _NOT_SCENERY:
            continue
        is_verb = phrase == ["saw"] and said[index - 1 : index] not in (["a"], ["the"])
        if (key in labels or key in lexicon().names) and not is_verb:
            return length, Claim("thing", main_name(key))
        if tuple(phrase) in lexicon().same_places or tuple(key.split()) in lexicon().same_places:
            return length, Claim("unknown place", key)
    return None


def _word(said: list[str], index: int) -> Claim:
    word = said[index]
    unit = thing_key("".join(said[index + 1 : index + 2])).replace("metre", "meter")
    if word[0].isdigit() or (word in _COUNTS and (word != "one" or unit in _UNITS)):
        figure = str(_COUNTS.get(word, word)).lstrip("0")
        return Claim("figure", f"{figure} {unit}" if unit in _UNITS else figure)
    if _NEGATION.fullmatch(word):
        return Claim("negation", "not")
    if word in _DOUBT:
        return Claim("doubt", "maybe")
    if word in ("told", "renamed", "notes"):
        return Claim("source", word)
    return Claim("relation" if word in _RELATIONS else "word", word)
