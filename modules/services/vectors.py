"""Embeddings of short texts, each computed once."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

Embed = Callable[[list[str]], "NDArray[Any]"]
"""A unit vector for each text."""
_MOST_KEPT = 50_000


class EmbeddingCache:
    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._known: dict[str, Any] = {}

    def of(self, texts: Sequence[str]) -> "NDArray[Any]":
        import numpy as np

        if len(self._known) > _MOST_KEPT:
            self._known = {}
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._embed(new), strict=True))
        return np.array([known[text] for text in texts])

    def likeness(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        vectors = self.of([query, *texts])
        return [float(cosine) for cosine in vectors[1:] @ vectors[0]]
