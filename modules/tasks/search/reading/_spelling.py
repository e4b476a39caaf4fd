"""A command as plain words and marks, with its typing errors corrected."""

import re
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from modules.services.names.lexicon import lexicon
from modules.services.names.words import closeness, fold
from modules.tasks.search.reading._names import SceneNames
from modules.tasks.search.reading._vocabulary import grammar, household
from verbalizer.english import singular

_LIST_MARK = re.compile(r"(?m)^\s*(?:[-*•]+|(?:step )?\d+[.):](?=\s|[a-z]))|\b\d\)(?<!\(\d\))")
_INLINE_MARK = re.compile(r"(?<!\S)(?:step )?\d[.:](?= *[a-z])")
_PIECE = re.compile(r"\d+|[^\W\d_]+(?:'[^\W\d_]+)?|[.,;:!?/]")
_SIGNS = {"&": " and ", "+": " and ", "->": " to ", "e.g.": " eg ", "i.e.": " ie ", "t.v.": "tv"}
_SHORTENED = re.compile(r"(it|that|there|what|where|let)'s")
_SOUNDS_ALIKE, _SOUNDS_THE_SAME = 0.75, 0.86


@cache
def _command_words() -> frozenset[str]:
    return frozenset(word for entry in (*grammar().words, *grammar().verbs) for word in entry)


@cache
def _thing_words() -> frozenset[str]:
    places = (word for place in lexicon().same_places for word in place)
    return frozenset({*places, *(word for name in lexicon().names for word in name.split())})


@cache
def _common_words() -> list[str]:
    """What a slip may be corrected to, besides a name. Rare verbs would attract too many."""
    verbs = (
        entry[0]
        for entry, (sense, form) in grammar().verbs.items()
        if form == "base" and sense not in ("impossible", "chat")
    )
    others = (entry[0] for entry in grammar().words if len(entry) == 1)
    return list(dict.fromkeys(["the", "and", "put", "them", "please", *others, *verbs, "three"]))


def spell(text: str, names: SceneNames) -> list[str]:
    text = fold(text)
    for sign, word in _SIGNS.items():
        text = text.replace(sign, word)
    text = re.sub(r"(?<=[a-z] )\(x?(\d+)x?\)", r"\1", text)  # "a plate (2)"
    text = re.sub(r"\(([a-z ]+)\)", lambda aside: _as_place(aside[1], names), text)
    text = re.sub(r"\betc\.(?= *[a-z])", " ", text)
    if re.search(r"(?<!\S)1[.:] *[a-z].*\s2[.:] *[a-z]", text):  # "1. get it 2. put it..."
        text = _INLINE_MARK.sub("\n", text)
    lines = [_LIST_MARK.sub(" ", line).strip() for line in text.splitlines()]
    text = re.sub(r"[()—–]| - ", " , ", " , ".join(filter(None, lines)))
    said: list[str] = []
    for piece in _PIECE.findall(text):
        if piece.endswith("'s") and not _SHORTENED.fullmatch(piece):
            whole = piece.replace("'", "")  # "Lisa's" may be part of a room's name
            said += [whole] if whole in names.spelt else _corrected(piece[:-2], names)
        else:
            said += _corrected(piece.replace("'", ""), names)
    return said


def _as_place(aside: str, names: SceneNames) -> str:
    """ "juice (fridge)"."""
    noun = names.noun(aside) if aside.strip() else None
    kinds = {kind for t in (noun.things if noun else ()) for kind in names.scene[t].properties}
    is_holder = "GRABBABLE" not in kinds and kinds & {"CONTAINERS", "SURFACES"}
    return f" in {aside} " if is_holder else f"({aside})"


def _is_listed(word: str, names: SceneNames) -> bool:
    tables = (_command_words(), names.spelt, household().spelt, _thing_words())
    return any(form in table for form in (word, singular(word)) for table in tables)


def _corrected(word: str, names: SceneNames) -> list[str]:
    if len(word) < 3 or not word.isalpha() or _is_listed(word, names) or names.noun(word):
        return [word]
    # Too many abbreviations are one slip from a name of three letters.
    named = [*sorted(names.spelt), *sorted(household().spelt)]
    named = [name for name in named if len(word) > 3 or name.startswith(word)]
    known = [*_common_words(), *named] if len(word) < 5 else [*named, *_common_words()]
    slips = 1 if len(word) < 6 else 2
    close = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=20)
    # Swapped letters are the commonest slip; next come those that keep the sound.
    close.sort(key=lambda c: (c[1], sorted(c[0]) != sorted(word), -closeness(word, c[0]), c[2]))
    halves = [
        [word[:cut], word[cut:]]
        for cut in range(2, len(word) - 1)
        if all(half in known for half in (word[:cut], word[cut:]))
    ]
    alike = [name for name in named if name[0] == word[0] and len(name) > 4]
    heard = [name for name in alike if closeness(word, name) >= _SOUNDS_THE_SAME]
    options = [[name] for name, distance, _ in close if distance == 1] + halves
    options += [[name] for name, _, _ in close if closeness(word, name) >= _SOUNDS_ALIKE] + [
        [name] for name in heard
    ]
    return options[0] if options and not names.guesser.is_word(word) else [word]
