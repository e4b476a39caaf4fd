"""A new store that appears whole and checked, or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from graph_store._check import check_store
from graph_store._database import DATABASE, sync_folder
from graph_store._errors import StoreBusyError, StoreError
from graph_store._permissions import PRIVATE_FILE, PRIVATE_FOLDER, make_store_folder

_DRAFT, _LOCK, _BLOBS = "unfinished-copy", "unfinished-copy.lock", "blobs"


@contextmanager
def new_store(source: Path, target: Path) -> Iterator[Path]:
    """Gives the folder to fill. It lies within `target`, which may be a disk's mount point."""
    from filelock import FileLock, Timeout

    if target.resolve().is_relative_to(source.resolve()):
        raise StoreError(f"{target} is inside the store; choose a folder elsewhere")
    is_new = not target.exists()
    _check_is_free(target)
    make_store_folder(target)
    lock, draft = FileLock(target / _LOCK, timeout=0, mode=PRIVATE_FILE), target / _DRAFT
    try:
        lock.acquire()
    except Timeout:
        raise StoreBusyError(f"another tourgraph process is copying to {target}") from None
    try:
        _check_is_free(target)
        _clear(target)
        draft.mkdir(PRIVATE_FOLDER)
        yield draft
        if problems := check_store(draft):
            cause = problems[0].replace(str(draft), str(source))
            raise StoreError(f"the copy does not pass the check, so none was made: {cause}")
        if (draft / _BLOBS).exists():
            (draft / _BLOBS).rename(target / _BLOBS)
            sync_folder(target)
        (draft / DATABASE).rename(target / DATABASE)
        sync_folder(target)
        sync_folder(target.resolve().parent)
    finally:
        _clear(target)
        (target / _LOCK).unlink(missing_ok=True)
        lock.release()
        if is_new:
            with suppress(OSError):
                target.rmdir()


def _check_is_free(target: Path) -> None:
    """It may hold what an interrupted copy left."""
    if target.exists():
        names = {path.name for path in target.iterdir()} if target.is_dir() else {target.name}
        own = {_DRAFT, _BLOBS} if _DRAFT in names else set()
        if names - own - {_LOCK, "lost+found"}:
            raise StoreError(f"{target} exists and is not empty; choose a new folder")


def _clear(target: Path) -> None:
    if (target / _DRAFT).exists() and not (target / DATABASE).exists():
        shutil.rmtree(target / _BLOBS, ignore_errors=True)
    shutil.rmtree(target / _DRAFT, ignore_errors=True)
