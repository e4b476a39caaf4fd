"""Files on their way into a tour. They lie in the store only until they are imported."""

import shutil
import uuid
import zipfile
import zlib
from collections.abc import AsyncIterator
from pathlib import Path, PurePosixPath

from fastapi import HTTPException
from filelock import FileLock

from agent.editing.forgetting import UPLOADS, upload_lock
from graph_store import PRIVATE_FOLDER, StoreError, TourgraphError
from modules.services.threads import in_thread

MOST_FILES, _MOST_OPEN = 50_000, 4
_LONGEST_NAME = 200


class Uploads:
    def __init__(self, store: Path, largest: int) -> None:
        """`largest` bounds the bytes of one upload, and again what its archive unpacks to."""
        self._folder, self._largest = store / UPLOADS, largest
        self._used: dict[str, tuple[int, int]] = {}
        self._locks: dict[str, FileLock] = {}
        """Forgetting takes any upload whose lock is not held."""
        shutil.rmtree(self._folder, ignore_errors=True)

    def begin(self) -> str:
        if len(self._used) >= _MOST_OPEN:
            self.discard(next(iter(self._used)))  # Its page was most likely closed.
        id = uuid.uuid4().hex
        try:
            self._folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
            (self._folder / id).mkdir()
        except OSError as error:
            raise StoreError(f"cannot begin an upload: {error.strerror}") from error
        self._used[id], self._locks[id] = (0, 0), upload_lock(self._folder / id)
        return id

    async def receive(self, id: str, name: str, chunks: AsyncIterator[bytes], size: int) -> None:
        """The stated `size` only serves to refuse a file before it is sent."""
        target = _inside(self._files(id), name)
        try:
            self._count(id, files=1)
            self._check(self._used[id][0] + size, 0)
            target.parent.mkdir(parents=True, exist_ok=True)
            with self._locks[id], target.open("wb") as file:
                async for chunk in chunks:
                    self._count(id, size=len(chunk))
                    file.write(chunk)
        except BaseException as error:
            self.discard(id)
            if isinstance(error, OSError):
                raise StoreError(f"cannot store {name}: {error.strerror}") from error
            raise

    async def recording(self, id: str) -> Path:
        """The folder to import. Nothing more can be added after this."""
        folder = self._files(id)
        del self._used[id]
        self._locks[id].acquire()
        entries = _entries(folder)
        if not entries:
            raise TourgraphError("no file was uploaded")
        if len(entries) == 1 and entries[0].suffix.lower() == ".zip":
            folder = _inside(self._folder / id / "unpacked", entries[0].stem)
            await in_thread(lambda: self._unpack(entries[0], folder))
        entries = _entries(folder)
        return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder

    def discard(self, id: str) -> None:
        self._used.pop(id, None)
        if lock := self._locks.pop(id, None):
            lock.release(force=True)
        if id.isalnum():
            shutil.rmtree(self._folder / id, ignore_errors=True)

    def _files(self, id: str) -> Path:
        if id not in self._used or not (self._folder / id).is_dir():
            raise HTTPException(404, "there is no such upload; begin another")
        return self._folder / id / "photos"

    def _count(self, id: str, *, size: int = 0, files: int = 0) -> None:
        self._files(id)
        self._used[id] = self._used[id][0] + size, self._used[id][1] + files
        self._check(*self._used[id])

    def _check(self, size: int, files: int) -> None:
        if size > self._largest or files > MOST_FILES:
            raise HTTPException(
                413,
                f"an upload may hold {self._largest / 1e6:g} MB and {MOST_FILES} files;"
                " use `tourgraph import` for more",
            )

    def _unpack(self, archive: Path, folder: Path) -> None:
        try:
            with zipfile.ZipFile(archive) as opened:
                members = [m for m in opened.infolist() if not m.filename.endswith(("/", "\\"))]
                # zipfile never gives more of a member than its stated size.
                self._check(sum(member.file_size for member in members), len(members))
                for member in members:
                    target = _inside(folder, member.filename)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with opened.open(member) as source, target.open("wb") as output:
                        shutil.copyfileobj(source, output)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise TourgraphError(f"cannot unpack {archive.name}: {cause}") from error


def _entries(folder: Path) -> list[Path]:
    found = folder.iterdir() if folder.is_dir() else ()
    return [path for path in found if not path.name.startswith((".", "__MACOSX"))]


def _inside(folder: Path, name: str) -> Path:
    path = PurePosixPath(name.replace("\\", "/"))
    is_long = any(len(part.encode(errors="replace")) > _LONGEST_NAME for part in path.parts)
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name or is_long:
        raise TourgraphError(f"{name!r} cannot be the name of an uploaded file")
    return folder / path
