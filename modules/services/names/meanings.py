"""The lexicon's names and uses that are nearest in meaning to a phrase."""

import hashlib
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from modules.services import encoder
from modules.services.hub import cache_dir
from modules.services.names.lexicon import lexicon

log = logging.getLogger(__name__)

Ranking = list[tuple[float, str]]


class Meanings:
    def __init__(self, sentence_encoder: encoder.Encoder) -> None:
        self._encoder = sentence_encoder
        self._vector = lru_cache(maxsize=4096)(lambda text: self._encoder.embed([text])[0])

    def closest(self, text: str, candidates: Sequence[str], at_least: float) -> int | None:
        """The index of the candidate that is nearest in meaning, if it is near enough."""
        scores = [float(self._vector(text) @ self._vector(other)) for other in candidates]
        return scores.index(max(scores)) if scores and max(scores) >= at_least else None

    def nearest(self, *texts: str) -> tuple[Ranking, Ranking]:
        """The closest names, and the closest uses, to these texts taken together."""
        names, uses, vectors = self._index
        total: Any = sum(map(self._vector, texts))
        scores = (vectors @ total / (total @ total) ** 0.5).tolist()
        return (
            sorted(zip(scores[: len(names)], names, strict=True), reverse=True)[:3],
            sorted(zip(scores[len(names) :], uses, strict=True), reverse=True)[:24],
        )

    @cached_property
    def _index(self) -> tuple[list[str], list[str], Any]:
        import numpy as np

        names = sorted(lexicon().names)
        uses = sorted({use for of in lexicon().uses.values() for use in of})
        digest = hashlib.sha256("\n".join([encoder.MODEL, *names, *uses]).encode()).hexdigest()
        file = cache_dir() / f"lexicon-{digest[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return names, uses, np.load(file)
        log.info("Indexing the lexicon, once")
        vectors = self._encoder.embed([*names, *uses])
        with suppress(OSError):  # Without a cache it is only slower to start.
            file.parent.mkdir(parents=True, exist_ok=True)
            np.save(partial := file.with_suffix(f".{os.getpid()}.npy"), vectors)
            partial.replace(file)
        return names, uses, vectors
