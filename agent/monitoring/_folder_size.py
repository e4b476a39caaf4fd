"""The size of a folder that may hold a million files."""

import math
import os
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

from modules.services.threads import start_thread

_PATIENCE = 0.2
_REST = 200
"""Times as long as a count took, before the next one."""


class FolderSize:
    """Counts in the background, and the larger the folder the more rarely."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._bytes: int | None = None
        self._due = -math.inf
        self._lock = threading.Lock()

    def bytes(self) -> int | None:
        """The latest count, or None until the first has ended."""
        counting: list[Future[None]] = []
        with self._lock:
            if time.monotonic() >= self._due:
                self._due = math.inf
                counting.append(start_thread(self._count))
        wait(counting, _PATIENCE)
        return self._bytes

    def _count(self) -> None:
        started = time.thread_time()
        self._bytes = _size(str(self._folder))
        self._due = time.monotonic() + _REST * (time.thread_time() - started)


def _size(folder: str) -> int:
    total = 0
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):  # It was erased meanwhile.
                is_folder = entry.is_dir(follow_symlinks=False)
                total += _size(entry.path) if is_folder else entry.stat().st_size
    return total
