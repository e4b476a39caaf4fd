"""Linking what was said to the places in the graph."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from graph_store import Memory, Place
from modules.services.names.lexicon import is_place_word, lexicon, thing_key
from modules.services.names.words import closeness, plain_words, read_number, sound, words
from verbalizer.english import singular

Key = tuple[str, ...]

_LONGEST_NAME = 8
_SPELT_OUT = {"dr": "doctor", "prof": "professor", "mr": "mister", "st": "saint", "nr": "number"}
_TITLES = frozenset({"doctor", "professor", "mister", "mrs", "ms", "miss", "nurse", "sister"})
_HEARD_FOR_CODE = {
    "won": "1", "wan": "1", "to": "2", "too": "2", "tu": "2", "tree": "3", "free": "3", "for": "4",
    "fore": "4", "fife": "5", "hive": "5", "sex": "6", "sicks": "6", "ate": "8", "nein": "9",
    "ay": "a", "eh": "a", "hey": "a", "be": "b", "bee": "b", "see": "c", "sea": "c", "dee": "d",
}  # fmt: skip
_ANY_PLACE = frozenset({"room", "area", "place", "space", "zone", "section", "corner", "spot"})
_HARMLESS = frozenset(
    {"little", "small", "tiny", "big", "large", "huge", "long", "main", "nice", "lovely", "whole"}
    | {"entire", "same", "shared", "uh", "um", "er"}
)
_ARTICLES = frozenset({"the", "a", "an", "our", "your", "my", "that", "this", "any", "some"})
_GRAMMAR = _ARTICLES | frozenset(
    {"i", "we", "you", "it", "is", "was", "were", "are", "did", "do", "in", "on", "at", "to", "of"}
    | {"and", "or", "there", "here", "what", "where", "when", "which", "how", "see", "saw", "go"}
    | {"first", "last", "next", "most", "least", "time", "tour", "after", "before", "have", "had"}
)
_OPPOSITES = frozenset(
    {"north", "south", "east", "west", "upper", "lower", "inner", "outer", "mens", "womens"}
    | {"male", "female", "upstairs", "downstairs"}
)
_SOUNDS_THE_SAME, _CLOSE_ENOUGH = 0.8, 0.76


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    places: tuple[str, ...]


def name_key(said: Iterable[str]) -> Key:
    """ "the Lab No. Two" and "lab2" are both ("lab", "2")."""
    parts = [_SPELT_OUT.get(part, part) for word in said for part in re.findall(r"\d+|\D+", word)]
    while len(parts) > 1 and parts[0] in _ARTICLES:
        del parts[0]
    key: list[str] = []
    while parts:
        length = next((n for n in (4, 3, 2, 1) if read_number(tuple(parts[:n])) is not None), 0)
        if length and key[-1:] in (["number"], ["no"]):
            key.pop()
        key.append(str(read_number(tuple(parts[:length]))) if length else parts[0])
        del parts[: length or 1]
    return tuple(key)


def _is_code(word: str) -> bool:
    return word.isdecimal() or len(word) == 1


class PlaceLinker:
    """Numbers and letters must be the same; the rest may be misheard, shortened or a synonym."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._keys: list[tuple[Key, str]] = []
        self._exact: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._by_sound: defaultdict[str, list[tuple[Key, str]]] = defaultdict(list)
        self._owners: defaultdict[Key, dict[str, None]] = defaultdict(dict)
        places = list(dict.fromkeys(places))
        for place in places:
            self._add(place.name, place.id)
        current = set(self._exact)
        for place in places:
            for name in place.former_names:
                if "".join(name_key(plain_words(name))) not in current:
                    self._add(name, place.id)

    def _add(self, name: str, id: str) -> None:
        if not (key := name_key(plain_words(name))):
            return
        self._keys.append((key, id))
        self._exact["".join(key)][id] = None
        self._by_sound[sound("".join(key))].append((key, id))
        said = [word.text for word in words(name)]
        for index, word in enumerate(said[:-1]):
            owner = word.removesuffix("'s").replace("'", "")
            if word.endswith("'s") and thing_key(owner) not in lexicon().names:
                self._owners[name_key([*plain_words(name)[:index], owner])][id] = None
                self._owners[(owner,)][id] = None

    def find(self, said: Sequence[str]) -> list[Span]:
        """The sure mentions among these words, longest first where they overlap."""
        plain = [word.replace("'", "") for word in said]
        spans, start = [], 0
        while start < len(plain):
            ends = range(min(len(plain), start + _LONGEST_NAME), start, -1)
            found = (span for end in ends if (span := self._sure(plain, start, end)))
            span = None if plain[start] in _ARTICLES else next(found, None)
            if span and not _is_part_of_thing(plain, span):
                spans.append(span)
            start = span.end if span else start + 1
        return spans

    def _sure(self, plain: list[str], start: int, end: int) -> Span | None:
        key = name_key(plain[start:end])
        ids = self._exact.get("".join(key)) or self._owners.get(key)
        is_figure = "".join(plain[end : end + 1]).startswith(("met", "sec", "min", "degree"))
        if not ids and len(key) == 1 and len(key[0]) > 2 and not is_figure:
            ids = dict.fromkeys(self.with_code(key[0]))  # "102" for room 102.
        if not ids and len(key) > 1 and key[-1] in _HEARD_FOR_CODE:
            # In "from the lab to the kitchen", "to" is no number.
            following = name_key(plain[end : end + 1])
            leads_on = following and (
                following[0] in _ARTICLES or any(k[:1] == following for k, _ in self._keys)
            )
            if not (leads_on and key[-1] in ("to", "for")):
                ids = self._exact.get("".join((*key[:-1], _HEARD_FOR_CODE[key[-1]])))
        if not ids and _GRAMMAR.isdisjoint(plain[start:end]) and not _means_something(key):
            alike = self._by_sound.get(sound("".join(key)), ())
            ids = {id: None for name, id in alike if _likeness(key, name) >= _SOUNDS_THE_SAME}
            ids = ids if len(sound("".join(key))) > 2 else None
        return Span(start, end, tuple(ids)) if ids else None

    def with_code(self, word: str) -> tuple[str, ...]:
        """The place whose name ends in this number, if there is just one."""
        code = name_key([word])
        ids = {id for name, id in self._keys if name[-1:] == code and name[-1].isdecimal()}
        return tuple(ids) if len(ids) == 1 else ()

    def link(self, text: str) -> tuple[str, ...]:
        """The places that a phrase, known to mean a place, may mean. Several if it is ambiguous."""
        key = name_key(plain_words(text))
        core = tuple(word for word in key if word not in _HARMLESS) or key
        coded = (*key[:-1], _HEARD_FOR_CODE.get(key[-1], key[-1])) if len(key) > 1 else key
        one = name_key(singular(" ".join(core)).split())
        spellings = list(dict.fromkeys([key, coded, core, one]))
        synonyms = [other for spelling in spellings for other in _synonyms(spelling)]
        for attempt, keys in (
            (self._same, spellings),
            (self._containing, spellings),
            (self._same, synonyms),
            (self._containing, synonyms),
            (self._misheard, spellings),
        ):
            if ids := tuple(dict.fromkeys(id for key in keys if key for id in attempt(key))):
                return ids
        return ()

    def _same(self, key: Key) -> Iterable[str]:
        return self._exact.get("".join(key)) or self._owners.get(key, ())

    def _containing(self, key: Key) -> Iterable[str]:
        """ "the hallway" for the main hallway, "Lisa's room" for Lisa's office."""
        wanted = set(key) - _ANY_PLACE - _TITLES
        if all(map(_is_code, wanted)):
            wanted = set(key) if wanted else set()
        found = [(name, id) for name, id in self._keys if wanted and wanted <= set(name)]
        return [id for name, id in found if set(key) <= set(name)] or [id for _, id in found]

    def _misheard(self, key: Key) -> Iterable[str]:
        if _means_something(key):
            return ()
        scores = [
            (max(_likeness(key, part) + _homophone(key, part) for part in _shortenings(name)), id)
            for name, id in self._keys
        ]
        best = max((score for score, _ in scores), default=0)
        return [id for score, id in scores if score >= max(_CLOSE_ENOUGH, best - 0.03)]


