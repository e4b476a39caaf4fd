"""What a reader hands back, before place names from a side file are attached."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.recordings._model import Recording


@dataclass(frozen=True)
class Source:
    recording: Recording
    start: float
    end: float
    pictures: Sequence[tuple[str, float]] = ()
    """The path and time of each picture that has a file name."""


def fingerprint(parts: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(f"{part!a}\n".encode())
    return digest.hexdigest()


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
