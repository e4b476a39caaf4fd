"""Pictures and other large values, as files named by their SHA-256."""

import os
import re
from pathlib import Path

from graph_store._database import sync_folder
from graph_store._errors import StoreError
from graph_store._model import blob_name

_NAME = re.compile(r"[0-9a-f]{64}")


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
        except OSError as error:
            raise StoreError(f"cannot read {path}: {error.strerror}") from error
        if blob_name(data) != name:
            raise StoreError(f"{path} is damaged")
        return data

    def keep_only(self, names: set[str]) -> None:
        """Delete every other file, also one that a crash left half written."""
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
        for folder in (self._folder, path.parent):
            if not folder.is_dir():
                folder.mkdir()
                sync_folder(folder.parent)
        draft = self._folder / "incoming"
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        sync_folder(path.parent)
