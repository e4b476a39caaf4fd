"""Remembering the vectors of words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from modules.protocols.vision import Array

_LONG_LIST, _MOST_REMEMBERED = 32, 20_000


class WordMemory(ABC):
    def __init__(self) -> None:
        self._words: dict[str, Array] = {}
        self._tables: dict[tuple[str, ...], Array] = {}

    def words(self, words: Sequence[str]) -> Array:
        """A unit vector for each word."""
        if len(words) > _LONG_LIST:
            if (key := tuple(words)) not in self._tables:
                self._tables[key] = self._embed_many(list(words))
                self._words = self._words | dict(zip(words, self._tables[key], strict=True))
            return self._tables[key]
        known = self._words
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            known = known | dict(zip(new, self._embed(new), strict=True))
            self._words = known if len(known) < _MOST_REMEMBERED else {}
        return np.stack([known[word] for word in words])

    @abstractmethod
    def _embed(self, words: Sequence[str]) -> Array: ...

    def _embed_many(self, words: list[str]) -> Array:
        return self._embed(words)
