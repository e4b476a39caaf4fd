"""Erasing: one transaction takes nodes out of the tables, then a sweep takes them off the disk."""

import json
import shutil
import sqlite3
import time
import uuid
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from graph_store import _writer
from graph_store._blobs import Blobs
from graph_store._database import sync_folder
from graph_store._errors import InvalidChangeError, StoreError
from graph_store._model import Change, Node, node_id
from graph_store._numbers import last_number, unwritten_numbers
from graph_store._rows import VALUE_COLUMNS, node_values
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType
from graph_store.records import ErasureRecord

CACHE_FOLDER = "cache"
"""In a store's folder: files that are made from the graph again when they are missing."""
_MARKER = "erasing"
"""This file exists from before the transaction until the sweep has finished."""
_AUTHOR = "forget"
_AMONG = "IN (SELECT value FROM json_each(?1))"
_BY_ID = "nodes INDEXED BY nodes_by_id"
"""Else SQLite may go through all nodes of a type, or all replaced ones, for each id."""


@dataclass(frozen=True)
class Erasure:
    nodes: Collection[str] = ()
    """They go with all revisions and edges, and with all that was derived from them."""
    kept: Sequence[Node] = ()
    """These stay, and so does what was derived from them. Each loses its erased sources, and the
    value given here replaces its whole history, without waking any module."""
    added: Sequence[Node] = ()

    def __bool__(self) -> bool:
        return bool(self.nodes or self.kept or self.added)


@dataclass(frozen=True)
class Erased:
    ids: frozenset[str]
    counts: dict[str, int]
    """By type."""


def reach(graph: GraphView, erasure: Erasure) -> Erased:
    """What the erasure would take."""
    ids = graph.descendants(erasure.nodes, sparing=[node.id for node in erasure.kept])
    return Erased(frozenset(ids), dict(sorted(Counter(graph.types_of(ids).values()).items())))


def erase(
    connection: sqlite3.Connection,
    blobs: Blobs,
    folder: Path,
    graph: GraphView,
    erasure: Erasure,
    erased: Erased,
) -> None:
    (folder / _MARKER).touch()
    sync_folder(folder)
    nodes, added = sum(erased.counts.values()), list(erasure.added)
    totals = ErasureRecord(nodes=nodes)
    if NodeType.TOUR in erased.counts:
        totals = ErasureRecord(nodes=nodes, last_tour=last_number(graph))
        added += [n for n in unwritten_numbers(graph) if erased.ids.isdisjoint(n.derived_from)]
    id = node_id(NodeType.ERASURE, uuid.uuid4().hex)
    record = Node(id, NodeType.ERASURE, observed_at=time.time(), attributes=totals.attributes)
    ids = (json.dumps(list(erased.ids)),)
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("BEGIN IMMEDIATE")
    try:
        connection.execute(f"DELETE FROM nodes WHERE id {_AMONG}", ids)
        connection.execute(f"DELETE FROM edges WHERE source {_AMONG} OR target {_AMONG}", ids)
        connection.execute(f"DELETE FROM derivations WHERE source {_AMONG} OR node {_AMONG}", ids)
        kept = json.dumps([node.id for node in erasure.kept])
        connection.execute(f"DELETE FROM derivations WHERE node {_AMONG}", (kept,))
        for node in erasure.kept:
            _overwrite(connection, node, erased.ids)
        change = Change([*added, record])
        _writer.apply(connection, blobs, _writer.Submission(change, _AUTHOR))
        connection.execute("COMMIT")
    except BaseException:
        if connection.in_transaction:
            connection.execute("ROLLBACK")
        raise


def _overwrite(connection: sqlite3.Connection, node: Node, erased: frozenset[str]) -> None:
    query = f"SELECT min(inserted_at) FROM {_BY_ID} WHERE id = ? AND type = ?"
    (first_stored,) = connection.execute(query, (node.id, str(node.type))).fetchone()
    if first_stored is None:
        raise InvalidChangeError(f"node {node.id} cannot be kept: the store has no such node")
    sources = tuple(source for source in node.derived_from if source not in erased)
    values = node_values(replace(node, derived_from=sources), retracted=False)
    connection.execute(f"DELETE FROM {_BY_ID} WHERE id = ? AND until IS NOT NULL", (node.id,))
    connection.execute(
        f"UPDATE nodes SET ({VALUE_COLUMNS}, inserted_at, revision) = ({'?,' * 13}1) WHERE id = ?",
        (*values, first_stored, node.id),
    )
    connection.executemany(
        "INSERT OR IGNORE INTO derivations VALUES (?, ?)", [(id, node.id) for id in sources]
    )


def sweep(connection: sqlite3.Connection, blobs: Blobs, folder: Path) -> None:
    """Remove every trace of what is no longer in the tables. It may be repeated."""
    if not (folder / _MARKER).exists():
        return
    query = "SELECT value FROM nodes, json_each(nodes.blobs) WHERE blobs != '{}'"
    blobs.keep_only({name for (name,) in connection.execute(query)})
    if (folder / CACHE_FOLDER).exists():
        # A search may be writing there, so the folder leaves its reach first.
        (folder / CACHE_FOLDER).rename(folder / f"{CACHE_FOLDER}.{uuid.uuid4().hex}.erased")
    for cache in folder.glob(f"{CACHE_FOLDER}.*.erased"):
        shutil.rmtree(cache)
    # Pages that were rearranged earlier hold stray copies of rows, which only a rebuild removes.
    connection.execute("VACUUM")
    is_blocked, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_blocked:
        raise StoreError(
            f"it is out of the graph, but a program that is reading {folder} keeps traces of it on"
            " the disk; they go when tourgraph next opens or closes the store for writing"
        )
    sync_folder(folder)
    (folder / _MARKER).unlink()
