import zlib

import numpy as np
import pytest

from modules.howto.learning import _extractor
from modules.howto.learning._names import words


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def embed():
    """A bag of words."""

    def embed(texts):
        vectors = np.zeros((len(texts), 2003))
        for row, text in enumerate(texts):
            for word in words(text) or [""]:
                vectors[row, zlib.crc32(word.encode()) % 2003] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return embed


@pytest.fixture
def by_rules(own_cache, monkeypatch):
    """The model answers nothing, so that the rules extract. Yields the prompts that it got."""
    asked = []

    def generate(_, prompts):
        asked.extend(prompts)
        return [""] * len(prompts)

    monkeypatch.setattr(_extractor.Extractor, "_generate", generate)
    return asked
