"""What the calls of a run have returned, until it is committed."""

from copy import deepcopy
from dataclasses import replace

from graph_store import Change, Node, Submission


class Outputs:
    """Neighbours that only add nodes become one change, which has the same effect."""

    def __init__(self, author: str) -> None:
        self._author = author
        self._submissions: list[Submission] = []
        self._added: list[Node] = []
        self._depth = 0
        self._cursor: int | None = None

    def keep(self, change: Change, source: Node) -> None:
        nodes, stamp = _copies(change.nodes), source.stamp
        others = change.revisions or change.retracted_nodes or change.retracted_edges
        if others or change.edges or change.blobs:
            copy = Change()
            copy.extend(replace(change, nodes=nodes, revisions=_copies(change.revisions)))
            self._close()
            self._submissions.append(Submission(copy, self._author, stamp.depth + 1, stamp.serial))
            return
        if stamp.depth != self._depth:
            self._close()
        self._added += nodes
        self._depth, self._cursor = stamp.depth, stamp.serial

    def take(self) -> list[Submission]:
        self._close()
        taken, self._submissions = self._submissions, []
        return taken

    def _close(self) -> None:
        if self._cursor is not None:
            merged = Submission(Change(self._added), self._author, self._depth + 1, self._cursor)
            self._submissions.append(merged)
            self._added, self._cursor = [], None


def _copies(nodes: list[Node]) -> list[Node]:
    """The module's next call may alter a list or dictionary that it put into this output."""
    return [
        replace(node, attributes=deepcopy(dict(node.attributes))) if node.attributes else node
        for node in nodes
    ]
