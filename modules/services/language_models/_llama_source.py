"""Finds, downloads or makes the GGUF file that a `llama-cpp:` spec names."""

import hashlib
import os
import re
from pathlib import Path

from modules.protocols.errors import ServiceUnavailableError
from modules.services import hub
from modules.services.language_models import _extras
from modules.services.language_models._engine import MODEL_FILES, Check, Engine

# Raise this when the converter's output changes, so that older files are not used.
_CONVERSION = 1
_SHARD = re.compile(r"(.*)-\d{5}-of-(?!0{5})(\d{5})\.gguf")


class LlamaSource:
    has_grammar = True

    def __init__(self, name: str) -> None:
        self._name = name
        self._path = Path(os.path.expanduser(name))  # noqa: PTH111 (never raises)

    def needs_download(self) -> bool:
        if remote := self._hub_file():
            return not hub.is_cached(remote[0], _shards(remote[1]))
        return self._own_file() is None and not self._converted().is_file()

    def fetch(self) -> Path:
        _extras.require("llama_cpp", "llama")
        if remote := self._hub_file():
            shards = _shards(remote[1])
            return hub.fetch_model(remote[0], shards) / shards[0]
        if file := self._own_file():
            return _whole(file)
        if self._converted().is_file():
            return self._converted()
        _extras.require("gguf", "llama")
        from modules.services.language_models._gguf_metadata import check_convertible

        # Refuse before the weights are downloaded.
        check_convertible(self._name, hub.fetch_model(self._name, ["*.json"]))
        return hub.fetch_model(self._name, MODEL_FILES)

    def open(self, path: Path, check: Check) -> Engine:
        from modules.services.language_models._llama_engine import LlamaEngine

        if path.is_dir():
            from modules.services.language_models._gguf_convert import convert_once

            folder, path = path, self._converted()
            convert_once(self._name, folder, path, check)
        return LlamaEngine(path)

    def _hub_file(self) -> tuple[str, str] | None:
        """The repository and file of a name such as `owner/repository/model.gguf`."""
        parts = self._name.split("/")
        if self._path.suffix != ".gguf" or len(parts) < 3:
            return None
        if parts[0] == "." or Path(self._path.parts[0]).exists():
            return None
        return "/".join(parts[:2]), "/".join(parts[2:])

    def _own_file(self) -> Path | None:
        if self._path.is_dir():
            models = {_shards(file.name)[0] for file in self._path.glob("*.gguf")}
            return self._path / models.pop() if len(models) == 1 else None
        return self._path if self._path.suffix == ".gguf" or self._path.is_file() else None

    def _converted(self) -> Path:
        # A hub model is known by its name alone, so its original weights can be deleted.
        identity: object = self._name
        path = self._path
        if path.is_dir():
            path = path.resolve()
            files = sorted(file for pattern in MODEL_FILES for file in path.glob(pattern))
            identity = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        key = hashlib.sha256(repr((_CONVERSION, identity)).encode()).hexdigest()[:12]
        return hub.cache_dir() / "gguf" / f"{path.name}-{key}.gguf"


def _shards(name: str) -> list[str]:
    """All files of the model that this one belongs to."""
    if not (shard := _SHARD.fullmatch(name)):
        return [name]
    return [f"{shard[1]}-{n:05}-of-{shard[2]}.gguf" for n in range(1, int(shard[2]) + 1)]


def _whole(file: Path) -> Path:
    """The first shard, beside which llama.cpp looks for the others."""
    files = [file.with_name(name) for name in _shards(file.name)]
    for each in files:
        if not each.is_file():
            raise ServiceUnavailableError(f"The model file {each} does not exist.")
    return files[0]
