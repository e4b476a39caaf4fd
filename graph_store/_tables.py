"""Inserting many rows with one statement, which spares Python's and SQLite's cost for each."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any

from graph_store._rows import NODE_COLUMNS

_ROWS_AT_ONCE = (256, 32, 4, 1)
"""Few sizes, so that their prepared statements stay cached."""
# By default SQLite would keep a journal to undo the statement, but the caller undoes it.
_INTO_NODES = f"OR FAIL INTO nodes ({NODE_COLUMNS})"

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
        self._insert(_INTO_NODES, self.nodes)

    def _insert(self, into: str, rows: list[Row]) -> None:
        for part in in_parts(rows):
            statement = _insertion(into, len(part), len(part[0]))
            self._connection.execute(statement, [*chain.from_iterable(part)])
        rows.clear()


@cache
def _insertion(into: str, rows: int, columns: int) -> str:
    return f"INSERT {into} VALUES {','.join([f'({marks(columns)})'] * rows)}"


def in_parts(items: list[Any]) -> list[list[Any]]:
    if len(items) == 1:
        return [items]
    parts, start = [], 0
    for size in _ROWS_AT_ONCE:
        while len(items) - start >= size:
            parts.append(items[start : start + size])
            start += size
    return parts


def marks(count: int) -> str:
    return ",".join("?" * count)
