"""How alike each word of an instruction is to each name in a scene.

The network points at nodes by these cues, so it can point at names that it never met.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from modules.protocols.vision import unit
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.words import plain_words
from modules.tasks.gttp._texts import Texts, Vectors

CUES = {
    "same": 3.0,
    "synonym": 3.0,
    "kind": 2.5,
    "head": 2.0,
    "part": 0.5,
    "spelling": 1.5,
    "meaning": 1.5,
    "pair meaning": 0.5,
    "behind the best": -1.0,
    "taken": -2.5,
}
"""Each with the weight that it has before training."""
_SAME, _SYNONYM, _KIND, _HEAD, _PART, _SPELLING, _MEANING, _PAIR, _BEHIND, _TAKEN = range(len(CUES))
_LONGEST_NAME = 4
_NO_NAMES = frozenset("a an the and of to in on it , . ; ?".split())


def likeness(words: Sequence[str], names: Sequence[str], texts: Texts) -> Vectors:
    """By name, word and cue."""
    cues = np.zeros((len(names), len(words), len(CUES)), np.float32)
    longest = np.zeros((len(names), len(words)), np.float32)
    index: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for row, name in enumerate(names):
        for key, cue in _name_keys(name):
            index[key].append((row, cue))
    for start, end in _spans(words):
        for key in _said_keys(" ".join(words[start:end])):
            for row, cue in index.get(key, ()):
                cues[row, start:end, cue] = 1
                if cue in (_SAME, _SYNONYM):
                    fit = end - start + (cue == _SAME) / 2
                    longest[row, start:end] = np.maximum(longest[row, start:end], fit)
    # In "kitchen table", the first word does not name the kitchen.
    cues[..., _TAKEN] = longest < longest.max(0)

    joined = [name.replace(" ", "").lower() for name in names]
    heads = [name.rpartition(" ")[2].lower() for name in names]
    pairs = [first + second for first, second in zip(words, [*words[1:], ""], strict=True)]
    spelling = np.maximum(cdist(joined, words, scorer=ratio), cdist(heads, words, scorer=ratio) - 8)
    by_pair = cdist(joined, pairs, scorer=ratio) - 8
    cues[..., _SPELLING] = np.clip((np.maximum(spelling, _spread(by_pair)) - 65) / 35, 0, 1)

    said, meant = texts.embed(words), texts.embed(names)
    meaning = meant @ said.T
    cues[..., _MEANING] = np.clip((meaning - 0.3) / 0.6, 0, 1)
    together = meant @ unit(said + np.vstack([said[1:], said[-1:]])).T
    cues[..., _PAIR] = np.clip((_spread(together) - 0.4) / 0.5, 0, 1)
    cues[..., _BEHIND] = np.clip(3 * (meaning.max(0) - meaning), 0, 1)
    cues[:, [word in _NO_NAMES for word in words], _SPELLING:_BEHIND] = 0
    return cues


def relevance(cues: Vectors) -> Vectors:
    """For each name, above 3 if the instruction seems to say it."""
    weights = np.array([*CUES.values()], np.float32)
    weights[[_BEHIND, _TAKEN]] = -0.5
    return np.asarray((cues @ weights).max(1))


def _spread(by_first_word: Vectors) -> Vectors:
    """A pair's score counts for both of its words."""
    return np.maximum(by_first_word, np.hstack([by_first_word[:, :1], by_first_word[:, :-1]]))


def _spans(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
            if words[end - 1] not in _NO_NAMES or (end - start == 2 and words[end - 1] == "a"):
                if words[start] not in _NO_NAMES:
                    yield start, end
            elif not words[end - 1].isalpha():
                break


@lru_cache(maxsize=50_000)
def _said_keys(text: str) -> tuple[str, ...]:
    key, known = thing_key(text), lexicon()
    if key.count(" ") < text.count(" "):  # It dropped a word such as "my", which is no name.
        return ()
    keys = [f"={key.replace(' ', '')}", f"place {' '.join(plain_words(text))}"]
    if main := known.names.get(key):
        keys.append(f"thing {main}")
    return (*keys, f"word {key}")


@lru_cache(maxsize=50_000)
def _name_keys(name: str) -> tuple[tuple[str, int], ...]:
    key, known = thing_key(name), lexicon()
    *others, head = key.split() or [""]
    keys = [(f"={key.replace(' ', '')}", _SAME), (f"word {head}", _HEAD)]
    keys += [(f"word {thing_key(word)}", _PART) for word in (*others, head)]
    places = known.same_places.get(plain_words(name), ())
    keys += [(f"place {' '.join(place)}", _SYNONYM) for place in places]
    if main := known.names.get(key):
        keys.append((f"thing {main}", _SYNONYM))
    kinds = known.kinds.get(main or known.names.get(head, ""), ())
    return (*keys, *((f"thing {kind}", _KIND) for kind in kinds))
