"""Files that an interruption must not leave half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graph_store import TourgraphError


@contextmanager
def write_whole(file: Path) -> Iterator[BinaryIO]:
    partial = file.with_suffix(".partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as stream:
            yield stream
        partial.replace(file)
    except OSError as error:
        raise TourgraphError(f"Cannot write {file}: {error.strerror}.") from error
