"""Reading the graph as of one sequence number."""

import json
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from typing import Any

from graph_store._blobs import Blobs
from graph_store._model import Edge, Node
from graph_store._recent import Recent
from graph_store._rows import NODE_COLUMNS, node_from
from graph_store._tables import in_parts, marks
from graph_store._vocabulary import NodeType

Fetch = Callable[[str, Sequence[Any]], list[Any]]


class GraphView:
    """A read-only graph that only erasing changes. It may be used from any thread."""

    def __init__(self, fetch: Fetch, blobs: Blobs, recent: Recent, seq: int) -> None:
        self._fetch = fetch
        self._blobs = blobs
        self._recent = recent
        self.seq = seq

    def at(self, seq: int) -> "GraphView":
        """The graph as it was after an earlier change."""
        return GraphView(self._fetch, self._blobs, self._recent, min(seq, self.seq))

    def node(self, id: str) -> Node | None:
        query = (
            f"SELECT {NODE_COLUMNS} FROM nodes WHERE id = ? AND seq <= ?"
            " ORDER BY revision DESC LIMIT 1"
        )
        row = self._recent.node(id, self.seq)
        rows = [row] if row else self._fetch(query, (id, self.seq))
        node = node_from(rows[0]) if rows else None
        return None if node is None or node.stamp.retracted else node

    def by_id(self, ids: Collection[str]) -> dict[str, Node]:
        """Like `node` for each, but with few queries. Those that do not exist are left out."""
        recent = {id: self._recent.node(id, self.seq) for id in ids}
        rows = [row for row in recent.values() if row]
        for part in in_parts([id for id, row in recent.items() if not row]):
            rows += self._fetch(
                f"SELECT {NODE_COLUMNS} FROM nodes INDEXED BY nodes_by_id"
                f" WHERE id IN ({marks(len(part))}) AND seq <= ? AND (until IS NULL OR until > ?)",
                (*part, self.seq, self.seq),
            )
        return {node.id: node for node in map(node_from, rows) if not node.stamp.retracted}

    def nodes(
        self,
        type: str | None = None,
        *,
        tour: str | None = None,
        conversation: str | None = None,
        since: float | None = None,
        before: float | None = None,
        state: str | None = None,
        newest_first: bool = False,
        limit: int | None = None,
    ) -> list[Node]:
        """Nodes in the order observed, from `since` up to but not including `before`.

        `state` is the attribute that plans and proposals have.
        """
        where, values = _where(
            {
                "type = ?": type,
                "tour = ?": tour,
                "conversation = ?": conversation,
                "observed_at >= ?": since,
                "observed_at < ?": before,
                "json_extract(attributes, '$.state') = ?": state,
                "seq <= ? AND NOT retracted": self.seq,
            }
        )
        index = ""
        if conversation is not None or type is not None:
            index = f"INDEXED BY nodes_by_{'time' if conversation is None else 'conversation'}"
        order = "observed_at DESC, id DESC" if newest_first else "observed_at, id"
        # Two halves, so that replaced revisions cost nothing when reading the present.
        rows = self._fetch(
            f"SELECT {NODE_COLUMNS} FROM nodes {index} WHERE until IS NULL AND {where} UNION ALL"
            f" SELECT {NODE_COLUMNS} FROM nodes INDEXED BY nodes_replaced"
            f" WHERE until > ? AND {where} ORDER BY {order} LIMIT ?",
            (*values, self.seq, *values, -1 if limit is None else limit),
        )
        return [node_from(row) for row in rows]

    def edges(
        self, source: str | None = None, relation: str | None = None, target: str | None = None
    ) -> list[Edge]:
        where, values = _where(
            {
                "source = ?": source,
                "relation = ?": relation,
                "target = ?": target,
                "seq <= ? AND NOT retracted": self.seq,
                "(until IS NULL OR until > ?)": self.seq,
            }
        )
        rows = self._fetch(
            f"SELECT source, relation, target, probability, by_person FROM edges WHERE {where}"
            " ORDER BY source, relation, target",
            values,
        )
        return [Edge(s, r, t, probability, bool(person)) for s, r, t, probability, person in rows]

    def targets(self, source: str, relation: str) -> list[Node]:
        return self._existing([edge.target for edge in self.edges(source, relation)])

    def sources(self, relation: str, target: str) -> list[Node]:
        return self._existing([edge.source for edge in self.edges(None, relation, target)])

    def derived(self, source: str) -> list[Node]:
        """The nodes of which some revision was derived from this one."""
        rows = self._fetch("SELECT node FROM derivations WHERE source = ?", (source,))
        return self._existing([row[0] for row in rows])

    def history(self, id: str) -> list[Node]:
        """Every revision of a node, oldest first, retractions too."""
        rows = self._fetch(
            f"SELECT {NODE_COLUMNS} FROM nodes WHERE id = ? AND seq <= ? ORDER BY revision",
            (id, self.seq),
        )
        return [node_from(row) for row in rows]

    def revisions(
        self,
        *,
        tour: str | None = None,
        conversation: str | None = None,
        since: float | None = None,
        before: float | None = None,
        without: Collection[str] = (),
    ) -> list[Node]:
        """All that was ever written, but for the types `without`. It scans the whole table."""
        where, values = _where(
            {
                "tour = ?": tour,
                "conversation = ?": conversation,
                "observed_at >= ?": since,
                "observed_at < ?": before,
                "type NOT IN (SELECT value FROM json_each(?))": json.dumps(list(without)),
                "seq <= ?": self.seq,
            }
        )
        query = f"SELECT {NODE_COLUMNS} FROM nodes WHERE {where} ORDER BY serial"
        return [node_from(row) for row in self._fetch(query, values)]

    def descendants(self, ids: Collection[str], *, sparing: Collection[str] = ()) -> set[str]:
        """These ids, and all that was ever derived from them other than by way of `sparing`."""
        rows = self._fetch(
            "WITH RECURSIVE spared(id) AS (SELECT value FROM json_each(?2)), reached(id) AS ("
            " SELECT value FROM json_each(?1) WHERE value NOT IN spared UNION"
            " SELECT node FROM reached JOIN derivations ON source = id WHERE node NOT IN spared"
            ") SELECT id FROM reached",
            (json.dumps(list(ids)), json.dumps(list(sparing))),
        )
        return {row[0] for row in rows}

    def types_of(self, ids: Collection[str]) -> dict[str, str]:
        """By id, for those that were ever written."""
        query = "SELECT id, type FROM nodes WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._fetch(f"{query} AND seq <= ?", (json.dumps(list(ids)), self.seq)))

    def written(self, types: Collection[str], *, after: int, limit: int) -> list[Node]:
        """Revisions of nodes of these types in the order written, from serial `after` on."""
        if (rows := self._recent.written(types, after, limit, self.seq)) is not None:
            return [node_from(row) for row in rows]
        select = (
            f"SELECT {NODE_COLUMNS} FROM nodes INDEXED BY nodes_by_type"
            " WHERE serial > ?1 AND seq <= ?2 AND type = ?"
        )
        selects = " UNION ALL ".join(f"{select}{n + 4}" for n in range(len(types)))
        rows = self._fetch(f"{selects} ORDER BY serial LIMIT ?3", (after, self.seq, limit, *types))
        return [node_from(row) for row in rows]

    def count_written(self, types: Collection[str], *, after: int) -> int:
        return int(
            self._fetch(
                "SELECT count(*) FROM nodes INDEXED BY nodes_by_type"
                f" WHERE serial > ? AND type IN ({','.join('?' * len(types))})",
                (after, *types),
            )[0][0]
        )

    def version(self, types: Collection[str]) -> int:
        """The newest serial among these types: it moves when one changes, or anything is erased."""
        types = {*types, NodeType.ERASURE}
        query = "SELECT serial FROM nodes WHERE type = ? AND seq <= ? ORDER BY serial DESC LIMIT 1"
        serials = (row[0] for type in types for row in self._fetch(query, (type, self.seq)))
        return int(max(serials, default=0))

    def types(self) -> list[str]:
        """Every type of which a node was written."""
        query, found = "SELECT min(type) FROM nodes WHERE type > ?", [""]
        while type := self._fetch(query, found[-1:])[0][0]:
            found.append(type)
        return found[1:]

    def changes(self, after: int) -> list[tuple[int, str, float]]:
        """The sequence number, author and time of each change after this one."""
        query = "SELECT seq, author, inserted_at FROM changes WHERE seq > ? AND seq <= ?"
        return self._fetch(f"{query} ORDER BY seq", (after, self.seq))

    def written_after_change(self, seq: int) -> list[Node]:
        """Revisions of all types, in the order written."""
        between = (self._first_serial_after(seq), self._first_serial_after(self.seq))
        query = f"SELECT {NODE_COLUMNS} FROM nodes WHERE serial >= ? AND serial < ? ORDER BY serial"
        return [node_from(row) for row in self._fetch(query, between)]

    def edges_written_after_change(self, seq: int) -> list[tuple[int, Edge, bool]]:
        """Each with its change, and whether it was retracted there. It scans the whole table."""
        rows = self._fetch(
            "SELECT seq, source, relation, target, probability, by_person, retracted FROM edges"
            " WHERE seq > ? AND seq <= ?",
            (seq, self.seq),
        )
        return [(n, Edge(s, r, t, p, bool(by)), bool(gone)) for n, s, r, t, p, by, gone in rows]

    def _first_serial_after(self, seq: int) -> int:
        """Serials rise with sequence numbers, so this needs no index of its own."""

        def is_later(serial: int) -> bool:
            query = "SELECT seq FROM nodes WHERE serial >= ? ORDER BY serial LIMIT 1"
            return all(row[0] > seq for row in self._fetch(query, (serial,)))

        last = self._fetch("SELECT max(serial) FROM nodes", ())[0][0] or 0
        return bisect_left(range(last + 1), True, key=is_later)

    def blob(self, name: str) -> bytes:
        return self._blobs.read(name)

    def _existing(self, ids: list[str]) -> list[Node]:
        nodes = [node for id in ids if (node := self.node(id))]
        return sorted(nodes, key=lambda node: (node.observed_at, node.id))


def _where(conditions: dict[str, Any]) -> tuple[str, list[Any]]:
    given = {sql: value for sql, value in conditions.items() if value is not None}
    return " AND ".join(given), list(given.values())