@lru_cache(maxsize=2)
def linker_of(memory: Memory) -> PlaceLinker:
    return PlaceLinker(memory.places.values())


def _homophone(heard: Key, name: Key) -> float:
    """A little credit for short words such as "jim", whose spelling cannot come close."""
    is_alike = (
        len(heard) == len(name) == 1 and len(name[0]) <= 4 and sound(heard[0]) == sound(name[0])
    )
    return 0.04 if is_alike else 0.0


def _shortenings(name: Key) -> Iterator[Key]:
    yield name
    for start in range(1, len(name)):
        if not all(word in _ANY_PLACE or _is_code(word) for word in name[start:]):
            yield name[start:]


def _likeness(heard: Key, name: Key) -> float:
    """Shared words are left out, or any two offices would be alike."""
    codes = [word for word in name if _is_code(word)]
    if codes:
        heard = (*heard[:-1], _HEARD_FOR_CODE.get(heard[-1], heard[-1]))
    if [word for word in heard if word.isdecimal() or (codes and _is_code(word))] != codes:
        return 0.0
    one, other = ("".join(w for w in a if w not in b) for a, b in ((heard, name), (name, heard)))
    if not one or not other:
        return float(one == other)
    whole_heard, whole_name = "".join(heard), "".join(name)
    for word in _ANY_PLACE:
        if whole_heard.endswith(word) and whole_name.endswith(word) and word not in (*heard, *name):
            one, other = one.removesuffix(word), other.removesuffix(word)
    if {one, other} <= _OPPOSITES:
        return 0.0
    # A telling word in common, as in "student launch", makes a worse likeness enough.
    shared = set(heard) & set(name) - _ANY_PLACE - _TITLES
    is_telling = any(not _is_code(word) and not is_place_word(word) for word in shared)
    is_other_place = is_place_word(one) and is_place_word(other)
    return closeness(one, other) + (0.14 if is_telling and not is_other_place else 0)


def _means_something(key: Key) -> bool:
    """A bedroom is not a misheard boardroom, nor a printer a print room."""
    return is_place_word(" ".join(key)) or thing_key(" ".join(key)) in lexicon().names


def _synonyms(key: Key) -> Iterator[Key]:
    for start in range(len(key)):
        for end in range(len(key), start, -1):
            for other in lexicon().same_places.get(key[start:end], ()):
                yield (*key[:start], *other, *key[end:])


def _is_part_of_thing(plain: list[str], span: Span) -> bool:
    """ "toilet paper", "office chair"."""
    longer = (plain[span.start : span.end + n] for n in (1, 2) if span.end + n <= len(plain))
    return any(thing_key(" ".join(phrase)) in lexicon().names for phrase in longer)
