"""Calling a module: on one batch, or on a run of nodes whose outputs share a commit."""

import asyncio
import inspect
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from agent.manager._committer import Results, accepted
from agent.manager._outputs import Outputs
from graph_store import Change, GraphView, Node, Store, Submission
from modules import Module
from modules.services.threads import in_thread

_RUN_SECONDS = 0.02
"""The longest that a run holds an output back, or keeps the event loop to itself."""

Steps = Sequence[tuple[Node, bool]]
"""Nodes, each with whether the module wants it."""


async def call(module: Module, nodes: Sequence[Node], graph: GraphView) -> Change:
    process, started = partial(module.process, nodes, graph), time.monotonic()
    async with _guarded(module, module.timeout):
        result = process() if _is_async(module) else await in_thread(process)
        return _output(module, await result if inspect.isawaitable(result) else result, started)


class Run:
    """Calls a module on one node after another, without waiting for each output's commit.

    Each call must see the outputs before it. So the first read of the graph has those committed,
    waits for that, and ends the run.
    """

    def __init__(
        self, module: Module, store: Store, commit: Callable[[list[Submission]], Future[Results]]
    ) -> None:
        self.finished, self.has_read = 0, False
        self._module, self._store, self._commit = module, store, commit
        self._outputs = Outputs(module.name)
        self._lock = threading.Lock()
        self._first_part: Future[Results] | None = None
        self._is_ending = self._is_over = False
        self._call_started = 0.0

    async def call_on(self, steps: Steps) -> None:
        """It may end early. Raises what a call raises."""
        timer = asyncio.get_running_loop().call_later(_RUN_SECONDS, self._hand_in)
        try:
            async with _guarded(self._module, self._module.timeout + _RUN_SECONDS):
                if _is_async(self._module):
                    for node, result in self._calls(steps):
                        self._keep(node, result and await result)
                elif left := await in_thread(partial(self._call_plainly, steps)):
                    self._keep(left[0], await left[1])
        finally:
            timer.cancel()
            with self._lock:
                self._is_ending = self._is_over = True

    async def commit(self) -> None:
        """Commit the outputs in order, as far as the store takes them."""
        if self._first_part:
            await accepted(self._first_part)
        if rest := self._outputs.take():
            await accepted(self._commit(rest))

    def _calls(self, steps: Steps) -> Iterator[tuple[Node, Any]]:
        self._call_started = started = time.monotonic()
        graph = _DeferredView(self._view)
        for node, is_wanted in steps:
            yield node, self._module.process([node], graph) if is_wanted else None
            self._call_started = time.monotonic()
            if self._is_ending or self._call_started - started > _RUN_SECONDS:
                return

    def _call_plainly(self, steps: Steps) -> tuple[Node, Awaitable[Any]] | None:
        """A plain `def` may still return something to await, which ends the run."""
        for node, result in self._calls(steps):
            if not isinstance(result, Change) and inspect.isawaitable(result):
                return node, result
            self._keep(node, result)
        return None

    def _keep(self, node: Node, result: object) -> None:
        change = _output(self._module, result, self._call_started)
        with self._lock:
            if not self._is_over:  # A call that was given up as hung may yet return.
                self._outputs.keep(change, node)
                self.finished += 1

    def _hand_in(self) -> None:
        """Commit the outputs so far, and let the call under way be the last."""
        with self._lock:
            if self.finished and not self._is_ending:
                self._first_part = self._commit(self._outputs.take())
            self._is_ending = True

    def _view(self) -> GraphView:
        self.has_read = True
        self._hand_in()
        if self._first_part:
            wait([self._first_part])  # If it fails, `commit` drops this call's output too.
        return self._store.view()


class _DeferredView(GraphView):
    """It becomes the view that `make` gives when it is first used."""

    def __init__(self, make: Callable[[], GraphView]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> Any:
        if make := vars(self).get("_make"):
            for key, value in vars(make()).items():
                vars(self).setdefault(key, value)
            vars(self).pop("_make", None)
        return object.__getattribute__(self, name)


@asynccontextmanager
async def _guarded(module: Module, seconds: float) -> AsyncIterator[None]:
    """Whatever goes wrong in the module comes out as an `Exception`."""
    try:
        async with asyncio.timeout(seconds) as deadline:
            yield
    except TimeoutError:
        if deadline.expired():
            raise _too_slow(module) from None
        raise
    except (SystemExit, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise RuntimeError(f"process raised {error!r}") from error


def _output(module: Module, result: object, started: float) -> Change:
    if time.monotonic() - started > module.timeout:  # It may have blocked the loop and its timers.
        raise _too_slow(module)
    if result is not None and not isinstance(result, Change):
        raise TypeError(f"process returned a {type(result).__name__}, not a Change")
    return result or Change()


def _too_slow(module: Module) -> TimeoutError:
    return TimeoutError(f"no result after {module.timeout:g} seconds")


def _is_async(module: Module) -> bool:
    return inspect.iscoroutinefunction(module.process)
