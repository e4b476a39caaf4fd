"""Blocking work off the event loop."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_IDLE_SECONDS = 1.0
_idle: list[SimpleQueue[Callable[[], None]]] = []
"""The inboxes of threads that wait for more work: starting one costs more than a short call."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


async def in_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but work that hangs cannot keep the process from exiting."""
    return await asyncio.wrap_future(start_thread(work))


def start_thread(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(run)
    return future


def _serve(inbox: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        try:
            inbox.get(timeout=_IDLE_SECONDS)()
            _idle.append(inbox)
        except Empty:
            with suppress(ValueError):  # Somebody has just taken it.
                _idle.remove(inbox)
                return


@asynccontextmanager
async def closing_task(work: Coroutine[Any, Any, T]) -> AsyncIterator[asyncio.Task[T]]:
    """Runs `work` beside the block, and cancels it when the block ends."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
