"""The trained heads on the sentence encoder."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from modules.dialogue.understanding._labels import QUALIFIERS, TAGS
from modules.services.encoder import Encoder

WEIGHTS = Path(__file__).with_name("model.safetensors")


@dataclass(frozen=True)
class Reading:
    acts: list[tuple[str, float]]
    """The likeliest few, with their probabilities."""
    qualifiers: dict[str, str]
    tags: list[str]
    """One for each word."""


class UnderstandingModel:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._file = weights
        self._lock = threading.Lock()
        self._loaded: tuple[Encoder, dict[str, Any], list[str]] | None = None

    def load(self) -> tuple[Encoder, dict[str, Any], list[str]]:
        with self._lock:
            self._loaded = self._loaded or self._open()
            return self._loaded

    def read(self, words: Sequence[str]) -> Reading:
        import numpy as np

        encoder, weights, acts = self.load()
        tokens, owners = encoder.tokens(words)

        def head(name: str, inputs: Any) -> Any:
            return inputs @ weights[f"heads.{name}.weight"].T + weights[f"heads.{name}.bias"]

        pooled = tokens.mean(0)
        logits = head("act", pooled)
        odds = np.exp(logits - logits.max())
        ranked = sorted(zip(acts, (odds / odds.sum()).tolist(), strict=True), key=lambda a: -a[1])
        votes = np.zeros((len(words), len(TAGS)))
        for owner, scores in zip(owners, head("tag", tokens), strict=True):
            if owner is not None:
                votes[owner] += scores
        return Reading(
            ranked[:5],
            {name: values[head(name, pooled).argmax()] for name, values in QUALIFIERS.items()},
            [TAGS[index] for index in votes.argmax(1)],
        )

    def _open(self) -> tuple[Encoder, dict[str, Any], list[str]]:
        from safetensors import safe_open

        with safe_open(self._file, "numpy") as file:
            names = file.keys()
            weights = {name: file.get_tensor(name).astype("float32") for name in names}
            acts = json.loads(file.metadata()["acts"])
        layers = [name.removesuffix(".down") for name in weights if name.endswith(".down")]
        encoder = Encoder({n: (weights[f"{n}.down"], weights[f"{n}.up"]) for n in layers})
        encoder.load()
        return encoder, weights, acts
