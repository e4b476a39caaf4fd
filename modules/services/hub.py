"""Where model files come from: a folder, the Hugging Face cache, or a download."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from modules.protocols.errors import ServiceUnavailableError

__all__ = ["cache_dir", "fetch_model", "is_cached"]

# The commits of the default models. Our own weights and thresholds are fitted to them.
REVISIONS = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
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
        return _download(name_or_folder, patterns, REVISIONS.get(name_or_folder))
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
    try:
        files = json.loads(_manifest(name, patterns).read_text())
    except (OSError, ValueError):
        files = None
    for snapshot, present in _snapshots(name):
        if files is not None:
            whole = present.issuperset(files)
        else:  # Another program filled the cache, so the patterns are all there is to go by.
            whole = all(_matching(present, [pattern]) for pattern in patterns)
            whole &= snapshot.name == REVISIONS.get(name, snapshot.name)
        if whole:
            return snapshot
    return None


def _foreign_snapshot(name: str, patterns: Sequence[str]) -> Path | None:
    """What another program cached. Without the hub, nothing tells which files are optional."""
    if any(_repository(name).glob("tourgraph-*.json")):
        return None
    return next((folder for folder, files in _snapshots(name) if _matching(files, patterns)), None)


def _snapshots(name: str) -> Iterator[tuple[Path, set[str]]]:
    """The cache's folders for the pinned commit and for the main branch, each with its files."""
    commits = [REVISIONS.get(name)]
    with suppress(OSError):
        commits.append((_repository(name) / "refs" / "main").read_text().strip())
    for commit in filter(None, commits):
        folder = _repository(name) / "snapshots" / commit
        yield folder, {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


def _matching(files: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [file for file in files if any(fnmatchcase(file, pattern) for pattern in patterns)]


def _repository(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"


def _manifest(name: str, patterns: Sequence[str]) -> Path:
    """Lists what the patterns matched on the hub, so that half a download is not taken as whole."""
    key = hashlib.sha256(json.dumps([name, sorted(patterns)]).encode()).hexdigest()[:16]
    return _repository(name) / f"tourgraph-{key}.json"


def _download(name: str, patterns: Sequence[str], revision: str | None) -> Path:
    import huggingface_hub
    from huggingface_hub.errors import HfHubHTTPError

    try:
        info = huggingface_hub.model_info(name, revision=revision, timeout=30)
    except HfHubHTTPError as error:
        # A mirror may hold only the main branch. A passing fault is no reason to give up the pin.
        if not revision or error.response.status_code not in (400, 403, 404):
            raise
        _log.warning("The hub lacks the tested version of %s, so its newest is used.", name)
        return _download(name, patterns, None)
    files = _matching((file.rfilename for file in info.siblings or []), patterns)
    if not files:
        raise FileNotFoundError(f"it has no file that matches {', '.join(patterns)}")
    manifest = _manifest(name, patterns)
    manifest.parent.mkdir(parents=True, exist_ok=True)
    manifest.write_text(json.dumps(files))
    _log.info("Downloading %s", name)
    # Not `snapshot_download`: its thread pool would keep the process from exiting.
    paths = [Path(huggingface_hub.hf_hub_download(name, f, revision=revision)) for f in files]
    return paths[0].parents[files[0].count("/")]
