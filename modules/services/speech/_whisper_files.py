"""Whisper's published weights, and their int8 copy in the cache."""

import sys
from pathlib import Path

from modules.protocols.errors import ServiceUnavailableError
from modules.services.conversions import converted
from modules.services.hub import fetch_model, is_cached

_PATTERNS = ("*.json", "model.safetensors")
_REQUIRED = ("config.json", "model.safetensors", "tokenizer.json")


def is_downloaded(name: str) -> bool:
    return is_cached(name, _PATTERNS) and not _missing(fetch_model(name, _PATTERNS))


def prepare(name: str) -> Path:
    """A folder that CTranslate2 can load, with the model's tokenizer.json in it."""
    source = fetch_model(name, _PATTERNS)
    if missing := _missing(source):
        raise ServiceUnavailableError(f"{name} is no Whisper model: it lacks {', '.join(missing)}.")
    command = [sys.executable, "-m", "ctranslate2.converters.transformers", "--force"]
    command += [f"--model={source.resolve()}", "--quantization=int8", "--copy_files=tokenizer.json"]
    return converted(name, source, "whisper", lambda output: [*command, f"--output_dir={output}"])


def _missing(folder: Path) -> list[str]:
    return [file for file in _REQUIRED if not (folder / file).is_file()]
