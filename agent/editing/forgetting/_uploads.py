"""Uploads that were never imported. Nothing says which tour or place their files show."""

import shutil
import time
from pathlib import Path

from filelock import FileLock, Timeout

from graph_store import StoreError
from verbalizer.english import counted

UPLOADS = "uploads"
"""In a store's folder. It holds a folder for each upload."""
_LOCK = "in-use.lock"


def upload_lock(upload: Path) -> FileLock:
    """It is held while a file arrives, and during the import."""
    return FileLock(upload / _LOCK, timeout=0, thread_local=False)


def erase_uploads(store: Path, *, idle: float, dry_run: bool) -> list[str]:
    """Names those that are not in use, and have had no new file for `idle` seconds."""
    names = []
    for upload in sorted(store.glob(f"{UPLOADS}/*/")):
        try:
            with upload_lock(upload):
                files = sorted(f for f in upload.rglob("*") if f.is_file() and f.name != _LOCK)
                if not files or (
                    idle and max(f.stat().st_mtime for f in files) > time.time() - idle
                ):
                    continue
                if not dry_run:
                    shutil.rmtree(upload)
        except Timeout:
            continue
        except OSError as error:
            raise StoreError(f"cannot erase the upload in {upload}: {error.strerror}") from error
        names.append(f"unfinished upload: {counted(len(files), 'file')}, from {files[0].name}")
    return names
