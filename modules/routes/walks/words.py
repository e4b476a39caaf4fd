"""Directions as tokens, with the map's names masked so that any names work."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from modules.services.names.lexicon import is_place_word, lexicon, thing_key
from modules.services.names.words import NUMBERS, closeness, fold, read_number
from modules.services.wayfinding.behaviours import ROOM_KINDS, BehaviourMap
from verbalizer.english import ordinal, plural

ROOM, KIND, MARK, ABSENT = "<room>", "<kind>", "<mark>", "<absent>"
"""A room's name, a word that fits some rooms, a landmark, and a room that is not on the map."""
UNKNOWN, END, NUMBER, ORDINAL = "<unknown>", "<end>", "<number>", "<ordinal>"

_WORD = re.compile(
    r"\d+(?:st|nd|rd|th)\b|\d+|[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*(?:['’]s\b)?|[.,;!?&]", re.I
)
_ORDINALS = {ordinal(number): number for number in range(1, 13)}
_MARKS = {";": ".", "!": ".", "?": ".", "&": "and"}
_FILLERS = frozenset({"no", "number", "."})
_CONTRACTED = frozenset({"it", "that", "there", "let", "here", "what", "where"})
_DIRECTION_WORDS = frozenset(
    "room hall hallway corridor passage door doorway corner junction intersection end exit entrance"
    " left right front back side way area space wall open turn stop the a one it out".split()
)
"""These stay as they are, even when a room or a landmark is called so."""

Thing = tuple[str, str]
"""("node", id) or ("mark", a landmark's key)."""


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int
    number: int | None = None
    things: frozenset[Thing] = frozenset()


@lru_cache(maxsize=20_000)
def _folded(word: str) -> str:
    return fold(_MARKS.get(word, word))


def _key(said: Sequence[str]) -> str:
    """The same for "Office-21", "office no. 21" and "office twenty one"."""
    parts: list[str] = []
    numerals: list[str] = []
    for word in (*said, ""):
        if word in NUMBERS or word.isdecimal() or (numerals and word in ("oh", "hundred")):
            numerals.append(word)
            continue
        if numerals:
            number = read_number(tuple(numerals))
            parts.append("".join(numerals) if number is None else str(number))
            numerals = []
        if word not in _FILLERS and (parts or word != "the"):
            parts.append(word.replace("'", ""))
    return "".join(parts)


def _split(name: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(name)]


