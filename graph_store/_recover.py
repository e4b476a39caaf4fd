"""Saving what can be read of a damaged store. SQLite would write to it, so never opens it."""

import io
import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from graph_store import _database, _erase
from graph_store._blobs import Blobs
from graph_store._database import DATABASE, FORMAT_VERSION, as_store_error
from graph_store._destination import new_store
from graph_store._durability import synced_seq
from graph_store._errors import StoreError
from graph_store._pages import Pages, is_ours
from graph_store._salvage import Salvage
from graph_store._wal import LOG, read_log
from graph_store._writer import last_seq


@dataclass(frozen=True)
class Recovered:
    nodes: int
    blobs: int
    lost: list[str]
    """One sentence for each loss."""


def recover_store(source: Path, target: Path) -> Recovered:
    """Write a new store that passes `check_store`."""
    if not any((source / name).is_file() for name in (DATABASE, LOG)):
        raise StoreError(f"there is no store in {source}")
    with as_store_error(target, "write"), new_store(source, target) as draft:
        _database.create(draft)
        with closing(sqlite3.connect(draft / DATABASE, isolation_level=None)) as connection:
            connection.execute("BEGIN")
            before = _state(source)
            lost = _read_rows(source, connection)
            (nodes,) = connection.execute(
                "SELECT count(*) FROM nodes WHERE until IS NULL AND NOT retracted"
            ).fetchone()
            if _state(source) != before:
                raise StoreError(f"a program is writing to the store in {source}; stop it first")
            if lost and not nodes:
                raise StoreError(f"no node can be read in {source / DATABASE}")
            lost += _copy_blobs(connection, Blobs(source), Blobs(draft))
            (blobs,) = connection.execute(
                "SELECT count(DISTINCT value) FROM nodes, json_each(blobs)"
            ).fetchone()
            connection.execute("COMMIT")
    return Recovered(nodes, blobs, lost)


def _state(folder: Path) -> list[tuple[int, int]]:
    found = [path.stat() for path in (folder / DATABASE, folder / LOG) if path.exists()]
    return [(stat.st_size, stat.st_mtime_ns) for stat in found if stat.st_size]


def _read_rows(source: Path, connection: sqlite3.Connection) -> list[str]:
    log, salvage, path = read_log(source), Salvage(connection), source / DATABASE
    is_damaged, is_erasing = log.damaged_at is not None, (source / _erase._MARKER).exists()
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb", buffering=0)) if path.exists() else io.BytesIO()
        pages = Pages(file, log)
        version = int.from_bytes(pages.header[60:64])
        if is_ours(pages.header) and FORMAT_VERSION < version < 256:  # Higher is damage.
            raise StoreError(
                f"the store in {source} has format {version}, from a newer tourgraph."
                " Upgrade tourgraph to recover it."
            )
        for records in pages.records(superseded=is_damaged and not is_erasing):
            salvage.take(records)
    lost = salvage.finish()
    if (seq := last_seq(connection)) < (synced := synced_seq(source) or 0):
        lost.append(f"all after change {seq} is lost, up to change {synced} at least")
    if is_damaged and is_erasing:
        lost.append("a `forget` was under way and may be lost; run it again")
    return lost


def _copy_blobs(connection: sqlite3.Connection, original: Blobs, copy: Blobs) -> Iterator[str]:
    """A node whose blob is damaged stays, without it."""
    query = "SELECT DISTINCT id, blobs FROM nodes WHERE blobs != '{}'"
    for id, text in connection.execute(query).fetchall():
        kept = {}
        for role, name in json.loads(text).items():
            try:
                data = original.read(name)
            except StoreError as error:
                yield f"the {role} of node {id} is lost: {error}"
            else:
                copy.write(data)
                kept[role] = name
        connection.execute(
            "UPDATE nodes SET blobs = ? WHERE id = ? AND blobs = ?",
            (json.dumps(kept, ensure_ascii=False, separators=(",", ":")), id, text),
        )
