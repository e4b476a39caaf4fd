"""Pictures and other large values, as files named by their SHA-256."""

import os
import re
import threading
from pathlib import Path

from graph_store._database import sync_folder
from graph_store._errors import StoreError
from graph_store._model import blob_name
from graph_store._permissions import PRIVATE_FOLDER, private_opener

_NAME = re.compile(r"[0-9a-f]{64}")
_DRAFT_LOCK = threading.Lock()
"""Blobs may be written ahead of their change, beside the thread that commits."""


class Blobs:
    def __init__(self, store_folder: Path) -> None:
        self._folder = store_folder / "blobs"

    def path(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise StoreError(f"{name!r} is not the name of a blob")
        return self._folder / name[:2] / name

    def __contains__(self, name: str) -> bool:
        return bool(_NAME.fullmatch(name)) and self.path(name).is_file()

    def read(self, name: str) -> bytes:
        path = self.path(name)
        try:
            data = path.read_bytes()
        except FileNotFoundError as error:
            raise StoreError(f"{path} is missing") from error
        except OSError as error:
            raise StoreError(f"cannot read {path}: {error.strerror}") from error
        if blob_name(data) != name:
            raise StoreError(f"{path} is damaged")
        return data

    def keep_only(self, names: set[str]) -> None:
        """Delete every other file, also one that a crash left half written."""
        with _DRAFT_LOCK:
            files = [path for path in self._folder.rglob("*") if path.is_file()]
            unnamed = [path for path in files if path.name not in names]
            for path in unnamed:
                path.unlink()
        for folder in {path.parent for path in unnamed}:
            sync_folder(folder)

    def write(self, data: bytes) -> None:
        """Durable on return. A damaged copy is replaced."""
        path = self.path(blob_name(data))
        if path.is_file() and path.read_bytes() == data:
            return
        with _DRAFT_LOCK:
            self._put(path, data)

    def _put(self, path: Path, data: bytes) -> None:
        for folder in (self._folder, path.parent):
            if not folder.is_dir():
                folder.mkdir(PRIVATE_FOLDER)
                sync_folder(folder.parent)
        draft = self._folder / "incoming"
        try:
            with open(draft, "wb", opener=private_opener) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            draft.unlink(missing_ok=True)  # A full disk gets its room back.
            raise
        draft.replace(path)
        sync_folder(path.parent)
