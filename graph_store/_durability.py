"""Syncing the write-ahead log apart from commits, so that one sync serves several of them.

With `synchronous = FULL`, SQLite syncs its log after each commit. With `NORMAL` it leaves out just
that sync, and keeps those that a checkpoint needs. Doing it here gives the same safety.
"""

import os
import threading
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from graph_store._errors import StoreError
from graph_store._permissions import PRIVATE_FILE
from graph_store._wal import LOG, log_damage

_RECORD = "synced"
"""This file holds a sequence number that was on disk. It is not synced itself, so it may lag."""


class Mark(NamedTuple):
    seq: int
    rows: int
    """Written since opening. It also counts a commit that only moves a cursor."""


def sync_for_reader(folder: Path) -> None:
    """Another process's commits can be read a moment before it has synced them."""
    with suppress(OSError), _open_log(folder) as log:  # There may be no log.
        _sync(log)


def refuse_damaged_log(folder: Path, last_seq: int) -> None:
    """SQLite drops all that follows a damaged frame, and a writer would overwrite it for good.

    A power cut may leave a hole too, but only among changes that nobody was told had been made.
    """
    try:
        damage = int((folder / _RECORD).read_bytes()) > last_seq and log_damage(folder)
    except FileNotFoundError:
        damage = log_damage(folder, for_certain=True)
    except ValueError:
        return  # Only a power cut or a full disk leaves it empty.
    if damage:
        raise StoreError(f"{damage}; `tourgraph recover` saves them")


class Durability:
    """How far the one writer has committed, and how far that is on disk."""

    def __init__(self, folder: Path, seq: int) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._failure: OSError | None = None
        # They stay open: SQLite removes its log only when the last connection closes.
        self._log: FileIO | None = None
        self._record: FileIO | None = None
        # A killed writer may have left its last commits unsynced.
        self.committed, self.synced = Mark(seq, 0), Mark(0, -1)

    @property
    def is_synced(self) -> bool:
        return self.synced == self.committed

    def check(self) -> None:
        """After a failed sync the system may drop the data, and let the next sync succeed."""
        if self._failure:
            raise StoreError(
                f"the disk failed to keep the store in {self._folder}: {self._failure};"
                " start tourgraph again"
            )

    def sync(self) -> None:
        with self._lock:
            self.check()
            if (mark := self.committed) == self.synced:
                return
            self._log = self._log or _open_log(self._folder)
            try:
                _sync(self._log)
            except OSError as error:
                self._failure = error
            self.check()
            self.synced = mark
            with suppress(OSError):
                self._record = self._record or _open_record(self._folder)
                self._record.seek(0)
                self._record.write(b"%20d" % mark.seq)

    def close(self) -> None:
        with self._lock:
            for file in filter(None, (self._log, self._record)):
                file.close()
            self._log = self._record = None


def _open_log(folder: Path) -> FileIO:
    # SQLite holds no lock on this file, so closing it here releases none.
    return FileIO(folder / LOG)


def _open_record(folder: Path) -> FileIO:
    """Without truncating it, which would give the file system more to sync."""
    return FileIO(os.open(folder / _RECORD, os.O_WRONLY | os.O_CREAT, PRIVATE_FILE), "w")


def _sync(log: FileIO) -> None:
    if os.fstat(log.fileno()).st_size:
        getattr(os, "fdatasync", os.fsync)(log.fileno())
