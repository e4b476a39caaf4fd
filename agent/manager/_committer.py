"""Group commit: all that arrives during one sync to disk shares the next."""

import asyncio
from collections.abc import Callable

from graph_store import Receipt, Store, StoreError, Submission

_LARGEST_GROUP = 1000


class Committer:
    def __init__(self, store: Store, on_commit: Callable[[frozenset[str]], None]) -> None:
        self._store = store
        self._on_commit = on_commit
        self._waiting: list[tuple[Submission, asyncio.Future[Receipt]]] = []
        self._task: asyncio.Task[None] | None = None
        self.error: StoreError | None = None
        """Why the latest commit failed, if it did."""

    async def commit(self, submission: Submission) -> Receipt:
        future: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        self._waiting.append((submission, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        return await future

    async def flush(self) -> None:
        if self._task:
            await self._task

    async def _run(self) -> None:
        while group := self._waiting[:_LARGEST_GROUP]:
            del self._waiting[:_LARGEST_GROUP]
            results: list[Receipt | Exception]
            try:
                results = [*await asyncio.to_thread(self._store.commit, [s for s, _ in group])]
                self.error = None
            except Exception as error:
                self.error = error if isinstance(error, StoreError) else StoreError(str(error))
                results = [self.error] * len(group)
            types: set[str] = set()
            for (_, future), result in zip(group, results, strict=True):
                if isinstance(result, Receipt):
                    types |= result.types
                if future.done():
                    continue
                if isinstance(result, Receipt):
                    future.set_result(result)
                else:
                    future.set_exception(result)
            self._on_commit(frozenset(types))
