"""From loose records to tables that agree with each other, with an account of what is missing."""

import json
import math
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from graph_store._copy import RELINK
from graph_store._pages import Row
from graph_store._vocabulary import NodeType
from graph_store.records import TourRecord

_TEXT, _WHOLE, _NUMBER = (str,), (int,), (int, float)
_NOTHING = (type(None),)
_Shape = tuple[tuple[type, ...], ...]
_NODE: _Shape = (
    *(_NOTHING, _TEXT, _TEXT, _TEXT, _NUMBER, _NUMBER, _TEXT + _NOTHING, _TEXT + _NOTHING),
    *(_TEXT, _TEXT, _TEXT, _WHOLE, _WHOLE, _TEXT, _NUMBER, _WHOLE, _WHOLE, _WHOLE),
    _WHOLE + _NOTHING,
)
_CHANGE: _Shape = (_NOTHING, _TEXT, _NUMBER)
_EDGE: _Shape = (_TEXT, _TEXT, _TEXT, _WHOLE, _WHOLE + _NOTHING, _NUMBER, _WHOLE, _WHOLE)
_NAMED_NUMBER: _Shape = (_TEXT, _WHOLE)
# The indexes `nodes_by_id` and `edges_by_target` lie on other pages, and tell what was lost.
_NODE_ENTRY: _Shape = (_TEXT, _WHOLE, _WHOLE)
_EDGE_ENTRY: _Shape = (_TEXT, _TEXT, _TEXT, _WHOLE)
_BLOB = re.compile(r"[0-9a-f]{64}")
_LIVE = "SELECT id FROM nodes WHERE until IS NULL AND NOT retracted"
_KNOWN = "(SELECT id FROM nodes UNION SELECT id FROM node_entries)"
_LARGEST_COUNT = 2**40
# The end of a row is all numbers, so damage there shows only against other rows.
_DROP_GARBLED = """
    DELETE FROM nodes AS n WHERE revision > serial
    OR revision != (SELECT revision FROM node_entries WHERE serial = n.serial AND id = n.id)
    OR (inserted_at != (SELECT inserted_at FROM changes WHERE seq = n.seq) AND (
        seq < (SELECT seq FROM nodes WHERE serial < n.serial ORDER BY serial DESC LIMIT 1)
        OR seq > (SELECT seq FROM nodes WHERE serial > n.serial ORDER BY serial LIMIT 1)))
"""


