"""Feeding one module from its cursor."""

import asyncio
import logging
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Protocol

from agent.manager._calls import Run, call
from agent.manager._committer import Results, accepted
from agent.manager._erasures import Erasures, OutdatedError
from graph_store import (
    Change,
    GraphView,
    InvalidChangeError,
    Node,
    NodeType,
    Store,
    StoreError,
    Submission,
    TourgraphError,
    node_id,
)
from graph_store.records import FaultRecord, TourRecord
from modules import Module, ServiceUnavailableError

log = logging.getLogger(__name__)

MAX_DEPTH = 64
# A cascade that branches would fill the disk long before it reached MAX_DEPTH.
SUSPECT_DEPTH, MAX_SUSPECT_NODES = 8, 2000
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 60.0
_LONGEST_RUN = 1000


class Host(Protocol):
    store: Store
    erasures: Erasures

    def commit(self, submission: Submission, era: int) -> asyncio.Future[Results]: ...
    def commit_threadsafe(self, submissions: Sequence[Submission], era: int) -> Future[Results]: ...
    async def wait_to_run(self, module: Module, serial: int) -> None: ...
    async def wait_for_lull(self, seq: int) -> None: ...
    def is_held(self, seq: int) -> bool: ...
    def cleared_before(self, module: Module) -> float: ...
    def progressed(self) -> None: ...


@dataclass(frozen=True)
class ModuleStatus:
    name: str
    backlog: int
    processed: int
    """Nodes, like the next two, since the program started."""
    seconds: float
    faults: int
    stalled: str | None
    """Why it is waiting to try again, if it is."""


