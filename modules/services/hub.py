"""Where model files come from: a folder, the Hugging Face cache, or a download."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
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
    if name and (folder := Path(os.path.expanduser(name))).is_dir():  # noqa: PTH111 (never raises)
        return folder
    if not _is_hub_name(name):
        return None
    repository = _repository(name)
    try:
        snapshot = repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
    except OSError:
        return None
    present = {p.relative_to(snapshot).as_posix() for p in snapshot.rglob("*") if p.is_file()}
    try:
        if present.issuperset(json.loads(_manifest(name, patterns).read_text())):
            return snapshot
    except (OSError, ValueError):
        # Another program filled the cache, so the patterns are all there is to go by.
        if all(any(fnmatchcase(file, pattern) for file in present) for pattern in patterns):
            return snapshot
    return None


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
    files = [f.rfilename for f in listed if any(fnmatchcase(f.rfilename, p) for p in patterns)]
    if not files:
        raise FileNotFoundError(f"it has no file that matches {', '.join(patterns)}")
    manifest = _manifest(name, patterns)
    manifest.parent.mkdir(parents=True, exist_ok=True)
    manifest.write_text(json.dumps(files))
    _log.info("Downloading %s", name)
    # Not `snapshot_download`: its thread pool would keep the process from exiting.
    paths = [Path(huggingface_hub.hf_hub_download(name, file)) for file in files]
    return paths[0].parents[files[0].count("/")]
