"""SigLIP, which judges one crop against words."""

from collections.abc import Sequence

from modules.protocols.vision import Array, Box, unit
from modules.services.pictures import crop, decode
from modules.services.vision._network import Network
from verbalizer.english import indefinite

DEFAULT_CHECKER = "google/siglip-base-patch16-224"
_DETAIL = 0.62
_END_OF_TEXT = 1


class Siglip(Network):
    architectures = ("siglip",)

    def look(self, picture: bytes, box: Box) -> Array:
        (vector,) = self._run_image(crop(decode(picture), box), _DETAIL)
        return unit(vector) * float(self._engine.facts["scale"])

    def _embed(self, words: Sequence[str]) -> Array:
        texts = [f"a photo of {indefinite(word)}".lower() for word in words]
        return self._run_text(texts, pad=_END_OF_TEXT, is_full_length=True)
