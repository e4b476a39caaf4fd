"""Opening the SQLite file, and its format version."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import resources
from pathlib import Path

from graph_store._errors import StoreError
from graph_store._permissions import PRIVATE_FILE

FORMAT_VERSION = 1
DATABASE = "graph.sqlite"
_APPLICATION_ID = int.from_bytes(b"TGRF")
FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)
DAMAGED = "is damaged: see `tourgraph check` and `tourgraph recover`"


def store_error(folder: Path, doing: str, error: Exception) -> StoreError:
    is_damage = (
        getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
        or isinstance(error, UnicodeDecodeError)
        or str(error).startswith("Could not decode")
    )
    advice = f"; it {DAMAGED}" if is_damage else ""
    with suppress(OSError):  # SQLite says only "disk I/O error" if it cannot grow its index file.
        if "I/O error" in str(error) and shutil.disk_usage(folder).free < 1_000_000:
            advice = "; the disk is full"
    return StoreError(f"cannot {doing} the store in {folder}: {error}{advice}")


@contextmanager
def as_store_error(folder: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise store_error(folder, doing, error) from error


def create(folder: Path) -> None:
    """Make an empty database. It appears whole or not at all."""
    draft = folder / f"{DATABASE}.new"
    draft.unlink(missing_ok=True)
    draft.touch(PRIVATE_FILE)  # SQLite gives its log and index the database's mode.
    schema = resources.files("graph_store").joinpath("schema.sql").read_text()
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(
            f"BEGIN; {schema} PRAGMA application_id = {_APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT; PRAGMA journal_mode = WAL;"
        )
    draft.replace(folder / DATABASE)
    sync_folder(folder)


def connect(folder: Path, *, writing: bool) -> sqlite3.Connection:
    path = folder / DATABASE
    if not path.is_file():
        raise StoreError(f"there is no store in {folder}; `tourgraph import` makes one")
    options = "mode=rw" if writing else "mode=ro"
    if not writing and not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists():
        options += "&immutable=1"  # SQLite could not make its shared-memory file here.
    with as_store_error(folder, "open"):
        connection = sqlite3.connect(
            f"{path.resolve().as_uri()}?{options}",
            uri=True,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            _check_format(connection, folder)
            if writing:
                connection.execute("PRAGMA synchronous = FULL")
        except BaseException:
            connection.close()
            raise
    return connection


def _check_format(connection: sqlite3.Connection, folder: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise StoreError(
            f"{folder / DATABASE} is not a tourgraph store; if it was one, see `tourgraph recover`"
        )
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise StoreError(
            f"the store in {folder} has format {version}, from a newer tourgraph; this version"
            f" reads up to format {FORMAT_VERSION}. Upgrade tourgraph to open it."
        )


def sync_folder(folder: Path) -> None:
    """Make a rename in this folder survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
