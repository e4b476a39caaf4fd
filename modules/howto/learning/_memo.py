"""Results that are costly to compute, kept in the cache between runs."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from modules.services.hub import cache_dir

_log = logging.getLogger(__name__)


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:24]


def remembered(
    topic: str, keys: Sequence[str], compute: Callable[[list[str]], Sequence[Any]]
) -> list[Any]:
    """`compute` gives a JSON value for each key that the cache lacks."""

    def read(database: sqlite3.Connection) -> None:
        for key in keys:
            query = "SELECT value FROM memo WHERE key = ?"
            if row := database.execute(query, [digest(topic, key)]).fetchone():
                found[key] = json.loads(row[0])

    found: dict[str, Any] = {}
    _in_database(read)
    if missing := [key for key in dict.fromkeys(keys) if key not in found]:
        found.update(zip(missing, compute(missing), strict=True))
        rows = [(digest(topic, key), json.dumps(found[key])) for key in missing]
        _in_database(lambda database: database.executemany("REPLACE INTO memo VALUES (?, ?)", rows))
    return [found[key] for key in keys]


def _in_database(work: Callable[[sqlite3.Connection], object]) -> None:
    """A cache that is damaged or cannot be written only costs time."""
    file = cache_dir() / "howto" / "memo.sqlite"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value TEXT)")
            work(database)
    except (OSError, sqlite3.Error) as error:
        _log.warning("Cannot use the cache %s, which may be deleted: %s", file, error)
