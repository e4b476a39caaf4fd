"""Letting hundreds wait for a node each: they share queries, and wake only for their own node."""

import asyncio
from collections.abc import Iterable

from graph_store import Change, Node, Store, StoreError


class Awaited:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._futures: dict[str, list[asyncio.Future[Node | None]]] = {}
        self._due: set[str] = set()

    @property
    def is_in_use(self) -> bool:
        return bool(self._futures)

    async def next(self, id: str) -> Node | None:
        """The node once it is on disk, or None after `wake_all`."""
        future: asyncio.Future[Node | None] = asyncio.get_running_loop().create_future()
        (futures := self._futures.setdefault(id, [])).append(future)
        if not self._due:
            future.get_loop().call_soon(self._look)
        self._due.add(id)
        try:
            return await future
        finally:
            futures.remove(future)
            if not futures and self._futures.get(id) is futures:
                del self._futures[id]

    def announce(self, changes: Iterable[Change]) -> None:
        if self._futures:
            self._due.update(n.id for change in changes for n in (*change.nodes, *change.revisions))
            self._look()

    def wake_all(self) -> None:
        for id in list(self._futures):
            self._wake(id, None)

    def _look(self) -> None:
        ids, self._due = self._due & self._futures.keys(), set()
        found: dict[str, Node | None]
        try:
            found = {**self._store.view().by_id(ids)}
        except (StoreError, UnicodeError):
            # Each finds out for itself whether the trouble is with its own node.
            found = dict.fromkeys(ids)
        for id, node in found.items():
            self._wake(id, node)

    def _wake(self, id: str, node: Node | None) -> None:
        for future in self._futures.pop(id):
            if not future.done():
                future.set_result(node)
