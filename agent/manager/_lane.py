"""One thread that works in order, without the locks and the future that an executor adds."""

import threading
from queue import SimpleQueue

from modules.services.threads import Job


class Lane:
    def __init__(self, name: str) -> None:
        self._name, self._lock = name, threading.Lock()
        self._inbox: SimpleQueue[Job | None] | None = None

    def put(self, job: Job) -> None:
        """From any thread. The job must not raise."""
        with self._lock:
            if self._inbox is None:
                inbox: SimpleQueue[Job | None] = SimpleQueue()
                threading.Thread(target=_serve, name=self._name, args=(inbox,), daemon=True).start()
                self._inbox = inbox
            self._inbox.put(job)

    def let_go(self) -> None:
        """The thread ends after the jobs so far. A later job starts another."""
        with self._lock:
            if self._inbox:
                self._inbox.put(None)
            self._inbox = None


def _serve(inbox: SimpleQueue[Job | None]) -> None:
    while job := inbox.get():
        job()
        del job  # It may hold a picture.
