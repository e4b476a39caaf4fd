"""Noticing that SQLite has lost acknowledged changes, which it does not say itself."""

import os
from contextlib import suppress
from io import FileIO
from pathlib import Path

from graph_store._errors import StoreError
from graph_store._permissions import PRIVATE_FILE
from graph_store._wal import log_damage

_SYNCED = "synced"
"""This file holds a sequence number that was on disk. It is not synced itself, so it may lag."""


def note_synced(folder: Path, seq: int) -> None:
    with suppress(OSError):
        # Truncating it would give the file system more to sync.
        descriptor = os.open(folder / _SYNCED, os.O_WRONLY | os.O_CREAT, PRIVATE_FILE)
        with FileIO(descriptor, "w") as file:
            file.write(b"%20d" % seq)


def synced_seq(folder: Path) -> int | None:
    try:
        return int((folder / _SYNCED).read_bytes())
    except (OSError, ValueError):
        return None


def refuse_damaged_log(folder: Path, last_seq: int) -> None:
    """SQLite drops all that follows a damaged frame, and a writer would overwrite it for good.

    A power cut may leave a hole too, but only in a commit that nobody was told had been made.
    """
    if (folder / _SYNCED).exists():  # Only a power cut or a full disk leaves it empty.
        damage = (synced_seq(folder) or 0) > last_seq and log_damage(folder)
    else:
        damage = log_damage(folder, for_certain=True)
    if damage:
        raise StoreError(f"{damage}; `tourgraph recover` saves them")
