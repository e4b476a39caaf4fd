"""Verifying a store."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from graph_store._blobs import Blobs
from graph_store._database import DATABASE, connect
from graph_store._durability import synced_seq
from graph_store._errors import StoreError
from graph_store._pages import is_ours
from graph_store._wal import LOG, PAGE_SIZE, log_damage
from graph_store._writer import last_seq

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_IOERR")
_LIVE = "SELECT id FROM nodes WHERE until IS NULL AND NOT retracted"

# Each query lists what breaks one rule.
_RULES = {
    "node {} has {} current revisions": (
        "SELECT id, sum(until IS NULL) AS current FROM nodes GROUP BY id HAVING current != 1"
    ),
    "node {} belongs to change {}, which is missing": (
        "SELECT id, seq FROM nodes WHERE seq NOT IN (SELECT seq FROM changes)"
    ),
    "node {} has unreadable attributes": (
        "SELECT id FROM nodes"
        " WHERE NOT (json_valid(attributes) AND json_valid(blobs) AND json_valid(derived_from))"
    ),
    "node {} has probability {}": (
        "SELECT id, probability FROM nodes WHERE probability NOT BETWEEN 0 AND 1"
    ),
    "node {} was derived from {}, which is missing": (
        "SELECT node, source FROM derivations WHERE source NOT IN (SELECT id FROM nodes)"
    ),
    "the edge {} {} {} ends at a missing node": (
        "SELECT source, relation, target FROM edges WHERE until IS NULL AND NOT retracted"
        f" AND (source NOT IN ({_LIVE}) OR target NOT IN ({_LIVE}))"
    ),
    "module {} has read up to {}, past the last node": (
        "SELECT module, serial FROM cursors"
        " WHERE serial > coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'nodes'), 0)"
    ),
}


def check_store(folder: Path | str) -> list[str]:
    """What is wrong with the store: nothing, if it is whole."""
    folder = Path(folder)
    problems: list[str] = []
    damaged = f"{folder / DATABASE} is damaged"
    try:
        connection = connect(folder, writing=False)
    except StoreError as error:
        if cause := _why_unopened(folder / DATABASE, error):
            return list(filter(None, [log_damage(folder), f"{damaged}: {cause}"]))
        raise
    with closing(connection):
        connection.text_factory = partial(str, encoding="utf-8", errors="replace")
        connection.execute("BEGIN")  # One snapshot, even while a daemon writes.
        for found in (
            lost_changes(folder, connection),
            (f"{damaged}: {line}" for line in _damaged_pages(connection)),
            _broken_rules(connection),
            _damaged_blobs(connection, Blobs(folder)),
        ):
            try:
                problems.extend(found)
            except (sqlite3.Error, OSError, ValueError, AttributeError, TypeError) as error:
                problems.append(f"{damaged}: {error}")
    return list(dict.fromkeys(problems))


def lost_changes(folder: Path, connection: sqlite3.Connection) -> Iterator[str]:
    """It must be the first to read in its transaction, or a writer could get ahead of that."""
    synced, seq = synced_seq(folder), last_seq(connection)
    if synced is None:
        yield from filter(None, [log_damage(folder)])
    elif synced > seq:
        cause = log_damage(folder) or f"{folder / LOG} is damaged or missing"
        yield f"{cause}: the store ends at change {seq} of {synced}"


def _why_unopened(path: Path, error: StoreError) -> str | None:
    """None unless it is damage, rather than no store, a newer one or a lack of permission."""
    if not os.access(path, os.R_OK) or not path.is_file():
        return None
    with path.open("rb") as file:
        header = file.read(100)
    size = path.stat().st_size
    if not size:
        return "it is empty"
    if not is_ours(header):
        return "its header is not that of a tourgraph store"
    if size < (expected := int.from_bytes(header[28:32]) * PAGE_SIZE):
        return f"it is cut short, at {size} of {expected} bytes"
    code = getattr(error.__cause__, "sqlite_errorname", "")
    return str(error.__cause__) if code.startswith(_DAMAGE) else None


def _damaged_pages(connection: sqlite3.Connection) -> Iterator[str]:
    for (report,) in connection.execute("PRAGMA integrity_check(10)"):
        for line in report.splitlines():
            if line != "ok" and not line.startswith("***"):
                yield line


def _broken_rules(connection: sqlite3.Connection) -> Iterator[str]:
    for message, query in _RULES.items():
        yield from (message.format(*row) for row in connection.execute(query))
    # SQLite takes any bytes for text, but a reader fails on them.
    texts = "id || type || content || coalesce(conversation, '') || attributes || author"
    for id, data in connection.execute(f"SELECT id, CAST({texts} AS BLOB) FROM nodes"):
        try:
            data.decode()
        except UnicodeError:
            yield f"node {id} has unreadable text"


def _damaged_blobs(connection: sqlite3.Connection, blobs: Blobs) -> Iterator[str]:
    query = "SELECT DISTINCT id, blobs FROM nodes WHERE blobs != '{}' AND json_valid(blobs)"
    rows = connection.execute(query).fetchall()
    connection.execute("COMMIT")  # A `forget` need not wait while the blobs are read.
    for id, names in rows:
        for role, name in json.loads(names).items():
            try:
                blobs.read(name)
            except StoreError as error:
                if connection.execute(f"{query} AND id = ? AND blobs = ?", (id, names)).fetchall():
                    yield f"the {role} of node {id}: {error}"
