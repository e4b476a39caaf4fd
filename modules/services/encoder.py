"""A small sentence encoder on ONNX Runtime. It needs no torch."""

import hashlib
import os
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from modules.protocols.errors import ServiceUnavailableError
from modules.services.hub import cache_dir, fetch_model, is_cached
from modules.services.onnx_sessions import open_session

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Vectors = NDArray[Any]

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model.onnx")
_WEIGHTS = "model.onnx.data"
LONGEST = 128
"""Tokens."""


def is_downloaded() -> bool:
    return is_cached(MODEL, _FILES)


def download() -> None:
    fetch_model(MODEL, _FILES)


class Encoder:
    """Loads on first use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    def load(self) -> tuple[Any, Any]:
        with self._lock:
            self._loaded = self._loaded or self._open()
            return self._loaded

    def tokens(self, words: Sequence[str]) -> "tuple[Vectors, list[int | None]]":
        """A vector for each token, and the index of the word that it belongs to."""
        encoding = self.load()[0].encode(list(words), is_pretokenized=True)
        return self._run([encoding])[0][0], encoding.word_ids

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """A unit vector for each text."""
        import numpy as np

        # Texts of like length share a batch, so that little time goes on padding.
        order, parts = sorted(range(len(texts)), key=lambda index: len(texts[index])), []
        for start in range(0, len(texts), 64):
            batch = [texts[index] for index in order[start : start + 64]]
            vectors, mask = self._run(self.load()[0].encode_batch(batch))
            parts.append((vectors * mask[..., None].astype(np.float32)).sum(1))
        sums = np.concatenate(parts)[np.argsort(order)]
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))

    def _run(self, encodings: Sequence[Any]) -> "tuple[Vectors, Vectors]":
        import numpy as np

        ids = np.array([encoding.ids for encoding in encodings], np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        return self.load()[1].run(None, inputs)[0], mask

    def _open(self) -> tuple[Any, Any]:
        from tokenizers import Tokenizer

        folder = fetch_model(MODEL, _FILES)
        try:
            tokenizer = Tokenizer.from_file(str(folder / _FILES[0]))
            session = self._session(folder / _FILES[1])
        except Exception as error:  # The three libraries' errors have no common base.
            raise ServiceUnavailableError(
                f"cannot load {MODEL} from {folder}; delete it to download it again: {error}"
            ) from error
        tokenizer.enable_padding()
        tokenizer.enable_truncation(LONGEST)
        return tokenizer, session

    def _session(self, source: Path) -> Any:
        """From a copy in the cache, whose weights can be mapped."""
        copy = cache_dir() / "encoder-1" / self._fingerprint(source)
        # A sentence is too small to share out, and the other core may be busy with pictures.
        with suppress(Exception):  # It is not there yet, or it is damaged.
            return open_session(copy / "model.onnx", threads=1)
        import onnx

        model = onnx.load(source)
        session = open_session(model.SerializeToString(), threads=1)
        with suppress(OSError):  # Without a cache it is only slower to start.
            _save(model, copy)
        return session

    def _fingerprint(self, source: Path) -> str:
        file = source.stat()
        digest = hashlib.sha256(f"{source.resolve()} {file.st_size} {file.st_mtime_ns}".encode())
        return digest.hexdigest()[:16]


def _save(model: Any, folder: Path) -> None:
    """The folder appears whole or not at all."""
    import onnx

    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch) / "model").mkdir()
        onnx.save_model(model, draft / "model.onnx", save_as_external_data=True, location=_WEIGHTS)
        shutil.copymode(draft / "model.onnx", draft / _WEIGHTS)
        for file in draft.iterdir():
            with file.open("rb") as written:
                os.fsync(written.fileno())
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
