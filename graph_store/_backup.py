"""A copy that shares nothing with its original, made while the original is in use."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from graph_store._blobs import Blobs
from graph_store._check import lost_changes
from graph_store._database import DATABASE, as_store_error, connect
from graph_store._destination import new_store
from graph_store._errors import StoreError
from graph_store._permissions import PRIVATE_FILE

_ATTEMPTS = 5
_LAST_ERASURE = "SELECT max(serial) FROM nodes WHERE type = 'erasure'"


def back_up(source: Path, target: Path) -> None:
    """It holds every change acknowledged before the call, and nothing forgotten during it."""
    with as_store_error(source, "back up"), closing(connect(source, writing=False)) as original:
        if damage := next(lost_changes(source, original), None):
            raise _damaged(damage)
        with new_store(source, target) as draft:
            for _ in range(_ATTEMPTS):
                erasure = original.execute(_LAST_ERASURE).fetchall()
                names = _copy_database(original, draft / DATABASE)
                damage = _copy_blobs(names, Blobs(source), Blobs(draft))
                if original.execute(_LAST_ERASURE).fetchall() == erasure:
                    break
            else:
                raise StoreError(f"things in {source} are being forgotten all the time; try later")
            if damage:
                raise _damaged(damage)


def _damaged(cause: str) -> StoreError:
    return StoreError(f"no backup was made: {cause}. `tourgraph recover` copies all the rest.")


def _copy_database(original: sqlite3.Connection, path: Path) -> set[str]:
    """Gives the blobs that it names."""
    path.unlink(missing_ok=True)
    path.touch(PRIVATE_FILE)
    # One snapshot, rebuilt row by row: a copy of the pages could hold traces of what was erased.
    original.execute("VACUUM INTO ?", (str(path.resolve()),))
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        copy.execute("PRAGMA journal_mode = WAL")
        query = "SELECT value FROM nodes, json_each(blobs) WHERE blobs != '{}'"
        names = {name for (name,) in copy.execute(query)}
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    return names


def _copy_blobs(names: set[str], original: Blobs, copy: Blobs) -> str | None:
    """Gives the original's first fault. A hard link would share its damage, so none is made."""
    copy.keep_only(names)
    for name in sorted(names):
        if name not in copy:
            try:
                data = original.read(name)
            except StoreError as error:
                return str(error)
            copy.write(data)
    return None
