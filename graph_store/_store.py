"""A store folder, open for reading or for writing."""

import sqlite3
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self

from graph_store import _database, _erase, _writer
from graph_store._blobs import Blobs
from graph_store._database import as_store_error
from graph_store._durability import note_synced, refuse_damaged_log
from graph_store._erase import Erased, Erasure
from graph_store._errors import InvalidChangeError, StoreBusyError, StoreError
from graph_store._model import Change
from graph_store._numbers import has_visits, unwritten_numbers
from graph_store._permissions import PRIVATE_FILE, make_store_folder
from graph_store._recent import Recent
from graph_store._view import GraphView
from graph_store._writer import Receipt, Submission
from graph_store.records import TourNumberRecord

# A checkpoint holds up commits, so it comes only every 16 MB.
_WRITER_SETTINGS = "PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -16000;"


class Store:
    """One process at a time may open a store with `write=True`. Readers need no lock."""

    def __init__(self, folder: Path | str, *, write: bool = False, create: bool = True) -> None:
        self.folder = Path(folder)
        self._blobs = Blobs(self.folder)
        self._writer: sqlite3.Connection | None = None
        self._seq = 0
        """Of the writer's latest change."""
        self._recent = Recent()
        self._read_lock = threading.Lock()
        self._write_lock = threading.Lock()
        with ExitStack() as stack:
            if write:
                self._open_for_writing(stack, create)
            self._reader = _database.connect(self.folder, writing=False)
            stack.callback(self._reader.close)
            if write:
                self._keep_numbers()
            self._resources = stack.pop_all()

    def _keep_numbers(self) -> None:
        """A tour whose import was cut short gets its visits now, which must renumber no other."""
        # A store that is damaged or full must still open.
        with suppress(StoreError):
            graph = self.view()
            numbers = unwritten_numbers(graph)
            if len(numbers) > 1 and not has_visits(graph, TourNumberRecord.of(numbers[-1]).tour):
                self.add(Change(numbers), author="store")

    def _open_for_writing(self, stack: ExitStack, create: bool) -> None:
        from filelock import FileLock, Timeout

        database = self.folder / _database.DATABASE
        if not create:
            _database.connect(self.folder, writing=False).close()
        with _database.as_store_error(self.folder, "open"):
            make_store_folder(self.folder)
            lock = FileLock(
                self.folder / "writer.lock", timeout=0, mode=PRIVATE_FILE, thread_local=False
            )
            try:
                stack.enter_context(lock)
            except Timeout:
                raise StoreBusyError(
                    f"another tourgraph process is writing to the store in {self.folder};"
                    " wait for it to finish, or stop it"
                ) from None
            if not database.exists():
                _database.create(self.folder)
            with closing(_database.connect(self.folder, writing=False)) as reader:
                self._seq = _writer.last_seq(reader)
            refuse_damaged_log(self.folder, self._seq)
            self._writer = _database.connect(self.folder, writing=True)
            stack.callback(self._writer.close)
            self._writer.executescript(_WRITER_SETTINGS)
        self._try_to_sweep()
        stack.callback(self._try_to_sweep)

    def _try_to_sweep(self) -> None:
        """Finish an erasure that a crash or a reader held up. A full disk must not lock us out."""
        with suppress(StoreError, sqlite3.Error, OSError):
            _erase.sweep(self._writing(), self._blobs, self.folder)

    def view(self) -> GraphView:
        """The graph as it is on disk now."""
        seq = self._seq
        if not self._writer:
            with self._read_lock, _database.as_store_error(self.folder, "read"):
                seq = _writer.last_seq(self._reader)
        return GraphView(self._fetch, self._blobs, self._recent, seq)

    def cursors(self) -> dict[str, int]:
        """For each module, the serial up to which it has finished."""
        return dict(self._fetch("SELECT module, serial FROM cursors", ()))

    def add(self, change: Change, *, author: str = "user") -> int:
        """Commit one change without waking any module. Returns its sequence number."""
        (result,) = self.commit([Submission(change, author)])
        if isinstance(result, InvalidChangeError):
            raise result
        return result.seq

    def commit(self, submissions: Sequence[Submission]) -> list[Receipt | InvalidChangeError]:
        """Commit several changes with one sync to disk.

        An invalid one is refused alone, but for later ones that would move a cursor past it.
        """
        with self._write_lock, _database.as_store_error(self.folder, "write to"):
            results, seq = _writer.commit(self._writing(), self._blobs, self._recent, submissions)
            self._committed(seq)
        return results

    def would_erase(self, erasure: Erasure) -> Erased:
        return _erase.reach(self.view(), erasure)

    def erase(self, erasure: Erasure) -> Erased:
        """Take nodes out of every state of the graph, and off the disk. This cannot be undone."""
        with self._write_lock, _database.as_store_error(self.folder, "erase from"):
            writer, erased = self._writing(), self.would_erase(erasure)
            if erased.counts or erasure.kept or erasure.added:
                self._recent.clear()
                _erase.erase(writer, self._blobs, self.folder, self.view(), erasure, erased)
                self._committed(_writer.last_seq(writer))
            _erase.sweep(writer, self._blobs, self.folder)
        return erased

    def _writing(self) -> sqlite3.Connection:
        if self._writer is None:
            raise StoreError(f"the store in {self.folder} is open for reading only")
        return self._writer

    def _committed(self, seq: int) -> None:
        if seq > self._seq:
            note_synced(self.folder, seq)
        self._seq = seq

    def _fetch(self, query: str, values: Sequence[Any]) -> list[Any]:
        try:
            with self._read_lock:
                return self._reader.execute(query, values).fetchall()
        except _database.FAILURES as error:
            raise _database.store_error(self.folder, "read", error) from error

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._recent.clear()
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def keep_blobs(store: Store, blobs: Iterable[bytes]) -> None:
    """Write these ahead of a change that names them and is too large to carry them."""
    store.commit([])  # Refuses a store that is open only for reading.
    with as_store_error(store.folder, "write to"):
        for data in blobs:
            Blobs(store.folder).write(data)
