"""What the two vision models have in common: loading, pixels and tokens."""

import hashlib
import json
import logging
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.vision import Array, unit
from modules.services.conversions import fingerprint
from modules.services.hub import cache_dir, fetch_model, is_cached
from modules.services.vision._engines import OnnxEngine, TorchEngine, has_gpu
from modules.services.vision._words import WordMemory

if TYPE_CHECKING:
    from PIL.Image import Image

_log = logging.getLogger(__name__)

Engine = Literal["auto", "onnx", "torch"]
_FILES = ("*.json", "*.txt", "model.safetensors")


class Network(WordMemory):
    """Loads on first use. Its methods block, and may be called from several threads."""

    architectures: tuple[str, ...]
    _runs_often = False
    """If so, its image tower is worth packing, which is slow to open and quick to run."""

    def __init__(self, model: str, engine: Engine = "auto") -> None:
        super().__init__()
        self.model = model
        self._wanted_engine = engine
        self._lock = threading.Lock()
        self._loaded: OnnxEngine | TorchEngine | None = None

    @property
    def is_downloaded(self) -> bool:
        return is_cached(self.model, _FILES)

    @cached_property
    def weights(self) -> str:
        """Their SHA-256, which is the same on every machine."""
        file = (self._source() / "model.safetensors").resolve()
        if re.fullmatch("[0-9a-f]{64}", file.name):  # The hub's cache names files by it.
            return file.name
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()

    def load(self) -> None:
        """Do now what would delay the first word and the first picture."""
        from PIL import Image

        self._embed(["thing"])
        self._run_image(Image.new("RGB", (64, 64)), 0.05)

    def _embed_many(self, words: list[str]) -> Array:
        """Those of a long list are kept on disk."""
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
                    engine = (
                        TorchEngine(source)
                        if uses_torch
                        else OnnxEngine(self.model, source, packs_image=self._runs_often)
                    )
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
