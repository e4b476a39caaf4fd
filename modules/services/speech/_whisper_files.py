"""Whisper's published weights, and their int8 copy in the cache."""

import hashlib
import json
import logging
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from modules.protocols.errors import ServiceUnavailableError
from modules.services.hub import cache_dir, fetch_model, is_cached

_log = logging.getLogger(__name__)

_PATTERNS = ("*.json", "model.safetensors")
_REQUIRED = ("config.json", "model.safetensors", "tokenizer.json")


def is_downloaded(name: str) -> bool:
    return is_cached(name, _PATTERNS) and not _missing(fetch_model(name, _PATTERNS))


def prepare(name: str) -> Path:
    """A folder that CTranslate2 can load, with the model's tokenizer.json in it."""
    from filelock import FileLock

    source = fetch_model(name, _PATTERNS)
    if missing := _missing(source):
        raise ServiceUnavailableError(f"{name} is no Whisper model: it lacks {', '.join(missing)}.")
    try:
        target = cache_dir() / "whisper" / _fingerprint(source)
        if not target.is_dir():
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                if not target.is_dir():
                    _convert(name, source, target)
    except OSError as error:
        raise ServiceUnavailableError(f"Cannot prepare the model {name}: {error}") from error
    return target


def _missing(folder: Path) -> list[str]:
    return [file for file in _REQUIRED if not (folder / file).is_file()]


def _fingerprint(source: Path) -> str:
    weights = (source / "model.safetensors").stat()
    facts = [str(source.resolve()), weights.st_size, weights.st_mtime_ns]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _convert(name: str, source: Path, target: Path) -> None:
    _log.info("Converting %s to int8; this is done once", name)
    with TemporaryDirectory(dir=target.parent) as scratch:
        output = Path(scratch) / "model"
        # In a process of its own, so that torch and the float weights do not stay in memory.
        command = [sys.executable, "-m", "ctranslate2.converters.transformers"]
        command += [f"--model={source.resolve()}", f"--output_dir={output}", "--quantization=int8"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise ServiceUnavailableError(f"Cannot convert the model {name}: {cause}")
        shutil.copyfile(source / "tokenizer.json", output / "tokenizer.json")
        output.rename(target)
