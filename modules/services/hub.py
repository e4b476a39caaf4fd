"""Where model files come from: a folder, the Hugging Face cache, or a download."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from modules.protocols.errors import ServiceUnavailableError

__all__ = ["cache_dir", "fetch_model", "is_cached"]

_log = logging.getLogger(__name__)


def cache_dir() -> Path:
    """The folder for files that tourgraph derives and can make again. It may not exist yet."""
    if chosen := os.environ.get("TOURGRAPH_CACHE"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("tourgraph")


def is_cached(name: str, patterns: Sequence[str]) -> bool:
    """Whether `fetch_model` would return without using the network."""
    return _local_folder(name, patterns) is not None


def fetch_model(name_or_folder: str, patterns: Sequence[str]) -> Path:
    """Return a local folder with the model's files that match the glob patterns.

    A pattern that matches nothing on the hub is no error, so it can name an optional file.
    """
    if (folder := _local_folder(name_or_folder, patterns)) is not None:
        return folder
    if not _is_hub_name(name_or_folder):
        raise ServiceUnavailableError(
            f"The model {name_or_folder} is neither a folder nor a name on the Hugging Face hub."
        )
    try:
        return _download(name_or_folder, patterns)
    except Exception as error:  # The hub client's errors have no common base.
        cause = " ".join(str(error).split()) or type(error).__name__
        if (folder := _foreign_snapshot(name_or_folder, patterns)) is not None:
            _log.info("Using the cached files of %s unchecked: %s", name_or_folder, cause)
            return folder
        raise ServiceUnavailableError(
            f"Cannot download the model {name_or_folder}: {cause}"
        ) from error


def _is_hub_name(name: str) -> bool:
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return True


def _local_folder(name: str, patterns: Sequence[str]) -> Path | None:
    # Unlike their counterparts in pathlib, these two never raise.
    if os.path.isdir(folder := os.path.expanduser(name)):  # noqa: PTH111, PTH112
        return Path(folder)
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)?", name):  # The hub's own test is slow to import.
        return None
    snapshot, present = _snapshot(name)
    try:
        whole = present.issuperset(json.loads(_manifest(name, patterns).read_text()))
    except (OSError, ValueError):
        # Another program filled the cache, so the patterns are all there is to go by.
        whole = all(_matching(present, [pattern]) for pattern in patterns)
    return snapshot if whole else None


def _foreign_snapshot(name: str, patterns: Sequence[str]) -> Path | None:
    """What another program cached. Without the hub, nothing tells which files are optional."""
    snapshot, present = _snapshot(name)
    ours = any(_repository(name).glob("tourgraph-*.json"))
    return snapshot if not ours and _matching(present, patterns) else None


def _snapshot(name: str) -> tuple[Path | None, set[str]]:
    """The model's folder in the cache, and the files in it."""
    repository = _repository(name)
    try:
        folder = repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
    except OSError:
        return None, set()
    return folder, {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


def _matching(files: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [file for file in files if any(fnmatchcase(file, pattern) for pattern in patterns)]


def _repository(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"


def _manifest(name: str, patterns: Sequence[str]) -> Path:
    """Lists what the patterns matched on the hub, so that half a download is not taken as whole."""
    key = hashlib.sha256(json.dumps([name, sorted(patterns)]).encode()).hexdigest()[:16]
    return _repository(name) / f"tourgraph-{key}.json"


def _download(name: str, patterns: Sequence[str]) -> Path:
    import huggingface_hub

    listed = huggingface_hub.model_info(name, timeout=30).siblings or []
    files = _matching((file.rfilename for file in listed), patterns)
    if not files:
        raise FileNotFoundError(f"it has no file that matches {', '.join(patterns)}")
    manifest = _manifest(name, patterns)
    manifest.parent.mkdir(parents=True, exist_ok=True)
    manifest.write_text(json.dumps(files))
    _log.info("Downloading %s", name)
    # Not `snapshot_download`: its thread pool would keep the process from exiting.
    paths = [Path(huggingface_hub.hf_hub_download(name, file)) for file in files]
    return paths[0].parents[files[0].count("/")]
