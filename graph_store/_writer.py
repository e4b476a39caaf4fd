"""Applying changes to the tables."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from graph_store._blobs import Blobs
from graph_store._errors import InvalidChangeError
from graph_store._model import Change, Edge, Node
from graph_store._numbers import unwritten_numbers
from graph_store._recent import Recent
from graph_store._rows import VALUE_COLUMNS, check_probability, node_values
from graph_store._tables import Row, Tables
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType

_MALFORMED = (AttributeError, OverflowError, TypeError, UnicodeError, sqlite3.ProgrammingError)
_TOUR = NodeType.TOUR.value
_LAST = "coalesce((SELECT seq FROM sqlite_sequence WHERE name = '{}'), 0)"
_LAST_SEQ = f"SELECT {_LAST.format('changes')}"
_LAST_SEQ_AND_SERIAL = (
    f"{_LAST_SEQ}, max(coalesce(max(serial), 0), {_LAST.format('nodes')}) FROM nodes"
)


@dataclass(frozen=True, slots=True)
class Submission:
    """A change with its origin."""

    change: Change
    author: str
    depth: int = 0
    cursor: int | None = None
    """Moves the author's cursor to this serial in the same commit."""


@dataclass(frozen=True, slots=True)
class Receipt:
    seq: int
    """The graph as of this number includes the change."""
    types: frozenset[str]
    """The types of the nodes that it really wrote."""


Results = list[Receipt | InvalidChangeError]


def commit(
    connection: sqlite3.Connection, blobs: Blobs, recent: Recent, submissions: Sequence[Submission]
) -> tuple[Results, int]:
    """One transaction for all. Also gives the last sequence number."""
    results: Results
    try:
        with _transaction(connection):
            application = _Application(connection, blobs)
            results = [*application.apply(submissions)]
        recent.extend(application.rows)
        return results, application.last_seq
    except InvalidChangeError:
        recent.clear()
        # Savepoints cost more than the rows do, so they are only used to find out whose it was.
        with _transaction(connection):
            results, seq = [*_apply_apart(connection, blobs, submissions)], last_seq(connection)
        return results, seq


def apply(connection: sqlite3.Connection, blobs: Blobs, submission: Submission) -> Receipt:
    """Add a change to the caller's transaction."""
    return _Application(connection, blobs).apply([submission])[0]


def _apply_apart(
    connection: sqlite3.Connection, blobs: Blobs, submissions: Sequence[Submission]
) -> Iterator[Receipt | InvalidChangeError]:
    stuck: set[str] = set()
    for submission in submissions:
        moves_cursor = submission.cursor is not None
        if moves_cursor and submission.author in stuck:
            yield InvalidChangeError(f"an earlier change of {submission.author} was refused")
            continue
        connection.execute("SAVEPOINT change")
        try:
            yield apply(connection, blobs, submission)
        except InvalidChangeError as error:
            connection.execute("ROLLBACK TO change")
            if moves_cursor:
                stuck.add(submission.author)
            yield error
        connection.execute("RELEASE change")


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    except BaseException:
        if connection.in_transaction:
            connection.execute("ROLLBACK")
        raise


def last_seq(connection: sqlite3.Connection) -> int:
    return int(connection.execute(_LAST_SEQ).fetchone()[0])


