"""Files and folders that only their owner can read, whatever the umask."""

import logging
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
_OTHERS = 0o077
_STORE_ENTRY = re.compile(
    r"graph\.sqlite.*|blobs|cache(\..*\.erased)?|uploads|synced|erasing|writer\.lock|daemon\.json"
    r"|unfinished-copy(\.lock)?"
)


def private_opener(path: str | Path, flags: int) -> int:
    """An `opener` for `open`. A file that it overwrites becomes private too."""
    descriptor = os.open(path, flags, PRIVATE_FILE)
    with suppress(OSError):  # Some file systems have no modes.
        if stat.S_ISREG(mode := os.fstat(descriptor).st_mode) and mode & _OTHERS:
            os.fchmod(descriptor, PRIVATE_FILE)
    return descriptor


def write_private(path: Path, data: bytes) -> None:
    with open(path, "wb", opener=private_opener) as file:
        file.write(data)


def make_store_folder(folder: Path) -> None:
    """Make it, or close what exists to others.

    A folder that also holds other things, such as a home folder, keeps its own mode.
    """
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    entries = [path for path in folder.iterdir() if path.name != "lost+found"]
    own = [path for path in entries if _STORE_ENTRY.fullmatch(path.name)]
    try:
        if own == entries and not folder.stat().st_mode & stat.S_ISVTX:
            _restrict(folder, deep=False)
        for path in own:
            _restrict(path, deep=True)
    except OSError as error:
        log.warning("other users may be able to read %s: %s", error.filename, error.strerror)


def _restrict(path: Path, *, deep: bool) -> None:
    """A folder comes after its content, so that a private one need not be walked again."""
    with suppress(FileNotFoundError):  # SQLite's side files come and go.
        if (mode := path.stat().st_mode) & _OTHERS:
            if deep and stat.S_ISDIR(mode):
                for inner in path.iterdir():
                    if not inner.is_symlink():
                        _restrict(inner, deep=True)
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
