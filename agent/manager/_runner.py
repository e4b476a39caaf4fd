"""Feeding one module from its cursor."""

import asyncio
import inspect
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from agent.manager._erasures import Erasures, OutdatedError
from graph_store import (
    Change,
    InvalidChangeError,
    Node,
    NodeType,
    Receipt,
    Store,
    StoreError,
    Submission,
    TourgraphError,
    node_id,
)
from modules import Module, ServiceUnavailableError
from modules.services.threads import in_thread

log = logging.getLogger(__name__)

MAX_DEPTH = 64
# A cascade that branches would fill the disk long before it reached MAX_DEPTH.
SUSPECT_DEPTH, MAX_SUSPECT_NODES = 8, 2000
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 60.0


class Host(Protocol):
    store: Store
    erasures: Erasures

    async def submit(self, submission: Submission, era: int | None = None) -> Receipt: ...
    async def wait_to_run(self, module: Module, serial: int) -> None: ...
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
        self.wake = asyncio.Event()
        self.stalled: TourgraphError | None = None
        self.suspect_nodes = 0
        self._host = host
        self._processed = self._faults = self._era = 0
        self._seconds = 0.0

    def next_serial(self) -> int | None:
        """The oldest revision that it has not finished with."""
        waiting = self._host.store.view().written(self.types, after=self.cursor, limit=1)
        return waiting[0].stamp.serial if waiting else None

    def status(self) -> ModuleStatus:
        backlog = self._host.store.view().count_written(self.types, after=self.cursor)
        stalled = str(self.stalled) if self.stalled else None
        return ModuleStatus(
            self.module.name, backlog, self._processed, self._seconds, self._faults, stalled
        )

    async def run(self) -> None:
        pause = _FIRST_RETRY
        while True:
            self.wake.clear()
            self._era = self._host.erasures.era
            try:
                view = self._host.store.view()
                batch = view.written(self.types, after=self.cursor, limit=self.module.batch_size)
                if not batch:
                    await self.wake.wait()
                    continue
                await self._host.wait_to_run(self.module, batch[-1].stamp.serial)
                await self._handle(batch)
                self.stalled, pause = None, _FIRST_RETRY
            except OutdatedError:
                continue
            except (ServiceUnavailableError, StoreError) as error:
                if self.stalled is None:
                    log.warning("%s is waiting, and will try again: %s", self.module.name, error)
                self.stalled = error
                self._host.progressed()
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_RETRY)

    async def _handle(self, batch: Sequence[Node]) -> None:
        self._check_era()
        wanted = [node for node in batch if self._wants(node)]
        depth = max((node.stamp.depth for node in wanted), default=0)
        self.suspect_nodes += sum(node.stamp.depth > SUSPECT_DEPTH for node in wanted)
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
        before = self._host.store.view().at(node.stamp.seq - 1).node(node.id)
        return before is None or not _has_ended(before)

    async def _process(self, nodes: list[Node]) -> Change:
        call = partial(self.module.process, nodes, self._host.store.view())
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self.module.timeout) as deadline:
                is_async = inspect.iscoroutinefunction(self.module.process)
                result = call() if is_async else await in_thread(call)
                change = await result if inspect.isawaitable(result) else result
        except TimeoutError:
            if deadline.expired():
                raise TimeoutError(f"no result after {self.module.timeout:g} seconds") from None
            raise
        finally:
            self._seconds += time.perf_counter() - started
        if not isinstance(change, Change | None):
            raise TypeError(f"process returned a {type(change).__name__}, not a Change")
        return change or Change()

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
        if len(batch) > 1 and any(node.stamp.depth <= SUSPECT_DEPTH for node in wanted):
            await self._recover(batch, RecursionError())
            return
        change, node = Change(), wanted[0]
        latest = self._host.store.view().nodes(NodeType.FAULT, newest_first=True, limit=1)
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
            attributes={"module": name},
            derived_from=(node.id,),
        )

    async def _commit(self, change: Change, batch: Sequence[Node], depth: int) -> None:
        cursor = batch[-1].stamp.serial
        await self._host.submit(Submission(change, self.module.name, depth + 1, cursor), self._era)
        self.cursor = cursor
        self._host.progressed()


def _has_ended(tour: Node) -> bool:
    return tour.attributes.get("ended_at") is not None
