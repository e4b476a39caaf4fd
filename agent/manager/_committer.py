"""Group commit: all that arrives during one sync to disk shares the next."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from agent.manager._erasures import Erasures, OutdatedError
from graph_store import Erased, Erasure, GraphView, NodeType, Receipt, Store, StoreError, Submission

_LARGEST_GROUP = 1000


class Committer:
    def __init__(self, store: Store, on_commit: Callable[[frozenset[str]], None]) -> None:
        self._store = store
        self._on_commit = on_commit
        self._waiting: list[tuple[Submission, int | None, asyncio.Future[Receipt]]] = []
        self._writing = asyncio.Lock()
        self.erasures = Erasures()
        self._task: asyncio.Task[None] | None = None
        self.error: StoreError | None = None
        """Why the latest commit failed, if it did."""

    async def commit(self, submission: Submission, era: int | None = None) -> Receipt:
        """It is refused if anything has been erased since the `era` in which it was made."""
        future: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        self._waiting.append((submission, era, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        return await future

    async def flush(self) -> None:
        if self._task:
            await self._task
        async with self._writing:
            pass

    async def erase(self, choose: Callable[[GraphView], Erasure]) -> Erased:
        """Nothing is committed between the choice and the erasing."""
        async with self._writing:
            erasure = await asyncio.to_thread(choose, self._store.view())
            if not erasure:  # It may still have an earlier erasure to finish.
                return await asyncio.to_thread(self._store.erase, erasure)
            erased = await asyncio.to_thread(self._store.would_erase, erasure)
            try:
                with self.erasures.under_way(erased.ids):
                    return await asyncio.to_thread(self._store.erase, erasure)
            finally:
                self._on_commit(frozenset({NodeType.ERASURE, *(n.type for n in erasure.added)}))

    async def _run(self) -> None:
        while self._waiting:
            async with self._writing:
                await self._commit(self._next_group())

    def _next_group(self) -> list[tuple[Submission, asyncio.Future[Receipt]]]:
        group = []
        for submission, era, future in self._waiting[:_LARGEST_GROUP]:
            if era is None:
                change = self.erasures.without_erased(submission.change, self._store)
                group.append((replace(submission, change=change), future))
            elif era == self.erasures.era:
                group.append((submission, future))
            elif not future.done():
                future.set_exception(OutdatedError())
        del self._waiting[:_LARGEST_GROUP]
        return group

    async def _commit(self, group: list[tuple[Submission, asyncio.Future[Receipt]]]) -> None:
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
