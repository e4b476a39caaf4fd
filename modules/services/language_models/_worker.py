"""The one thread that touches a local model."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from modules.services.language_models._engine import Check

T = TypeVar("T")


class Worker:
    """Runs jobs one at a time, in order. A job must not raise.

    The thread is no daemon, because one that is killed inside torch or llama.cpp aborts the
    process. Instead it ends when idle, and jobs give up once `is_exiting` is true.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: deque[Callable[[], None]] = deque()

    def submit(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._jobs.append(job)
            if len(self._jobs) == 1:
                threading.Thread(target=self._run, name="language-model", daemon=False).start()

    def _run(self) -> None:
        while True:
            self._jobs[0]()
            with self._lock:
                self._jobs.popleft()
                if not self._jobs:
                    return


def is_exiting() -> bool:
    return not threading.main_thread().is_alive()


def abandonable(work: Callable[[], T], check: Check) -> T:
    """Wait for work that cannot be interrupted, and leave it behind if `check` raises."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.1).done:
        check()
    return future.result()
