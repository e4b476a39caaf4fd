"""Converted copies of published weights, made once and kept in the cache."""

import hashlib
import json
import logging
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from modules.protocols.errors import ServiceUnavailableError
from modules.services.hub import cache_dir

_log = logging.getLogger(__name__)


def fingerprint(source: Path) -> str:
    weights = (source / "model.safetensors").stat()
    facts = [str(source.resolve()), weights.st_size, weights.st_mtime_ns]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def converted(name: str, source: Path, form: str, command: Callable[[Path], list[str]]) -> Path:
    """The folder that `command` filled. It appears whole or not at all."""
    from filelock import FileLock

    try:
        target = cache_dir() / form / fingerprint(source)
        if not target.is_dir():
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                if not target.is_dir():
                    _convert(name, command, target)
    except OSError as error:
        raise ServiceUnavailableError(f"Cannot prepare the model {name}: {error}") from error
    return target


def _convert(name: str, command: Callable[[Path], list[str]], target: Path) -> None:
    _log.info("Converting %s; this is done once", name)
    with TemporaryDirectory(dir=target.parent) as scratch:
        output = Path(scratch) / "model"
        output.mkdir()
        # In a process of its own, so that torch and the published weights do not stay in memory.
        done = subprocess.run(command(output), capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise ServiceUnavailableError(f"Cannot convert the model {name}: {cause}")
        output.rename(target)