class Salvage:
    """Fills an empty database, inside the caller's transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute("CREATE TEMP TABLE node_entries (id, revision, serial INTEGER PRIMARY KEY)")
        self._execute("CREATE TEMP TABLE edge_entries (target, relation, source, seq)")
        self._last: dict[str, int] = {}
        self._cursors: list[dict[str, int]] = []

    def take(self, records: list[Row]) -> None:
        """Those of one page. What each is shows in the types of its values."""
        pairs = [(values[0], values[1]) for _, values in records if _fits(values, _NAMED_NUMBER)]
        if pairs and records[0][0] is not None:
            self._last = {
                name: last for name, last in pairs if 0 < last < _LARGEST_COUNT
            } | self._last
        elif pairs and len(dict(pairs)) == len(pairs):
            self._cursors.append(dict(pairs))
        for rowid, values in records:
            if rowid is None:
                if _fits(values, _EDGE) and _is_edge(values):
                    self._insert("edges", values)
                elif _fits(values, _NODE_ENTRY):
                    self._insert("node_entries", values)
                elif _fits(values, _EDGE_ENTRY):
                    self._insert("edge_entries", values)
            elif 0 < rowid < _LARGEST_COUNT:
                if _fits(values, _NODE) and _is_node(values):
                    self._insert("nodes", [rowid, *values[1:]])
                elif _fits(values, _CHANGE) and _is_word(values[1]) and values[2] > 1:
                    self._insert("changes", [rowid, *values[1:]])

    def _insert(self, table: str, values: list[Any]) -> None:
        self._execute(
            f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(values))})", values
        )

    def finish(self) -> list[str]:
        """Make the tables agree, and say what is lost."""
        self._execute(
            "INSERT OR IGNORE INTO changes SELECT seq, author, inserted_at FROM nodes"
            " WHERE seq <= ?",
            (self._last.get("changes", _LARGEST_COUNT),),
        )
        self._execute("DELETE FROM nodes WHERE seq NOT IN (SELECT seq FROM changes)")
        self._execute(_DROP_GARBLED)
        lost = [*self._lost_nodes(), *self._lost_edges()]
        self._execute("UPDATE nodes SET until = 0")
        self._execute("UPDATE edges SET until = 0")
        lost += self._replace_tours()
        ends = "source NOT IN ({0}) OR target NOT IN ({0})"
        loose = f"FROM edges WHERE {ends.format('SELECT id FROM nodes')}"
        lost += _edges(
            "went with a node", self._execute(f"SELECT source, relation, target {loose}")
        )
        for statement in RELINK:
            self._execute(statement)
        loose = f"FROM edges WHERE until IS NULL AND NOT retracted AND ({ends.format(_LIVE)})"
        lost += _edges(
            "went with a node", self._execute(f"SELECT source, relation, target {loose}")
        )
        self._execute(f"DELETE {loose}")
        self._restore_counters()
        return lost

    def _lost_nodes(self) -> Iterator[str]:
        (highest,) = self._execute("SELECT coalesce(max(serial), 0) FROM nodes").fetchone()
        last = self._last.get("nodes")
        missing = self._execute(
            "SELECT id, revision, (SELECT max(revision) FROM nodes WHERE id = entry.id)"
            " FROM node_entries AS entry WHERE serial NOT IN (SELECT serial FROM nodes)"
            " AND serial BETWEEN 1 AND ? ORDER BY id, revision",
            (last or _LARGEST_COUNT,),
        ).fetchall()
        lines = {}
        for id, revision, kept in missing:
            if kept is None:
                lines[id] = f"node {id} is lost"
            elif kept < revision:
                lines[id] = f"node {id} is back at revision {kept} of {revision}"
            else:
                lines[f"{id} {revision}"] = f"node {id} has lost its earlier revision {revision}"
        named = self._execute(
            "SELECT source FROM edges UNION SELECT target FROM edges"
            " UNION SELECT value FROM nodes, json_each(derived_from) EXCEPT SELECT id FROM nodes"
        )
        lines |= {id: f"node {id} is lost" for (id,) in named}
        yield from lines.values()
        zeroed = "SELECT DISTINCT id FROM nodes WHERE instr(CAST(content AS BLOB), zeroblob(8))"
        for (id,) in self._execute(zeroed):
            yield f"node {id} is kept, but a part of its content is only zeros"
        (count,) = self._execute("SELECT count(*) FROM nodes").fetchone()
        unnamed = max(last or 0, highest) - count - len(missing)
        # Erasing leaves holes in the numbering too, but leaves the index whole.
        (is_explained,) = self._execute(
            "SELECT max(type = 'erasure') AND min(serial IN (SELECT serial FROM node_entries))"
            " FROM nodes"
        ).fetchone()
        if unnamed > 0 and not is_explained:
            yield f"up to {unnamed} revisions of nodes are lost without a trace in the index"
        if last is None:
            yield "the count of nodes is lost, so the newest may be missing unnoticed"

    def _lost_edges(self) -> list[str]:
        return _edges(
            "is lost, or is back at an earlier state",
            self._execute(
                f"SELECT source, relation, target FROM (SELECT source, relation, target, seq"
                f" FROM edge_entries WHERE source IN {_KNOWN} AND target IN {_KNOWN}"
                " EXCEPT SELECT source, relation, target, seq FROM edges)"
            ),
        )

    def _replace_tours(self) -> Iterator[str]:
        """Without its own node, nothing that is left of a tour would be found."""
        rows = self._execute(
            "SELECT tour, min(observed_at), max(observed_at) FROM nodes WHERE type IN (?, ?)"
            " AND tour NOT IN (SELECT id FROM nodes) GROUP BY tour",
            (NodeType.VISIT.value, NodeType.POSITION.value),
        ).fetchall()
        for id, start, end in rows:
            self._execute(
                "INSERT INTO nodes SELECT NULL, ?1, 'tour', 'recovered', 1, ?2, ?1, NULL, ?3, '{}',"
                " '[]', 0, 0, author, inserted_at, 1, 0, seq, 0 FROM changes"
                " ORDER BY seq DESC LIMIT 1",
                (id, start, json.dumps(TourRecord(ended_at=end, utc_offset=None).attributes)),
            )
            yield f"a tour called `recovered`, without clock or camera, stands in for {id}"

    def _restore_counters(self) -> None:
        """Numbers are never used twice, since replies and caches refer to them."""
        (seq,) = self._execute("SELECT coalesce(max(seq), 0) FROM edges").fetchone()
        for table, last in (("nodes", 0), ("changes", min(seq, _LARGEST_COUNT))):
            update = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
            self._execute(update, (self._last.get(table, last), table))
        types = {type for (type,) in self._execute("SELECT DISTINCT type FROM nodes")}
        # A page of the index `nodes_by_type` has the same form.
        pages = (page for page in self._cursors if page.keys() - types - set(NodeType))
        for module, serial in next(pages, {}).items():
            self._execute(
                "INSERT INTO cursors SELECT ?, min(?, seq) FROM sqlite_sequence"
                " WHERE name = 'nodes'",
                (module, serial),
            )


def _edges(fate: str, rows: Iterable[tuple[str, str, str]]) -> list[str]:
    return [f"the edge {' '.join(row)} {fate}" for row in dict.fromkeys(rows)]


def _fits(values: list[Any], shape: _Shape) -> bool:
    return len(values) == len(shape) and all(map(isinstance, values, shape))


def _is_word(*texts: str | None) -> bool:
    """Damage often leaves zeros."""
    return not any(text and "\0" in text for text in texts)


def _is_edge(values: list[Any]) -> bool:
    *words, seq, _, probability, by_person, retracted = values
    is_sound = seq > 0 and 0 <= probability <= 1 and {by_person, retracted} <= {0, 1}
    return is_sound and _is_word(*words)


def _is_node(values: list[Any]) -> bool:
    _, id, type, _, probability, observed_at, tour, _, *rest = values
    *texts, by_person, retracted, author, inserted_at, revision, _, seq, _ = rest
    with suppress(ValueError, RecursionError):
        attributes, blobs, sources = map(json.loads, texts)
        return (
            _is_word(id, type, tour, author)
            and 0 <= probability <= 1
            and math.isfinite(observed_at + inserted_at)
            and {by_person, retracted} <= {0, 1}
            and min(revision, seq, inserted_at) > 0
            and isinstance(attributes, dict)
            and isinstance(sources, list)
            and isinstance(blobs, dict)
            and all(_BLOB.fullmatch(str(name)) for name in blobs.values())
        )
    return False
