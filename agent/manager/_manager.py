"""The one way into the graph while the program runs."""

import asyncio
import math
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Self

from agent.manager._awaited import Awaited
from agent.manager._committer import Committer, Results
from agent.manager._lull import Lull
from agent.manager._runner import ModuleStatus, Runner
from graph_store import (
    Change,
    Erasure,
    GraphView,
    Node,
    Store,
    StoreError,
    Submission,
    TourgraphError,
)
from modules import Module


class Manager:
    """Commits each change, then wakes the modules that want its nodes. Use it in `async with`."""

    def __init__(
        self,
        store: Store,
        modules: Iterable[Module] = (),
        *,
        may_run: threading.Event | None = None,
    ) -> None:
        """`may_run` is kept clear during turns, for services that can pause in mid-request."""
        self._may_run = may_run or threading.Event()
        self._may_run.set()
        self.store = store
        self._modules = list(modules)
        _check_modules(self._modules)
        self._committer = Committer(store, self._on_commit, self._on_upset)
        self.erasures = self._committer.erasures
        self.first_seq = store.view().seq
        """Later changes were made while this manager had the store."""
        self.rewrite: Callable[[Node], Node] | None = None
        """Gets each new node before it is committed, and so before anything shows or speaks it."""
        self._runners: dict[str, Runner] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._progress = asyncio.Event()
        self._awaited = Awaited(store)
        self._turns = self._added = self._settling = 0
        self._lull = Lull(self.progressed)

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        cursors = self.store.cursors()
        for module in self._modules:
            module.started_after = self.first_seq
            runner = Runner(module, self, cursors.get(module.name, 0))
            if module.name not in cursors and not module.from_history:
                runner.cursor = self.view().version(runner.types)
                await self._committer.add(Submission(Change(), module.name, cursor=runner.cursor))
            self._runners[module.name] = runner
        self._tasks = [asyncio.create_task(r.run(), name=n) for n, r in self._runners.items()]
        for task in self._tasks:
            task.add_done_callback(lambda _: self._on_upset())
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._committer.flush()
        self._lull.begin()

    def view(self) -> GraphView:
        """The graph as it is on disk."""
        return self.store.view()

    async def add(self, change: Change, *, author: str = "user") -> int:
        """Return the change's sequence number once it is on disk."""
        for runner in self._runners.values():
            runner.suspect_nodes = 0
        self._added += 1
        self._rewrite(change)
        seq = await self._committer.add(Submission(change, author))
        self._lull.added(len(change.nodes) + len(change.revisions), seq)
        return seq

    async def erase(self, choose: Callable[[GraphView], Erasure]) -> dict[str, int]:
        """Erase what `choose` picks, and count it by type. Modules begin their batches again."""
        return (await self._committer.erase(choose)).counts

    async def settle(self, *modules: str) -> None:
        """Wait until these modules, or all, have nothing left. Raises if one cannot go on."""
        runners = [r for name, r in self._runners.items() if not modules or name in modules]
        await self._reach(runners, math.inf)

    async def catch_up(self) -> None:
        """Like `settle`, but it also returns while a robot adds more than can be kept up with."""
        runners, added = list(self._runners.values()), self._added
        while not _has_reached(runners, math.inf):
            types = {type for runner in runners for type in runner.types}
            serial = self.store.view().version(types)
            await self._reach(runners, serial)
            if self._added != added:
                runners = [runner for runner in runners if not runner.module.background]

    async def wait_for(self, id: str) -> Node:
        """Wait until this node exists. Raises if the store cannot be written, or it is erased."""
        era = self.erasures.era
        is_well = not self.store_error and not any(task.done() for task in self._tasks)
        # A crowd shares one query. Alone, it is quicker to look at once.
        node = await self._awaited.next(id) if is_well and self._awaited.is_in_use else None
        while node is None and (node := self.view().node(id)) is None:
            if self.erasures.took(id, after=era):
                raise TourgraphError("that was forgotten before it was finished")
            if self.store_error:
                raise self.store_error
            self._check_runners()
            node = await self._awaited.next(id)
        return node

    async def changes(self) -> AsyncIterator[GraphView]:
        """The graph now, and again whenever it has moved on. A slow reader skips states."""
        while True:
            view = self.view()
            yield view
            while self.view().seq == view.seq:
                await self._next_progress()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A person is waiting: background modules start nothing new meanwhile."""
        self._turns += 1
        self._may_run.clear()
        try:
            yield
        finally:
            self._turns -= 1
            if not self._turns:
                self._may_run.set()
            self.progressed()

    def status(self) -> list[ModuleStatus]:
        return [runner.status() for runner in self._runners.values()]

    @property
    def store_error(self) -> StoreError | None:
        """Why the latest write failed, if it did."""
        return self._committer.error

    # The rest serves the runners.

    def commit(self, submission: Submission, era: int) -> asyncio.Future[Results]:
        self._rewrite(submission.change)
        return self._committer.commit([submission], era)

    def commit_threadsafe(self, submissions: Sequence[Submission], era: int) -> Future[Results]:
        for submission in submissions:
            self._rewrite(submission.change)
        return self._committer.commit_threadsafe(submissions, era, self._loop)

    async def wait_to_run(self, module: Module, serial: int) -> None:
        await self._until(partial(self._may_start, module, serial))

    async def wait_for_lull(self, seq: int) -> None:
        await self._until(lambda: not self.is_held(seq))

    def is_held(self, seq: int) -> bool:
        return not self._settling and self._lull.holds(seq)

    def cleared_before(self, module: Module) -> float:
        """The modules that it comes after have finished with all serials below this."""
        due = (self._runners[name].next_serial() for name in module.after)
        return min((serial for serial in due if serial is not None), default=math.inf)

    def progressed(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()

    def _may_start(self, module: Module, serial: int) -> bool:
        if self.erasures.is_under_way or (module.background and self._turns):
            return False
        end = self.cleared_before(module)
        return end == math.inf if module.waits_until_idle else serial < end

    def _rewrite(self, change: Change) -> None:
        if self.rewrite:
            change.nodes[:] = map(self.rewrite, change.nodes)

    def _on_commit(self, types: set[str], cursors: dict[str, int], changes: list[Change]) -> None:
        for name, runner in self._runners.items():
            runner.cursor = cursors.get(name, runner.cursor)
            if not types.isdisjoint(runner.types):
                runner.wake.set()
        self._awaited.announce(changes)
        self.progressed()

    def _on_upset(self) -> None:
        if self.store_error is None:
            for runner in self._runners.values():
                runner.store_works_again()
        self._awaited.wake_all()
        self.progressed()

    async def _reach(self, runners: list[Runner], serial: float) -> None:
        self._settling += 1
        self._lull.begin()
        try:
            await self._until(partial(_has_reached, runners, serial))
        finally:
            self._settling -= 1

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._next_progress()

    async def _next_progress(self) -> None:
        self._check_runners()
        await self._progress.wait()

    def _check_runners(self) -> None:
        for task in self._tasks:
            if task.done() and not task.cancelled():
                task.result()  # A runner never returns, so this raises what killed it.


def _has_reached(runners: list[Runner], serial: float) -> bool:
    behind = [r for r in runners if (waiting := r.next_serial()) is not None and waiting <= serial]
    if errors := [runner.stalled for runner in behind if runner.stalled]:
        raise errors[0]
    return not behind


def _check_modules(modules: list[Module]) -> None:
    names = [getattr(module, "name", None) for module in modules]
    for module, name in zip(modules, names, strict=True):
        if not name or isinstance(module.types, str) or not (module.types or module.tour_ends):
            raise TourgraphError(
                f"{type(module).__name__} needs a `name`, and a tuple of node `types`"
            )
        if names.count(name) > 1:
            raise TourgraphError(f"two modules are called {name}")
        if missing := set(module.after) - set(names):
            raise TourgraphError(f"module {name} waits for {min(missing)}, which is not loaded")
    try:
        TopologicalSorter({module.name: module.after for module in modules}).prepare()
    except CycleError as error:
        raise TourgraphError(f"modules wait for each other: {', '.join(error.args[1])}") from None
