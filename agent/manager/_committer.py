"""Writing to the store in a thread of its own. A commit is on disk when it returns."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from agent.manager._erasures import Erasures, OutdatedError
from agent.manager._lane import Lane
from graph_store import (
    Change,
    Erased,
    Erasure,
    GraphView,
    InvalidChangeError,
    NodeType,
    Receipt,
    Store,
    StoreError,
    Submission,
)
from modules.services.threads import hand_over, submit

_LARGEST_GROUP = 1000

Results = list[Receipt | InvalidChangeError]


class Committer:
    def __init__(
        self,
        store: Store,
        on_commit: Callable[[set[str], dict[str, int], list[Change]], None],
        on_upset: Callable[[], None],
    ) -> None:
        """Both are called on the event loop.

        `on_commit` gets the types written, the cursors moved and the changes. `on_upset` follows
        an erasure, a failure, and the next success.
        """
        self.erasures = Erasures()
        self.error: StoreError | None = None
        """Why the latest commit failed, if it did."""
        self._store = store
        self._on_commit, self._on_upset = on_commit, on_upset
        self._writer = Lane("store writer")
        self._to_add: list[tuple[Submission, asyncio.Future[int]]] = []
        self._adding: asyncio.Task[None] | None = None

    def add(self, submission: Submission) -> asyncio.Future[int]:
        """Gives its sequence number once it is on disk. Those that come together share a commit."""
        future: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._to_add.append((submission, future))
        if self._adding is None or self._adding.done():
            self._adding = asyncio.create_task(self._add_all())
        return future

    def commit(self, submissions: Sequence[Submission], era: int | None) -> asyncio.Future[Results]:
        """It is refused if anything was erased since the `era` that it was made in."""
        work = partial(self._commit, submissions, era, asyncio.get_running_loop())
        return hand_over(work, self._writer.put, partial(self._committed, submissions))

    def commit_threadsafe(
        self, submissions: Sequence[Submission], era: int, loop: asyncio.AbstractEventLoop
    ) -> Future[Results]:
        def work() -> Results:
            results = self._commit(submissions, era, loop)
            loop.call_soon_threadsafe(self._committed, submissions, results)
            return results

        return submit(work, self._writer.put)

    async def erase(self, choose: Callable[[GraphView], Erasure]) -> Erased:
        """Nothing is committed between the choice and the erasing."""
        work = partial(self._erase, choose, asyncio.get_running_loop())
        # Once asked for, it happens, whether or not the caller still waits.
        return await asyncio.shield(hand_over(work, self._writer.put))

    async def flush(self) -> None:
        """Finish all that is under way, and let the thread go."""
        if self._adding:
            await self._adding
        await hand_over(lambda: None, self._writer.put)
        self._writer.let_go()

    # In the writing thread.

    def _commit(
        self, submissions: Sequence[Submission], era: int | None, loop: asyncio.AbstractEventLoop
    ) -> Results:
        if era is not None and era != self.erasures.era:
            raise OutdatedError
        try:
            if era is None and self.erasures.era:
                submissions = [
                    replace(one, change=self.erasures.without_erased(one.change, self._store))
                    for one in submissions
                ]
            return self._store.commit(submissions)
        except Exception as error:
            failure = _as_store_error(error)
            loop.call_soon_threadsafe(self._set_error, failure)
            raise failure from failure.__cause__

    def _erase(
        self, choose: Callable[[GraphView], Erasure], loop: asyncio.AbstractEventLoop
    ) -> Erased:
        erasure = choose(self._store.view())
        if not erasure:  # It may still have an earlier erasure to finish.
            return self._store.erase(erasure)
        try:
            with self.erasures.under_way(self._store.would_erase(erasure).ids):
                return self._store.erase(erasure)
        finally:
            types = {NodeType.ERASURE, *(node.type for node in erasure.added)}
            loop.call_soon_threadsafe(self._on_commit, types, {}, [])
            loop.call_soon_threadsafe(self._on_upset)

    # On the event loop.

    async def _add_all(self) -> None:
        while group := self._to_add[:_LARGEST_GROUP]:
            del self._to_add[:_LARGEST_GROUP]
            submissions, futures = zip(*group, strict=True)
            try:
                results = await self.commit(submissions, None)
            except StoreError as error:
                _fail(futures, error)
                continue
            for future, result in zip(futures, results, strict=True):
                if not isinstance(result, Receipt):
                    _fail([future], result)
                elif not future.done():
                    future.set_result(result.seq)

    def _committed(self, submissions: Sequence[Submission], results: Results) -> None:
        types: set[str] = set()
        cursors: dict[str, int] = {}
        changes = []
        for submission, result in zip(submissions, results, strict=True):
            if isinstance(result, Receipt):
                types |= result.types
                changes.append(submission.change)
                if submission.cursor is not None:
                    cursors[submission.author] = submission.cursor
        self._set_error(None)
        self._on_commit(types, cursors, changes)

    def _set_error(self, error: StoreError | None) -> None:
        if error or self.error:
            self.error = error
            self._on_upset()


async def accepted(committing: Future[Results] | asyncio.Future[Results]) -> None:
    """Wait for a commit, and raise if it refused a change."""
    for result in await asyncio.wrap_future(committing):
        if isinstance(result, InvalidChangeError):
            raise result


def _as_store_error(error: Exception) -> StoreError:
    return error if isinstance(error, StoreError) else StoreError(str(error))


def _fail(futures: Iterable[asyncio.Future[int]], error: Exception) -> None:
    for future in futures:
        if not future.done():
            future.set_exception(error)
