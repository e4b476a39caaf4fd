"""The detector and the second look, run by workers."""

import io
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from agent.workers._fallback import note_fallback
from agent.workers._link import Link
from agent.workers._messages import (
    EXPIRY,
    LARGEST_OBJECT,
    LONGEST_WORD,
    MOST_WORDS,
    Detect,
    Embed,
    Look,
    Request,
    malformed_result,
    read_array,
)
from agent.workers._presence import Wish
from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.protocols.vision import Array, Box, Regions, region_type
from modules.services.pictures import decode
from modules.services.vision import Owl, Siglip, WordMemory

Local = TypeVar("Local", Owl, Siglip)

_SECONDS_FOR_AN_ANSWER = 10.0


@dataclass(frozen=True)
class Background:
    """Work that nobody waits for. It waits for the workers, and never runs here."""

    may_run: threading.Event


class _RemoteNetwork(WordMemory, Generic[Local]):
    def __init__(
        self, link: Link, words: Wish, pictures: Wish, local: Local, background: Background | None
    ) -> None:
        super().__init__()
        self.model: str = local.model
        self._link, self._word_wish, self._picture_wish = link, words, pictures
        self._local: Local = local
        self._background = background

    def _embed(self, words: Sequence[str]) -> Array:
        parts = (words[n : n + MOST_WORDS] for n in range(0, len(words), MOST_WORDS))
        return np.concatenate([self._embed_part(part) for part in parts])

    def _embed_part(self, words: Sequence[str]) -> Array:
        request = Embed(words=[word[:LONGEST_WORD] for word in words])
        vectors = self._call(self._word_wish, request, b"", lambda: self._local.words(words))
        if vectors.ndim != 2 or len(vectors) != len(words) or vectors.dtype.kind != "f":
            raise malformed_result()
        return vectors

    def _call(
        self, wish: Wish, request: Request, picture: bytes, locally: Callable[[], Array]
    ) -> Array:
        settings, picture = self._link.settings, _small_enough(picture)
        deadline, patience = _SECONDS_FOR_AN_ANSWER, 0.0
        if self._background:
            self._background.may_run.wait()
            deadline, patience = EXPIRY, settings.patience
        try:
            result = self._link.blocking(
                lambda s: s.call(wish, request, picture, deadline=deadline, patience=patience)
            )
        except (ServiceUnavailableError, DeadlineError) as error:
            may_fall_back = settings.fall_back and not self._background
            if not (may_fall_back and wish.weights and wish.weights.are_here()):
                raise ServiceUnavailableError(str(error)) from None
            note_fallback(self.model, error)
            return locally()
        if self._background and wish.weights:
            wish.weights.keep()
        return read_array(result)


class RemoteDetector(_RemoteNetwork[Owl]):
    def regions(self, picture: bytes) -> Regions:
        rows = self._call(
            self._picture_wish, Detect(), picture, lambda: self._local.regions(picture).rows
        )
        has_codes = rows.ndim == 1 and "code" in (rows.dtype.names or ())
        if not has_codes or rows.dtype != region_type(rows["code"].shape[-1]):
            raise malformed_result()
        return Regions(rows)


class RemoteChecker(_RemoteNetwork[Siglip]):
    def look(self, picture: bytes, box: Box) -> Array:
        request = Look.model_validate({"box": np.clip(box, 0, 1).tolist()})
        look = self._call(
            self._picture_wish, request, picture, lambda: self._local.look(picture, box)
        )
        if look.ndim != 1 or look.dtype.kind != "f":
            raise malformed_result()
        return look


def _small_enough(picture: bytes) -> bytes:
    """A very large file is sent as the pixels that the models would get from it."""
    if len(picture) <= LARGEST_OBJECT:
        return picture
    buffer, image = io.BytesIO(), decode(picture)
    image.info.clear()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