class Runner:
    def __init__(self, module: Module, host: Host, cursor: int) -> None:
        self.module = module
        self.types = {*module.types, *([NodeType.TOUR] if module.tour_ends else [])}
        self.cursor = cursor
        """The manager moves it as outputs are committed."""
        self.wake = asyncio.Event()
        self.stalled: TourgraphError | None = None
        self.suspect_nodes = 0
        self._host = host
        self._processed = self._faults = self._era = 0
        self._seconds = 0.0
        self._retry, self._pause = asyncio.Event(), _FIRST_RETRY
        self._may_run_ahead = module.batch_size == 1 and not (
            module.acts or module.is_live or module.background or module.waits_until_idle
        )

    def next_serial(self) -> int | None:
        """The oldest revision that it has not finished with."""
        waiting = self._view().written(self.types, after=self.cursor, limit=1)
        return waiting[0].stamp.serial if waiting else None

    def status(self) -> ModuleStatus:
        backlog = self._view().count_written(self.types, after=self.cursor)
        stalled = str(self.stalled) if self.stalled else None
        return ModuleStatus(
            self.module.name, backlog, self._processed, self._seconds, self._faults, stalled
        )

    def store_works_again(self) -> None:
        if isinstance(self.stalled, StoreError):
            self.stalled = None
            self._retry.set()

    async def run(self) -> None:
        while True:
            self.wake.clear()
            try:
                if self.module.waits_for_lull:
                    for oldest in self._view().written(self.types, after=self.cursor, limit=1):
                        await self._host.wait_for_lull(oldest.stamp.seq)
                self._era = self._host.erasures.era
                limit = _LONGEST_RUN if self._may_run_ahead else self.module.batch_size
                waiting = self._view().written(self.types, after=self.cursor, limit=limit)
                if self.module.waits_for_lull:
                    waiting = [node for node in waiting if not self._host.is_held(node.stamp.seq)]
                if waiting:
                    await self._work_through(waiting)
                else:
                    await self.wake.wait()
            except OutdatedError:
                continue
            except (ServiceUnavailableError, StoreError) as error:
                if self.stalled is None:
                    log.warning("%s is waiting, and will try again: %s", self.module.name, error)
                self.stalled = error
                self._host.progressed()
                self._retry.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._pause):
                        await self._retry.wait()
                self._pause = min(2 * self._pause, _LONGEST_RETRY)

    def _view(self) -> GraphView:
        return self._host.store.view()

    async def _work_through(self, waiting: list[Node]) -> None:
        while batch := waiting[: self.module.batch_size]:
            await self._host.wait_to_run(self.module, batch[-1].stamp.serial)
            may_be_a_run = self._may_run_ahead and len(waiting) > 1
            if may_be_a_run and len(ready := self._ready_for_a_run(waiting)) > 1:
                await self._run_through(ready)
            else:
                await self._handle(batch)
            self.stalled, self._pause = None, _FIRST_RETRY
            del waiting[: bisect_right(waiting, self.cursor, key=lambda node: node.stamp.serial)]

    def _ready_for_a_run(self, waiting: list[Node]) -> list[Node]:
        end = self._host.cleared_before(self.module)
        return list(takewhile(lambda n: n.stamp.serial < end and not _is_suspect(n), waiting))

    async def _run_through(self, nodes: list[Node]) -> None:
        """As if each node were handled alone, as far as one run gets."""
        self._check_era()
        steps = [(node, self._wants(node)) for node in nodes]
        commit = partial(self._host.commit_threadsafe, era=self._era)
        run = Run(self.module, self._host.store, commit)
        failure: Exception | None = None
        try:
            with self._timed():
                await run.call_on(steps)
        except Exception as error:
            failure = error
        self._may_run_ahead = not run.has_read  # Then each call needs a commit before it.
        try:
            await run.commit()
        except InvalidChangeError:
            self._may_run_ahead = False  # Calls on their own will show whose it was.
            return
        finally:
            self._processed += sum(want for n, want in steps if n.stamp.serial <= self.cursor)
        if isinstance(failure, ServiceUnavailableError):
            raise failure
        if failure and run.finished < len(nodes):
            await self._recover([nodes[run.finished]], failure)

    async def _handle(self, batch: Sequence[Node]) -> None:
        self._check_era()
        wanted = [node for node in batch if self._wants(node)]
        depth = max((node.stamp.depth for node in wanted), default=0)
        self.suspect_nodes += sum(map(_is_suspect, wanted))
        if depth >= MAX_DEPTH or (depth > SUSPECT_DEPTH and self.suspect_nodes > MAX_SUSPECT_NODES):
            await self._cut_cascade(batch, wanted)
            return
        try:
            change = await self._process(wanted) if wanted else Change()
        except ServiceUnavailableError:
            raise
        except Exception as error:
            await self._recover(batch, error)
            return
        try:
            await self._commit(change, batch, depth)
        except InvalidChangeError as error:
            await self._recover(batch, error)
        else:
            self._processed += len(wanted)

    def _check_era(self) -> None:
        if self._era != self._host.erasures.era:
            raise OutdatedError

    def _wants(self, node: Node) -> bool:
        module = self.module
        if node.type in module.types and (module.revisions or node.stamp.revision == 1):
            return True
        if node.type != NodeType.TOUR or not module.tour_ends or not _has_ended(node):
            return False
        before = self._view().at(node.stamp.seq - 1).node(node.id)
        return before is None or not _has_ended(before)

    async def _process(self, nodes: list[Node]) -> Change:
        module, graph = self.module, self._view()
        stale = list(takewhile(module.is_stale, nodes)) if module.is_live else []
        with self._timed():
            if not stale:
                return await call(module, nodes, graph)
            change = Change()
            for node in stale:
                change.extend(module.on_stale(node, graph) or Change())
            if fresh := nodes[len(stale) :]:
                change.extend(await call(module, fresh, graph))
            return change

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self._seconds += time.perf_counter() - started

    async def _recover(self, batch: Sequence[Node], error: Exception) -> None:
        """Lose only the node that fails, not its whole batch."""
        self._check_era()  # It is no fault to miss what was erased meanwhile.
        if len(batch) > 1:
            half = len(batch) // 2
            await self._handle(batch[:half])
            await self._handle(batch[half:])
            return
        (node,) = batch
        log.debug("%s failed", self.module.name, exc_info=error)
        fault = self._fault(node, f"{type(error).__name__}: {error}")
        try:
            change = self.module.on_fault(node, error) or Change()
            change.nodes.append(fault)
            await self._commit(change, batch, node.stamp.depth)
        except (StoreError, OutdatedError):
            raise
        except Exception:
            log.exception("%s also failed in on_fault", self.module.name)
            await self._commit(Change([fault]), batch, node.stamp.depth)

    async def _cut_cascade(self, batch: Sequence[Node], wanted: list[Node]) -> None:
        if len(batch) > 1 and not all(map(_is_suspect, wanted)):
            await self._recover(batch, RecursionError())
            return
        change, node = Change(), wanted[0]
        latest = self._view().nodes(NodeType.FAULT, newest_first=True, limit=1)
        message = "a runaway cascade was cut"
        # One report for a cascade, or a module that listens to faults would keep it going.
        is_reported = bool(latest) and latest[0].stamp.serial > node.stamp.serial
        if node.type != NodeType.FAULT and not (is_reported and message in latest[0].content):
            change.nodes.append(self._fault(node, message))
        await self._commit(change, batch, node.stamp.depth)

    def _fault(self, node: Node, message: str) -> Node:
        name = self.module.name
        message = message.encode(errors="replace").decode()
        log.error("module %s failed on %s: %s", name, node.id, message)
        self._faults += 1
        return Node(
            node_id(NodeType.FAULT, name, node.id, node.stamp.revision),
            NodeType.FAULT,
            message,
            observed_at=time.time(),
            tour=node.tour,
            attributes=FaultRecord(module=name).attributes,
            derived_from=(node.id,),
        )

    async def _commit(self, change: Change, batch: Sequence[Node], depth: int) -> None:
        output = Submission(change, self.module.name, depth + 1, batch[-1].stamp.serial)
        await accepted(self._host.commit(output, self._era))


def _is_suspect(node: Node) -> bool:
    return node.stamp.depth > SUSPECT_DEPTH


def _has_ended(tour: Node) -> bool:
    return TourRecord.of(tour).ended_at is not None
