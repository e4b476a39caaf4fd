"""A daemon's link to the workers.

It has a thread and an event loop of its own, since both threads and coroutines call it.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any, TypeVar

from agent.settings import WorkersSettings
from agent.workers._jobs import Submission
from agent.workers._messages import LARGEST_OBJECT, Offer, Request
from agent.workers._presence import Wish
from agent.workers._server import Connection, RefusedError, connect, too_large
from graph_store import TourgraphError
from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.services.threads import start_thread

T = TypeVar("T")

PAUSE = 0.5
"""Seconds between two looks for the server, or for a worker."""
_AFTER_REFUSAL, _FAREWELL = 5.0, 2.0
_CLOSED = "the link to the workers is closed"


class Link:
    """It opens on first use, and can be opened again after `close`."""

    def __init__(self, settings: WorkersSettings) -> None:
        self.settings = settings
        self.wishes: list[Wish] = []
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._is_closed = False

    def open(self) -> None:
        self._is_closed = False
        self._current()

    def close(self) -> None:
        """It blocks until what was left on the server is deleted, or for a few seconds."""
        with self._lock:
            session, self._session, self._is_closed = self._session, None, True
        if session:
            session.stop()

    def problem(self, wish: Wish) -> str | None:
        """Why it cannot be had, if that is known."""
        state = self._session.states.get(wish) if self._session else None
        return str(state) if isinstance(state, Exception) else None

    def blocking(self, work: Callable[["Session"], Coroutine[Any, Any, T]]) -> T:
        try:
            return self._start(work).result()
        except CancelledError:
            raise ServiceUnavailableError(_CLOSED) from None

    async def awaited(self, work: Callable[["Session"], Coroutine[Any, Any, T]]) -> T:
        try:
            return await asyncio.wrap_future(self._start(work))
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise ServiceUnavailableError(_CLOSED) from None

    def _start(self, work: Callable[["Session"], Coroutine[Any, Any, T]]) -> Future[T]:
        session = self._current()
        with self._lock:
            if session is not self._session:
                raise ServiceUnavailableError(_CLOSED)
            return session.start(work(session))

    def _current(self) -> "Session":
        with self._lock:
            if self._is_closed:
                raise ServiceUnavailableError(_CLOSED)
            self._session = self._session or Session(self.settings, self.wishes)
            return self._session


class Session:
    """From one opening to its close. Its coroutines run on its own loop."""

    def __init__(self, settings: WorkersSettings, wishes: list[Wish]) -> None:
        self.states: dict[Wish, tuple[Connection, Offer] | ServiceUnavailableError] = {}
        self._settings, self._wishes = settings, wishes
        self._changed, self._stopping = asyncio.Event(), asyncio.Event()
        self._calls: set[asyncio.Task[Any]] = set()
        self._withdrawals: set[asyncio.Task[None]] = set()
        self._loop = asyncio.new_event_loop()
        self._ended = start_thread(self._run)

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        async def tracked() -> T:
            _hold(self._calls, asyncio.current_task())
            return await work

        return asyncio.run_coroutine_threadsafe(tracked(), self._loop)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        with suppress(TimeoutError):
            self._ended.result(2 * _FAREWELL)

    async def find(self, wish: Wish, patience: float = 0) -> tuple[Connection, Offer]:
        """Only the first look, and `patience` seconds for a worker to come, are waited for."""
        end = time.monotonic() + patience
        while not isinstance(state := self.states.get(wish), tuple):
            if isinstance(state, RefusedError) or (state and time.monotonic() >= end):
                raise type(state)(str(state))
            await self._changed.wait()
        return state

    async def call(
        self,
        wish: Wish,
        request: Request,
        attachment: bytes = b"",
        *,
        deadline: float,
        patience: float = 0,
        on_piece: Callable[[str], None] | None = None,
    ) -> bytes:
        """With `patience`, it is sent again if the workers are back within so many seconds."""
        if len(attachment) > LARGEST_OBJECT:
            raise too_large()
        end = None
        while True:
            found = await self.find(wish, patience if end is None else end - time.monotonic())
            submission, started = Submission(found[0], request, attachment), time.monotonic()
            running = asyncio.create_task(submission.run(found[1], on_piece))
            leaving = asyncio.create_task(self._until_gone(wish, found))
            try:
                done, _ = await asyncio.wait(
                    [running, leaving], timeout=deadline, return_when=asyncio.FIRST_COMPLETED
                )
                if running in done:
                    return running.result()
                if leaving in done:
                    raise ServiceUnavailableError(leaving.result())
                raise DeadlineError(f"no worker ran {wish.model} within {deadline:g} s")
            except ServiceUnavailableError:
                # A job that ran for long had a worker, so the wait for one starts anew.
                if end is None or time.monotonic() - started > patience:
                    end = time.monotonic() + patience
                if time.monotonic() >= end:
                    raise
            finally:
                running.cancel()
                leaving.cancel()
                _hold(self._withdrawals, asyncio.create_task(submission.withdraw()))
            await asyncio.sleep(PAUSE)

    async def _until_gone(self, wish: Wish, found: tuple[Connection, Offer]) -> str:
        while isinstance(state := self.states[wish], tuple) and state[0] is found[0]:
            await self._changed.wait()
        return str(state) if isinstance(state, Exception) else "the NATS server has restarted"

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        connected = asyncio.create_task(self._stay_connected())
        await self._stopping.wait()
        for task in self._calls:
            task.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        if self._withdrawals:
            await asyncio.wait(self._withdrawals, timeout=_FAREWELL)
        connected.cancel()
        await asyncio.wait([connected])

    async def _stay_connected(self) -> None:
        while True:
            try:
                connection = await connect(self._settings)
            except ServiceUnavailableError as error:
                self._set(self._wishes, error)
                await asyncio.sleep(_AFTER_REFUSAL if isinstance(error, RefusedError) else PAUSE)
                continue
            watches = [asyncio.create_task(self._watch(w, connection)) for w in self._wishes]
            try:
                await connection.lost()
                lost = f"lost the NATS server at {self._settings.url}"
                self._set(self._wishes, ServiceUnavailableError(lost))
            finally:
                for watch in watches:
                    watch.cancel()
                await connection.close()

    async def _watch(self, wish: Wish, connection: Connection) -> None:
        while connection.client.is_connected:
            try:
                found = connection, await wish.find(connection)
            except (TourgraphError, OSError, ValueError) as error:
                self._set([wish], ServiceUnavailableError(str(error)))
            else:
                self._set([wish], found)
            await asyncio.sleep(PAUSE)

    def _set(
        self, wishes: list[Wish], state: tuple[Connection, Offer] | ServiceUnavailableError
    ) -> None:
        self.states = self.states | dict.fromkeys(wishes, state)
        self._changed.set()
        self._changed = asyncio.Event()


def _hold(tasks: set[asyncio.Task[T]], task: asyncio.Task[T] | None) -> None:
    if task:
        tasks.add(task)
        task.add_done_callback(tasks.discard)
