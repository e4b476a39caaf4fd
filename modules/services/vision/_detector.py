"""OWL-ViT and OWLv2, whose boxes do not depend on the words that are asked about."""

import threading
from collections.abc import Sequence

import numpy as np

from modules.protocols.vision import Array, Regions, unit
from modules.services.pictures import decode
from modules.services.vision._network import Engine, Network
from verbalizer.english import indefinite

DEFAULT_DETECTOR = "google/owlvit-base-patch32"
DEFAULT_DETAIL = 0.52


class Owl(Network):
    architectures = ("owlvit", "owlv2")
    _runs_often = True

    def __init__(
        self,
        model: str = DEFAULT_DETECTOR,
        *,
        engine: Engine = "auto",
        detail: float = DEFAULT_DETAIL,
        may_run: threading.Event | None = None,
    ) -> None:
        """While `may_run` is clear, pictures wait."""
        super().__init__(model, engine)
        self._detail = detail
        self._may_run = may_run

    def regions(self, picture: bytes) -> Regions:
        vectors, shifts, scales, boxes = self._run_image(
            decode(picture), self._detail, self._may_run
        )
        centres, sizes = boxes[:, :2], boxes[:, 2:]
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        return Regions.of(corners, unit(vectors) * scales, (shifts * scales)[:, 0])

    def _embed(self, words: Sequence[str]) -> Array:
        # The mean over several wordings ranks pictures better than any one of them.
        texts = [
            text
            for word in words
            for text in (word, indefinite(word), f"a photo of {indefinite(word)}.")
        ]
        vectors = self._run_text(texts, pad=0, is_full_length=False)
        return unit(vectors.reshape(len(words), 3, -1).sum(1))
