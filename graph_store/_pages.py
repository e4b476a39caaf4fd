"""Every record in an SQLite file, read page by page, so that it needs neither header nor tree.

The layout is in https://www.sqlite.org/fileformat.html#b_tree_pages.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from graph_store._wal import PAGE_SIZE, Log

_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH = 13, 10, 2
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_FILE_HEADER = 100
_UNREADABLE = (ValueError, IndexError, struct.error)

Row = tuple[int | None, list[Any]]
"""A table row's id, or None in an index, and the values."""


def is_ours(header: bytes) -> bool:
    return header.startswith(b"SQLite format 3\0") and header[68:72] == b"TGRF"


class Pages:
    def __init__(self, file: BinaryIO, log: Log) -> None:
        self._file, self._log = file, log
        self._count = max([-(-file.seek(0, 2) // PAGE_SIZE), *log.pages])
        self.header = self._page(1)[:_FILE_HEADER]

    def records(self, *, superseded: bool = False) -> Iterator[list[Row]]:
        """Those of each page. With `superseded`, also of the pages that the log replaces."""
        free = self._free()
        for number in range(2, self._count + 1):
            if number not in free:
                yield self._records(self._page(number))
        if superseded:
            for number in self._log.pages:
                yield self._records(self._stored(number))

    def _page(self, number: int) -> bytes:
        return self._log.pages.get(number) or self._stored(number)

    def _stored(self, number: int) -> bytes:
        try:
            self._file.seek((number - 1) * PAGE_SIZE)
            return self._file.read(PAGE_SIZE)
        except OSError:  # A bad sector costs its own page.
            return b""

    def _free(self) -> set[int]:
        """They may hold rows that were erased. A list that does not add up is not believed."""
        free: set[int] = set()
        with suppress(*_UNREADABLE):
            trunk, total = struct.unpack_from(">II", self.header, 32)
            while is_ours(self.header) and trunk and trunk not in free:
                free.add(trunk)
                page = self._page(trunk)
                trunk, count = struct.unpack_from(">II", page)
                free.update(struct.unpack_from(f">{count}I", page, 8))
            if len(free) == total:
                return free
        return set()

    def _records(self, page: bytes) -> list[Row]:
        if len(page) < 12 or page[0] not in (_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH):
            return []
        first = 12 if page[0] == _INDEX_BRANCH else 8
        count = min(int.from_bytes(page[3:5]), (len(page) - first) // 2)
        records = []
        for at in dict.fromkeys(struct.unpack_from(f">{count}H", page, first)):
            with suppress(*_UNREADABLE):
                records.append(self._cell(page, at))
        return records

    def _cell(self, page: bytes, at: int) -> Row:
        size, at = _varint(page, at + 4 * (page[0] == _INDEX_BRANCH))
        rowid, most = None, (PAGE_SIZE - 12) * 64 // 255 - 23
        if page[0] == _TABLE_LEAF:
            (rowid, at), most = _varint(page, at), PAGE_SIZE - 35
        if size <= most:
            return rowid, _values(page[at : at + size], size)
        least = (PAGE_SIZE - 12) * 32 // 255 - 23
        local = least + (size - least) % (PAGE_SIZE - 4)
        local = local if local <= most else least
        data, seen = bytearray(page[at : at + local]), set()
        (following,) = struct.unpack_from(">I", page, at + local)
        while len(data) < size and following and following not in seen:
            seen.add(following)
            overflow = self._page(following)
            data += overflow[4:]
            (following,) = struct.unpack_from(">I", overflow)
        return rowid, _values(bytes(data[:size]), size)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """No number of ours needs the ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 127
        if data[end] < 128:
            return value, end + 1
    raise ValueError


def _values(data: bytes, size: int) -> list[Any]:
    header, at = _varint(data, 0)
    values: list[Any] = []
    start = header
    while at < header:
        kind, at = _varint(data, at)
        length = 0
        if kind in _CONSTANTS:
            values.append(_CONSTANTS[kind])
        elif length := _INTEGER_BYTES.get(kind, 0):
            values.append(int.from_bytes(data[start : start + length], signed=True))
        elif kind == 7:
            length = 8
            values += struct.unpack_from(">d", data, start)
        elif kind >= 13 and kind % 2:
            length = (kind - 13) // 2
            values.append(data[start : start + length].decode())
        else:
            raise ValueError
        start += length
    if not start == size == len(data):
        raise ValueError
    return values
