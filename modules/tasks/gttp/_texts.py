"""Sentence-BERT features. Each distinct text is embedded once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modules.protocols.vision import unit
from modules.services.encoder import Encoder
from modules.services.names.words import fold

Vectors = NDArray[np.float32]
LONGEST = 80
"""Words and punctuation marks in an instruction."""
_WORD = re.compile(r"[^\W_]+(?:'\w+)*|[,.;?]")
_REMEMBERED = 50_000


@dataclass(frozen=True)
class Instruction:
    words: tuple[str, ...]
    in_context: NDArray[np.float16]
    """A vector for each word, as it is meant in this sentence."""
    sentence: NDArray[np.float16]


def split(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text.replace("&", " and ")).strip(" .?!\n")))


class Texts:
    def __init__(self, encoder: Encoder | None = None) -> None:
        self._encoder = encoder or Encoder()
        self._known: dict[str, Vectors] = {}

    def load(self) -> None:
        self._encoder.load()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each."""
        if len(self._known) > _REMEMBERED:
            self._known = {}
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._encoder.embed(new), strict=True))
        return np.array([known[text] for text in texts])

    def instruction(self, words: tuple[str, ...]) -> Instruction:
        tokens, owners = self._encoder.tokens(words)
        owns = np.array(owners)[None] == np.arange(len(words))[:, None]
        vectors = unit(np.vstack([owns.astype(np.float32) @ tokens, tokens.sum(0)]))
        return Instruction(words, vectors[:-1].astype(np.float16), vectors[-1].astype(np.float16))
