"""Words as they are compared: without case, accents or punctuation, and by their sound."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from jellyfish import metaphone
from rapidfuzz.fuzz import ratio

_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "’": "'"}
)
_WORD = re.compile(r"\d+[:.]\d+|[^\W_][\w\u0300-\u036f]*(?:['’]\w+)*|&")
_ALIKE_SOUNDS = str.maketrans("BVZXJM0EIOU", "PFSSSNTAAAA")
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: n for n, word in enumerate(_UNITS.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(_LETTERS))
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def words(text: str) -> list[Word]:
    return [
        Word("and" if found[0] == "&" else fold(found[0]), *found.span())
        for found in _WORD.finditer(text)
    ]


def plain_words(text: str) -> tuple[str, ...]:
    return tuple(word.text.replace("'", "") for word in words(text))


@lru_cache(maxsize=50_000)
def sound(text: str) -> str:
    """The same for words that a speech recogniser confuses."""
    spelt = re.sub(r"(?<=[bfkst])j", "y", text.replace(" ", ""))  # As in Bjørn.
    key = metaphone(re.sub(r"(?<=o)w(?=e[rl])", "", spelt)).translate(_ALIKE_SOUNDS)
    return re.sub(r"(.)\1+", r"\1", key)


def closeness(heard: str, meant: str) -> float:
    """From 0 to 1, by sound and spelling. The spaces between words count for nothing."""
    heard, meant = heard.replace(" ", ""), meant.replace(" ", "")
    spelling = ratio(heard, meant) / 100
    if not sound(heard) or not sound(meant):
        return spelling
    return 0.6 * ratio(sound(heard), sound(meant)) / 100 + 0.4 * spelling


def read_number(said: tuple[str, ...]) -> int | None:
    """ "21", "twenty one", "one oh four", "two hundred and three"."""
    groups: list[int] = []
    for word in said:
        value = int(word) if word.isdecimal() and len(word) < 10 else NUMBERS.get(word)
        if word == "hundred" and groups:
            groups[-1] *= 100
        elif word in ("oh", "o") and groups:
            groups.append(0)
        elif word == "and" and groups and groups[-1] >= 100 and word != said[-1]:
            continue
        elif value is None:
            return None
        elif groups and value and groups[-1] >= 20 and not groups[-1] % 10 ** len(str(value)):
            groups[-1] += value
        else:
            groups.append(value)
    return int("".join(map(str, groups))) if groups else None
