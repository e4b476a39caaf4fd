"""Inserting many rows with one statement, which spares Python's and SQLite's cost for each."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from graph_store._rows import NODE_COLUMNS

_ROWS_AT_ONCE = (256, 32, 4, 1)
"""Few sizes, so that their prepared statements stay cached."""

Row = tuple[Any, ...]


class Tables:
    """Rows wait in these lists until `flush`, or until a statement might read them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.nodes: list[Row] = []
        self.derivations: list[Row] = []
        self.changes: list[Row] = []
        self.cursors: dict[str, int] = {}

    def execute(self, statement: str, values: Sequence[Any]) -> sqlite3.Cursor:
        """For nodes and edges only."""
        if self.nodes:
            self._flush_nodes()
        return self._connection.execute(statement, values)

    def used_ids(self, ids: Iterable[str]) -> set[str]:
        used: set[str] = set()
        for part in in_parts(list(ids)):
            query = f"SELECT DISTINCT id FROM nodes WHERE id IN ({marks(len(part))})"
            used.update(id for (id,) in self.execute(query, part))
        return used

    def flush(self) -> None:
        self._flush_nodes()
        self._insert("OR IGNORE INTO derivations", self.derivations)
        self._insert("OR FAIL INTO changes", self.changes)
        self._insert("OR REPLACE INTO cursors", list(self.cursors.items()))
        self.cursors.clear()

    def _flush_nodes(self) -> None:
        # By default SQLite would keep a journal to undo the statement, but the caller undoes it.
        self._insert(f"OR FAIL INTO nodes ({NODE_COLUMNS})", self.nodes)

    def _insert(self, into: str, rows: list[Row]) -> None:
        for part in in_parts(rows):
            values = ",".join([f"({marks(len(part[0]))})"] * len(part))
            self._connection.execute(f"INSERT {into} VALUES {values}", [*chain.from_iterable(part)])
        rows.clear()


def in_parts(items: list[Any]) -> Iterator[list[Any]]:
    start = 0
    for size in _ROWS_AT_ONCE:
        while len(items) - start >= size:
            yield items[start : start + size]
            start += size


def marks(count: int) -> str:
    return ",".join("?" * count)