class Names:
    """Everything on a map that directions can name."""

    def __init__(self, map: BehaviourMap) -> None:
        self._meanings: dict[str, tuple[str, set[Thing]]] = {}
        self._words: set[str] = set()
        self._phrases: set[tuple[str, ...]] = set()
        named = [(n, _split(map.name_of(n) or "")) for n in sorted(map.rooms | map.names.keys())]
        marks = {
            mark
            for seen in (*map.landmarks.values(), *map.edge_landmarks.values())
            for mark in seen
        }
        # What is added first wins a phrase that has two meanings.
        for node, said in named:
            self._add(said, ROOM, ("node", node))
            if len(said) == 2 and said[0] in ROOM_KINDS and said[1].isdecimal():
                self._add([ROOM_KINDS[said[0]], said[1]], ROOM, ("node", node))
        for mark in sorted(marks):
            for name in (mark, thing_key(mark), plural(thing_key(mark))):
                self._add(_split(name), MARK, ("mark", thing_key(mark)))
        for node, said in named:
            for part in _parts(said):
                self._add(part, KIND, ("node", node))
        for mark in sorted(marks):
            key = thing_key(mark)
            for name in (*lexicon().synonyms.get(lexicon().names.get(key, key), ()), key):
                self._add(_split(name), MARK, ("mark", key))
            self._add(_split(key)[-1:], MARK, ("mark", key))
        self._longest = 4 + max(
            (len(said) for said in self._phrases), default=0
        )  # Numbers may be spelt out.
        self._beginnings = {key[:n] for key in self._meanings for n in range(1, len(key) + 1)}

    def _add(self, said: Sequence[str], mask: str, thing: Thing) -> None:
        if key := _key(said):
            self._phrases.add(tuple(said))
            self._words.update(word for word in said if len(word) > 3)
            chosen, things = self._meanings.setdefault(key, (mask, set()))
            if chosen == mask:
                things.add(thing)

    def tokens(self, text: str, vocabulary: Collection[str] | None = None) -> list[Token]:
        """With a vocabulary, a word outside it is read as a name or a word that it is like."""
        found = list(_WORD.finditer(text))
        said = [_folded(word[0]) for word in found]
        if vocabulary is not None:
            said = [self._corrected(word, vocabulary) for word in said]
        tokens, first = [], 0
        while first < len(said):
            length, mask, things = self._name_at(said, first)
            span = found[first].start(), found[first + length - 1].end()
            word, number = (mask, None) if mask else _plain(said[first])
            tokens.append(Token(word, *span, number, frozenset(things)))
            first += length
        return tokens

    def _corrected(self, word: str, vocabulary: Collection[str]) -> str:
        if len(word) < 4 or word in vocabulary or word in self._words or _plain(word)[1]:
            return word
        if is_place_word(word) or word in lexicon().names:
            return word
        name = max(sorted(self._words), key=lambda name: closeness(word, name), default="")
        if closeness(word, name) >= 0.87:
            return name
        like = extractOne(word, list(vocabulary), scorer=ratio, score_cutoff=82)
        return like[0] if like and "'" not in word else word

    def _name_at(self, said: list[str], first: int) -> tuple[int, str | None, Iterable[Thing]]:
        """How many words the name that begins here has, its mask, and what it names."""
        word = said[first]
        length, mask, things = 1, None, set[Thing]()
        if word not in _FILLERS and word != "the" and self._may_begin(word):
            for end in range(min(first + self._longest, len(said)), first, -1):
                meaning = self._meanings.get(_key(said[first:end]))
                if meaning and self._is_whole(said[first:end], said[end : end + 1]):
                    length, (mask, things) = end - first, meaning
                    break
        if length > 1 and mask == ROOM:
            return length, mask, things
        after = said[first + length : first + length + 1]
        is_sort = mask == KIND or word in ROOM_KINDS.values() or _is_place(word)
        if is_sort and after and after[0].isdecimal() and mask != ROOM:
            return length + 1, ABSENT, ()
        if "'" in word and word[:-2] not in _CONTRACTED and not mask:
            is_owned = after and "'" not in after[0]
            following = self._name_at(said, first + 1) if is_owned else (0, None, ())
            return 1 + (following[0] if following[1] in (KIND, ROOM, ABSENT) else 0), ABSENT, ()
        if length == 1 and word in _DIRECTION_WORDS:
            return 1, None, things
        return length, mask or (ABSENT if is_sort else None), things

    def _may_begin(self, word: str) -> bool:
        return word in NUMBERS or word.replace("'", "") in self._beginnings

    def _is_whole(self, name: list[str], after: list[str]) -> bool:
        """It does not end in a filler or in the middle of "twenty one", or span two sentences."""
        if after and NUMBERS.get(name[-1], 0) >= 20 and 0 < NUMBERS.get(after[0], 0) < 10:
            return False
        has_a_stop = "." in name and name[name.index(".") - 1] != "no"
        return tuple(name) in self._phrases or not (has_a_stop or name[-1] in _FILLERS)


def _parts(said: list[str]) -> list[Sequence[str]]:
    """Shorter and other ways to say a name: "office" and "Lisa" for "Lisa's office"."""
    noun = [word for word in said if not word.isdecimal() and word not in NUMBERS]
    if len(said) == 2 and said[0] in ROOM_KINDS:
        noun = [ROOM_KINDS[said[0]]]
    parts: list[Sequence[str]] = [noun[first:] for first in range(len(noun))]
    same = [name for part in parts for name in lexicon().same_places.get(tuple(part), ())]
    owners = [[form] for word in said if "'" in word for form in (word, word[:-2])]
    return [*parts, *owners, *(name for name in same if not _DIRECTION_WORDS.issuperset(name))]


@lru_cache(maxsize=20_000)
def _is_place(word: str) -> bool:
    return (
        word not in _DIRECTION_WORDS and word[:-1] not in _DIRECTION_WORDS and is_place_word(word)
    )


def _plain(word: str) -> tuple[str, int | None]:
    """Small numbers keep their words, which also mean other things."""
    if word in _ORDINALS or (word[:-2].isdecimal() and word[-2:] in ("st", "nd", "rd", "th")):
        number = _ORDINALS.get(word) or int(word[:-2][:6])
        return (ordinal(number) if 0 < number < 4 else ORDINAL), number
    if word in NUMBERS or word.isdecimal():
        number = NUMBERS[word] if word in NUMBERS else int(word[:6])
        return {1: "one", 2: "two"}.get(number, NUMBER), number
    return word.removesuffix("'s"), None
