"""Verifying a store."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from graph_store._blobs import Blobs
from graph_store._database import connect
from graph_store._errors import StoreError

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
    problems: list[str] = []
    with closing(connect(Path(folder), writing=False)) as connection:
        try:
            connection.execute("BEGIN")  # One snapshot, even while a daemon writes.
            for (line,) in connection.execute("PRAGMA integrity_check"):
                if line != "ok":
                    problems.append(f"the database is damaged: {line}")
            for message, query in _RULES.items():
                problems += [message.format(*row) for row in connection.execute(query)]
            problems += _damaged_blobs(connection, Blobs(Path(folder)))
        except sqlite3.Error as error:
            problems.append(f"the database is damaged: {error}")
    return problems


def _damaged_blobs(connection: sqlite3.Connection, blobs: Blobs) -> Iterator[str]:
    query = "SELECT DISTINCT id, blobs FROM nodes WHERE blobs != '{}' AND json_valid(blobs)"
    for id, names in connection.execute(query):
        for role, name in json.loads(names).items():
            try:
                blobs.read(name)
            except StoreError as error:
                yield f"the {role} of node {id}: {error}"
