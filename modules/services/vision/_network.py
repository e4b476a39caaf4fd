"""What the two vision models have in common: loading, pixels, and remembered words."""

import hashlib
import json
import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.vision import Array, unit
from modules.services.conversions import fingerprint
from modules.services.hub import cache_dir, fetch_model, is_cached
from modules.services.vision._engines import OnnxEngine, TorchEngine, has_gpu

if TYPE_CHECKING:
    from PIL.Image import Image

_log = logging.getLogger(__name__)

Engine = Literal["auto", "onnx", "torch"]
_FILES = ("*.json", "*.txt", "model.safetensors")
_WORTH_A_FILE, _MOST_REMEMBERED = 32, 20_000


class Network(ABC):
    """Loads on first use. Its methods block, and may be called from several threads."""

    architectures: tuple[str, ...]

    def __init__(self, model: str, engine: Engine = "auto") -> None:
        self.model = model
        self._wanted_engine = engine
        self._lock = threading.Lock()
        self._loaded: OnnxEngine | TorchEngine | None = None
        self._words: dict[str, Array] = {}
        self._tables: dict[tuple[str, ...], Array] = {}

    @property
    def is_downloaded(self) -> bool:
        return is_cached(self.model, _FILES)

    def words(self, words: Sequence[str]) -> Array:
        """A unit vector for each word. Those of a long list are kept on disk."""
        if len(words) > _WORTH_A_FILE:
            if (key := tuple(words)) not in self._tables:
                self._tables[key] = self._stored(list(words))
                self._words = self._words | dict(zip(words, self._tables[key], strict=True))
            return self._tables[key]
        known = self._words
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            known = known | dict(zip(new, self._embed(new), strict=True))
            self._words = known if len(known) < _MOST_REMEMBERED else {}
        return np.stack([known[word] for word in words])

    @abstractmethod
    def _embed(self, words: Sequence[str]) -> Array: ...

    def _stored(self, words: list[str]) -> Array:
        key = json.dumps([fingerprint(self._source()), words]).encode()
        file = cache_dir() / f"words-{hashlib.sha256(key).hexdigest()[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(file))
        _log.info("Teaching %s %d words; this is done once", self.model, len(words))
        vectors = np.concatenate([self._embed(words[n : n + 8]) for n in range(0, len(words), 8)])
        with suppress(OSError):
            np.save(file, vectors)
        return vectors

    def _source(self) -> Path:
        folder = fetch_model(self.model, _FILES)
        try:
            kind = json.loads((folder / "config.json").read_text())["model_type"]
            (folder / "model.safetensors").stat()
        except (OSError, ValueError, KeyError) as error:
            raise ServiceUnavailableError(f"{self.model} is not a whole model: {error}") from error
        if kind not in self.architectures:
            wanted = " or ".join(self.architectures)
            raise ServiceUnavailableError(f"{self.model} is a {kind} model; this needs {wanted}")
        return folder

    @property
    def _engine(self) -> OnnxEngine | TorchEngine:
        with self._lock:
            if self._loaded is None:
                source, wanted = self._source(), self._wanted_engine
                uses_torch = wanted == "torch" or (wanted == "auto" and has_gpu())
                try:
                    engine = TorchEngine(source) if uses_torch else OnnxEngine(self.model, source)
                except (OSError, ValueError, RuntimeError) as error:
                    cause = " ".join(str(error).split())
                    raise ServiceUnavailableError(f"cannot load {self.model}: {cause}") from error
                self._tokenizer = _tokenizer(engine.tokenizer, engine.facts["tokens"])
                self._loaded = engine
            return self._loaded

    def _run_text(self, texts: Sequence[str], *, pad: int, is_full_length: bool) -> Array:
        engine = self._engine
        rows = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        length = engine.facts["tokens"] if is_full_length else max(map(len, rows))
        ids = np.array([row + [pad] * (length - len(row)) for row in rows], np.int64)
        return unit(engine.run("text", ids, None)[0])

    def _run_image(
        self, picture: "Image", detail: float, may_run: threading.Event | None = None
    ) -> list[Array]:
        """In the picture's own shape, with `detail` of the patches that it was trained on."""
        from PIL.Image import Resampling

        facts = self._engine.facts
        patches = detail * (facts["side"] / facts["patch"]) ** 2
        aspect = min(max(picture.width / picture.height, 0.4), 2.5)
        rows = max(round((patches / aspect) ** 0.5), 1)
        size = max(round(patches / rows), 1) * facts["patch"], rows * facts["patch"]
        pixels = np.asarray(picture.resize(size, Resampling.BICUBIC), np.float32) / 255
        pixels = (pixels - np.float32(facts["mean"])) / np.float32(facts["std"])
        batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None])
        return [output[0] for output in self._engine.run("image", batch, may_run)]


def _tokenizer(source: str, longest: int) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(source)
    tokenizer.no_padding()
    tokenizer.enable_truncation(longest)
    return tokenizer
