"""Blocking work off the event loop."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Job = Callable[[], None]

_IDLE_SECONDS = 1.0
_idle: list[SimpleQueue[Job]] = []
"""The inboxes of threads that wait for more work: starting one costs more than a short call."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


async def in_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but work that hangs cannot keep the process from exiting."""
    return await hand_over(work, _start)


def start_thread(work: Callable[[], T]) -> Future[T]:
    return submit(work, _start)


def hand_over(
    work: Callable[[], T],
    start: Callable[[Job], None],
    then: Callable[[T], None] = lambda _: None,
) -> asyncio.Future[T]:
    """`start` gets a thread to work. `then` runs on the loop first, even if nobody still waits."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[T] = loop.create_future()

    def succeed(result: T) -> None:
        if not future.done():
            future.set_result(result)
        then(result)

    def fail(error: BaseException) -> None:
        if not future.done():
            is_refused = isinstance(error, StopIteration)  # No future can hold it.
            future.set_exception(RuntimeError(repr(error)) if is_refused else error)

    def run() -> None:
        if future.cancelled():
            return
        try:
            outcome = partial(succeed, work())
        except BaseException as error:
            outcome = partial(fail, error)
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(outcome)

    start(run)
    return future


def submit(work: Callable[[], T], start: Callable[[Job], None]) -> Future[T]:
    """Like `hand_over`, for a caller in any thread."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    start(run)
    return future


def _start(job: Job) -> None:
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(job)


def _serve(inbox: SimpleQueue[Job]) -> None:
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
