"""Keeping work that began before an erasure from bringing erased things back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from graph_store import Change, Store, StoreError

_REMEMBERED = 4
"""No turn or speech outlasts so many erasures."""


class OutdatedError(Exception):
    """Something was erased while a module worked, so it must begin its batch again."""


class Erasures:
    def __init__(self) -> None:
        self.era = 0
        """Goes up when an erasure begins, and when it ends."""
        self._recent: list[tuple[int, frozenset[str]]] = []
        """Replaced and never changed, since another thread reads it."""

    @property
    def is_under_way(self) -> bool:
        return bool(self.era % 2)

    @contextmanager
    def under_way(self, ids: frozenset[str]) -> Iterator[None]:
        self.era += 1
        try:
            yield
        finally:
            self._recent = [*self._recent, (self.era + 1, ids)][-_REMEMBERED:]
            self.era += 1

    def took(self, id: str, *, after: int = 0) -> bool:
        return any(id in ids for era, ids in self._recent if era > after)

    def without_erased(self, change: Change, store: Store) -> Change:
        """Leaves out what rests on erased nodes, like the outcome of speaking an erased reply."""
        if not self._recent:
            return change
        try:
            written = [*change.nodes, *change.revisions]
            named = {source for node in written for source in node.derived_from}
            named |= {end for edge in change.edges for end in (edge.source, edge.target)}
            gone = set(filter(self.took, named - {node.id for node in written}))
            gone -= set(store.view().types_of(gone))
        except (AttributeError, TypeError, StoreError):
            return change  # The store will say what is wrong.
        if not gone:
            return change
        while more := {n.id for n in written if not gone.isdisjoint(n.derived_from)} - gone:
            gone |= more
        return replace(
            change,
            nodes=[node for node in change.nodes if node.id not in gone],
            revisions=[node for node in change.revisions if node.id not in gone],
            edges=[edge for edge in change.edges if gone.isdisjoint((edge.source, edge.target))],
        )
