"""Reading SQLite's write-ahead log. SQLite itself stops at a damaged frame, and says nothing.

The layout is in https://www.sqlite.org/fileformat.html#the_write_ahead_log.
"""

import struct
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from graph_store._database import DATABASE

PAGE_SIZE = 4096
LOG = f"{DATABASE}-wal"
_HEADER, _FRAME_HEADER = 32, 24
_MAGIC = b"\x37\x7f\x06"
_Sum = tuple[int, ...]


@dataclass
class Log:
    pages: dict[int, bytes] = field(default_factory=dict)
    """The latest sound and committed version of each."""
    damaged_at: int | None = None
    """Where the first bad frame begins, if a commit lies beyond it. A torn end is only a crash."""
    hidden_commits: int = 0


def read_log(folder: Path) -> Log:
    try:
        data = (folder / LOG).read_bytes()
    except FileNotFoundError:
        return Log()
    size = _FRAME_HEADER + PAGE_SIZE
    starts = range(_HEADER, len(data) - size + 1, size)
    if not starts:
        return Log()
    order = ">" if data[:4] == _MAGIC + b"\x83" else "<"
    salt, before, broken_at = data[16:24], _stored_sum(data, 24), None
    if not data.startswith(_MAGIC) or _checksum(data[:24], (0, 0), order) != before:
        salts = Counter(data[start + 8 : start + 16] for start in starts)
        salt, broken_at = next((s for s in salts if salts[s] > 1), b""), 0
    log, pending = Log(), {}
    for start in starts:
        page, commit = struct.unpack_from(">II", data, start)
        body, stored = data[start + _FRAME_HEADER : start + size], _stored_sum(data, start + 16)
        is_current = data[start + 8 : start + 16] == salt
        if is_current and _checksum(data[start : start + 8] + body, before, order) == stored:
            pending[page] = body
            if commit:
                log.pages |= pending
                log.damaged_at, pending = broken_at, {}
                log.hidden_commits += broken_at is not None
        elif broken_at is None:
            broken_at = start
        before = stored
    if broken_at == 0:
        log.damaged_at = 0
    return log


def log_damage(folder: Path, *, for_certain: bool = False) -> str | None:
    """A power cut may leave a hole in the last commit, which nobody was told had been made."""
    log = read_log(folder)
    at = log.damaged_at
    if at is None or (for_certain and log.hidden_commits < 2):
        return None
    if read_log(folder).damaged_at != at:
        return None  # A frame that is being written looks damaged too, but not twice.
    return f"{folder / LOG} is damaged from byte {at} on, which hides the latest changes"


def _stored_sum(data: bytes, at: int) -> _Sum:
    return struct.unpack_from(">II", data, at)


def _checksum(data: bytes, before: _Sum, order: str) -> _Sum:
    first, second = before
    for one, other in struct.iter_unpack(f"{order}II", data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return first, second