class _Application:
    """Changes on their way into an open transaction. After an error it must be rolled back."""

    # These describe the change in hand.
    _submission: Submission
    _seq: int
    _types: set[str]
    _wrote: bool

    def __init__(self, connection: sqlite3.Connection, blobs: Blobs) -> None:
        self.last_seq, self._serial = connection.execute(_LAST_SEQ_AND_SERIAL).fetchone()
        self.rows: list[Row] = []
        self._tables = Tables(connection)
        self._execute = self._tables.execute
        self._blobs = blobs
        self._now = time.time()
        self._used: set[str] = set()
        self._live: set[str] = set()

    def apply(self, submissions: Sequence[Submission]) -> list[Receipt]:
        try:
            self._used = self._tables.used_ids(
                node.id
                for change in (submission.change for submission in submissions)
                for node in (*change.nodes, *change.revisions, *change.retracted_nodes)
            )
            receipts = [self._submit(submission) for submission in submissions]
            self._tables.flush()
        except _MALFORMED as error:
            raise InvalidChangeError(f"a malformed change: {error}") from error
        return receipts

    def _submit(self, submission: Submission) -> Receipt:
        self._submission, self._seq = submission, self.last_seq + 1
        self._types, self._wrote = set(), False
        self._apply(submission.change)
        if submission.cursor is not None:
            self._tables.cursors[submission.author] = submission.cursor
        if self._wrote:
            self._tables.changes.append((self._seq, submission.author, self._now))
            self.last_seq = self._seq
        return Receipt(self.last_seq, frozenset(self._types))

    def _apply(self, change: Change) -> None:
        for node in change.nodes:
            self._put_node(node, revise=False)
        for node in change.revisions:
            self._put_node(node, revise=True)
        for edge in change.retracted_edges:
            self._put_edge(edge, retracted=True)
        for edge in change.edges:
            self._check_ends(edge)
            self._put_edge(edge, retracted=False)
        for node in change.retracted_nodes:
            if self._put_node(node, revise=True, retracted=True):
                self._retract_edges_of(node)

    def _put_node(self, node: Node, *, revise: bool, retracted: bool = False) -> bool:
        values = node_values(node, retracted=retracted)
        revision = 1
        if node.id in self._used:
            current = self._execute(
                f"SELECT {VALUE_COLUMNS}, serial, revision FROM nodes WHERE id = ?"
                " ORDER BY revision DESC LIMIT 1",
                (node.id,),
            ).fetchone()
            *old, by_person, _, serial, revision = current
            if old[1] != node.type:
                raise InvalidChangeError(f"node {node.id} is a {old[1]}, not a {node.type}")
            if not revise or current[:-2] == values or by_person > node.by_person:
                return False
            self._execute("UPDATE nodes SET until = ? WHERE serial = ?", (self._seq, serial))
            revision += 1
        elif retracted:
            return False
        elif node.type == _TOUR:
            self._write_numbers()
        if node.blobs:
            self._store_blobs(node)
        submission = self._submission
        self._serial += 1
        stamp = submission.author, self._now, self._seq, self._serial, revision, submission.depth
        self._tables.nodes.append(row := values + stamp)
        self.rows.append(row)
        for source in node.derived_from:
            self._tables.derivations.append((source, node.id))
        self._used.add(node.id)
        if retracted:
            self._live.discard(node.id)
        else:
            self._live.add(node.id)
        self._types.add(node.type)
        self._wrote = True
        return True

    def _write_numbers(self) -> None:
        """Of the tours before this change, since the one that it adds may be older."""
        before = GraphView(
            lambda *query: self._execute(*query).fetchall(), self._blobs, Recent(), self.last_seq
        )
        for node in unwritten_numbers(before):
            self._put_node(node, revise=False)

    def _store_blobs(self, node: Node) -> None:
        for name in node.blobs.values():
            if (data := self._submission.change.blobs.get(name)) is not None:
                self._blobs.write(data)
            if name not in self._blobs:
                raise InvalidChangeError(f"node {node.id} names a blob that was not attached")

    def _check_ends(self, edge: Edge) -> None:
        if not edge.relation or not isinstance(edge.relation, str):
            raise InvalidChangeError(f"the edge from {edge.source} needs a relation")
        for end in {edge.source, edge.target} - self._live:
            if not self._execute("SELECT 1 FROM nodes WHERE id = ?", (end,)).fetchone():
                raise InvalidChangeError(f"an edge `{edge.relation}` ends at no node: {end}")

    def _is_retracted(self, id: str) -> bool:
        return id not in self._live and bool(
            self._execute(
                "SELECT retracted FROM nodes WHERE id = ? ORDER BY revision DESC LIMIT 1", (id,)
            ).fetchone()[0]
        )

    def _put_edge(self, edge: Edge, *, retracted: bool) -> None:
        check_probability(edge.probability, f"the edge `{edge.relation}` from {edge.source}")
        # A lagging module may link a node that has been taken back since it looked.
        if not retracted and (self._is_retracted(edge.source) or self._is_retracted(edge.target)):
            return
        key = (edge.source, str(edge.relation), edge.target)
        values = (float(edge.probability), int(edge.by_person), int(retracted))
        where = "source = ? AND relation = ? AND target = ? AND until IS NULL"
        current = self._execute(
            f"SELECT probability, by_person, retracted FROM edges WHERE {where}", key
        ).fetchone()
        if current:
            if current == values or current[1] > edge.by_person:
                return
            self._execute(f"UPDATE edges SET until = ? WHERE {where}", (self._seq, *key))
        elif retracted:
            return
        self._execute(
            "INSERT OR REPLACE INTO edges VALUES (?, ?, ?, ?, NULL, ?, ?, ?)",
            (*key, self._seq, *values),
        )
        self._wrote = True

    def _retract_edges_of(self, node: Node) -> None:
        rows = self._execute(
            "SELECT source, relation, target, probability, by_person FROM edges"
            " WHERE (source = ?1 OR target = ?1) AND until IS NULL AND NOT retracted",
            (node.id,),
        ).fetchall()
        for row in rows:
            self._put_edge(Edge(*row), retracted=True)
