"""Finding names in what a node says."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from graph_store import Node
from graph_store.records import IntentRecord, LocationRecord, StoredSpan
from modules.services.names.lexicon import is_place_word, lexicon, thing_key
from modules.services.names.words import NUMBERS, fold

_SPACED = r"[^\W_\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u2e80-\U0003ffff]"
"""A digit, or a letter of a script that puts spaces between words."""
_PART = re.compile(r"\d+|[^\d\s.,;:!?\"_-]+")
_LAST_WORD, _NEXT_WORD = re.compile(r"(\w+) \Z"), re.compile(r" ([\w-]+)")
_NUMBER_WORDS = {str(number): word for word, number in NUMBERS.items()}
_FUNCTION_WORDS = frozenset(
    {"a", "an", "the", "this", "that", "i", "me", "my", "we", "us", "our", "you", "it", "its", "he"}
    | {"she", "they", "who", "what", "where", "when", "how", "here", "there", "all", "no", "not"}
    | {"is", "are", "was", "were", "be", "am", "has", "have", "had", "do", "does", "did", "can"}
    | {"will", "and", "or", "but", "if", "so", "then", "than", "as", "in", "into", "inside", "on"}
    | {"at", "to", "of", "for", "from", "by", "with", "near", "next", "after", "before", "behind"}
    | {"up", "down", "out", "past", "through", "between", "opposite", "outside"}
)


def all_names(location: Node) -> list[str]:
    return [location.content, *LocationRecord.of(location).former_names]


def linked_names(intent: Node) -> Iterator[StoredSpan]:
    """Each span that is a place's whole name."""

    def spans(parts: Sequence[Any]) -> Iterator[Any]:
        for part in parts:
            if isinstance(part, Mapping):
                yield part
            elif not isinstance(part, str):
                yield from spans(part)

    record = IntentRecord.of(intent)
    return (span for span in spans([record.frames, record.mentions]) if span["is_exact"])


def name_key(name: str) -> str:
    """The same for "the Lab No. Two" and "lab2"."""
    return " ".join(_parts(name))


def is_ordinary(key: str) -> bool:
    """Whether this name is also a letter, a number or a word that any sentence may hold."""
    return key in _FUNCTION_WORDS or key.isdecimal() or (len(key) == 1 and key.isascii())


class Names:
    def __init__(self, names: Iterable[str], others: Iterable[str] = ()) -> None:
        """A name does not count as a part of one of the `others`: "lab" in "lab 2"."""
        own = {parts for name in names if (parts := _parts(name))}
        self.keys = {" ".join(parts) for parts in own}
        longer = {
            parts for parts in map(_parts, others) if any(k in " ".join(parts) for k in self.keys)
        }
        choices = sorted(own | longer, key=lambda parts: -len(" ".join(parts)))
        self._key_of_group = [" ".join(parts) for parts in choices]
        pattern = "|".join(map(_pattern, choices))
        self._pattern = re.compile(rf"(?<!{_SPACED})(?:{pattern})(?!{_SPACED})", re.IGNORECASE)

    def found_in(self, text: str) -> set[str]:
        """The keys of the names that this prose holds."""
        if not self.keys:
            return set()
        matches = self._pattern.finditer(_plain(text))
        found = ((self._key_of_group[(match.lastindex or 1) - 1], match) for match in matches)
        return {key for key, match in found if key in self.keys and _is_a_name(key, match)}


def _plain(text: str) -> str:
    """Without accents and apostrophes. Capitals stay, since they tell room A from the article."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKC", text)
        text = "".join(fold(each).upper() if each.isupper() else fold(each) for each in letters)
    return " ".join(text.replace("'", "").split())


def _parts(name: str) -> tuple[str, ...]:
    parts = [str(NUMBERS.get(part, part)) for part in _PART.findall(_plain(name).lower())]
    if len(parts) > 2 and parts[-1].isdecimal() and parts[-2] in ("no", "number"):
        del parts[-2]
    return tuple(parts[1:] if len(parts) > 1 and parts[0] == "the" else parts)


def _pattern(parts: tuple[str, ...]) -> str:
    pattern = ""
    for before, part in pairwise(("", *parts)):
        if before and part.isdecimal():
            pattern += "[ .,:_-]" if before.isdecimal() else r"(?:[ ._-]| no\.? | number )?"
        elif before:
            pattern += r"[ .,;:!?\"_-]" + ("*" if before.isdecimal() else "+")
        pattern += f"(?:{part}|{_NUMBER_WORDS[part]})" if part in _NUMBER_WORDS else re.escape(part)
    return f"({pattern})" if is_ordinary(" ".join(parts)) else f"({pattern})(?:e?s)?"


def _is_a_name(key: str, match: re.Match[str]) -> bool:
    """Whether these words stand for the name here, going by the word on either side."""
    start, end = match.span()
    said, head, tail = match[0], match.string[max(start - 40, 0) : start], match.string[end:]
    before = found[1].lower() if (found := _LAST_WORD.search(head)) else ""
    after = found[1].lower() if (found := _NEXT_WORD.match(tail)) else ""
    if not is_ordinary(key):
        return not after or thing_key(f"{said} {after}") not in lexicon().names  # "Office chair"
    if re.match(r"[-.,:/]\w", tail) or re.search(r"\w[-.,:/]\Z", head):
        return False  # "A-level", "1.5", "1:30"
    ends_phrase = not after or after in _FUNCTION_WORDS
    if key in _FUNCTION_WORDS and key != "a":  # "The key is in IT", but not "the IT help desk".
        is_marked = said.isupper() and said != "I"
        is_whole = ends_phrase or not before or after == "room"
        return is_whole and (is_marked or before == "the" or (before == "room" and not after))
    if before in ("room", "called"):
        return ends_phrase or said != "a"
    is_after_a_place = bool(before) and is_place_word(before)
    if said.isupper() or len(key) > 2:  # "Go to A", but not "A spare key" or "vitamin A".
        opens_phrase = not before or before in _FUNCTION_WORDS
        return (is_after_a_place or opens_phrase) and (ends_phrase or "b" <= key <= "z")
    return ends_phrase and (is_after_a_place or before in ("in", "into", "inside"))
