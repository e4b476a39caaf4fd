"""Sentence-BERT features. Each distinct text is embedded once."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modules.protocols.vision import unit
from modules.services.encoder import Encoder
from modules.services.names.words import fold
from modules.services.vectors import EmbeddingCache

Vectors = NDArray[np.float32]
LONGEST = 80
"""Words and punctuation marks in an instruction."""
_WORD = re.compile(r"[^\W_]+(?:'\w+)*|[,.;?]")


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
        self.embed = EmbeddingCache(self._encoder.embed).of

    def load(self) -> None:
        self._encoder.load()

    def instruction(self, words: tuple[str, ...]) -> Instruction:
        tokens, owners = self._encoder.tokens(words)
        owns = np.array(owners)[None] == np.arange(len(words))[:, None]
        vectors = unit(np.vstack([owns.astype(np.float32) @ tokens, tokens.sum(0)]))
        return Instruction(words, vectors[:-1].astype(np.float16), vectors[-1].astype(np.float16))
