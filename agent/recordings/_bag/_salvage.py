"""Reading bag files from front to back, without the index that a killed recorder never wrote.

Each scan yields what is whole, and then raises if anything was not.
"""

import bz2
import mmap
import sqlite3
import struct
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CUT = "it is cut short"


class Channel(NamedTuple):
    topic: str
    msgtype: str
    definition: str
    """In the .msg language, or empty."""
    is_ros1: bool


Record = tuple[Channel, int, bytes]
"""A serialized message, after the nanosecond at which it was recorded."""


def decompressor(name: str) -> Any:
    """One that also gives the beginning of a stream that lacks its end."""
    from lz4.frame import LZ4FrameDecompressor

    kinds = {"zstd": zstd.ZstdDecompressor, "lz4": LZ4FrameDecompressor, "bz2": bz2.BZ2Decompressor}
    return kinds[name]()


def decompress_file(path: Path, copy: Path) -> None:
    with zstd.open(path) as packed, copy.open("wb") as plain, suppress(EOFError, zstd.ZstdError):
        while block := packed.read1(1 << 16):
            plain.write(block)


def scan_mcap(path: Path) -> Iterator[Record]:
    schemas: dict[int, tuple[str, str]] = {}
    channels: dict[int, Channel] = {}
    with _mapped(path, b"\x89MCAP0\r\n") as data:
        for opcode, body in _mcap_records(data, 8):
            if opcode in (0x02, 0x0F):  # The footer, or the end of the data.
                return
            key = int.from_bytes(body[:2], "little")
            if opcode == 0x03:
                name, language, definition = _strings(body, 2, 3)
                schemas[key] = name, definition if language in ("ros1msg", "ros2msg") else ""
            elif opcode == 0x04:
                topic, encoding = _strings(body, 4, 2)
                msgtype, definition = schemas.get(int.from_bytes(body[2:4], "little"), ("", ""))
                channels[key] = Channel(topic, _msgtype(msgtype), definition, encoding == "ros1")
            elif opcode == 0x05 and key in channels:
                yield channels[key], int.from_bytes(body[6:14], "little"), body[22:]
    raise EOFError(_CUT)


def _mcap_records(data: bytes | mmap.mmap, at: int) -> Iterator[tuple[int, bytes]]:
    while at + 9 <= len(data) and data[at]:
        opcode, size = struct.unpack_from("<BQ", data, at)
        body, at = data[at + 9 : at + 9 + size], at + 9 + size
        if opcode == 0x06 and len(body) > 44:
            (method,) = _strings(body, 28, 1)
            yield from _mcap_records(_unpacked(body[40 + len(method) :], method), 0)
        elif _is_whole(data, at):
            yield opcode, body


def scan_ros1(path: Path) -> Iterator[Record]:
    channels: dict[bytes, Channel] = {}
    with _mapped(path, b"#ROSBAG V2.0\n") as data:
        for header, body in _ros1_records(data, 13):
            if header[b"op"] == b"\x06":  # The index follows the last chunk.
                return
            if header[b"op"] == b"\x07":
                fields = _fields(body)
                msgtype, definition = fields[b"type"].decode(), fields[b"message_definition"]
                channels[header[b"conn"]] = Channel(
                    header[b"topic"].decode(), _msgtype(msgtype), definition.decode(), True
                )
            elif header[b"op"] == b"\x02" and header[b"conn"] in channels:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield channels[header[b"conn"]], seconds * 10**9 + nanoseconds, body
    raise EOFError(_CUT)


def _ros1_records(data: bytes | mmap.mmap, at: int) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while at < len(data):
        written, at = _sized(data, at)
        body, end = _sized(data, at)
        if not written or at + 4 > len(data):
            return
        header = _fields(written)
        if header.get(b"op") == b"\x05":
            if not body:  # A chunk's size is filled in when it is closed.
                body, end = data[end:], len(data)
            yield from _ros1_records(_unpacked(body, header[b"compression"].decode()), 0)
        elif b"op" in header and _is_whole(data, end, 4):
            yield header, body
        at = end


def scan_sqlite(path: Path) -> Iterator[Record]:
    address = f"{path.absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        # SQLite otherwise refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        channels = {
            key: Channel(topic, msgtype, "", False)
            for key, topic, msgtype in database.execute("SELECT id, name, type FROM topics")
        }
        for key, time, raw in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            if key in channels:
                yield channels[key], time, raw


def journals(path: Path) -> list[Path]:
    """Files in which SQLite left changes that the database itself lacks."""
    beside = (path.with_name(path.name + ending) for ending in ("-wal", "-journal"))
    return [file for file in beside if file.is_file() and file.stat().st_size]


def apply_journal(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database, suppress(sqlite3.DatabaseError):
        database.execute("PRAGMA journal_mode = DELETE")


def _mapped(path: Path, magic: bytes) -> mmap.mmap:
    with path.open("rb") as file:
        if file.read(len(magic)) != magic:
            raise ValueError("it does not begin as a bag does")
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _is_whole(data: bytes | mmap.mmap, end: int, opening: int = 1) -> bool:
    """A power cut can leave zeros, which may begin inside the record before them."""
    return end <= len(data) and data[end : end + opening] != bytes(opening)


def _unpacked(chunk: bytes, method: str) -> bytes:
    if method in ("", "none"):
        return chunk
    for data in (chunk, chunk.rstrip(b"\0")):
        with suppress(Exception):  # Each library has its own error. The next chunk may be sound.
            return bytes(decompressor(method).decompress(data))
    return b""


def _sized(data: bytes | mmap.mmap, at: int) -> tuple[bytes, int]:
    """The bytes that follow their own length, and where they end."""
    end = at + 4 + int.from_bytes(data[at : at + 4], "little")
    return data[at + 4 : end], end


def _strings(data: bytes, at: int, count: int) -> Iterator[str]:
    for _ in range(count):
        text, at = _sized(data, at)
        yield text.decode(errors="replace")


def _fields(data: bytes) -> dict[bytes, bytes]:
    fields, at = {}, 0
    while at < len(data):
        field, at = _sized(data, at)
        name, _, value = field.partition(b"=")
        fields[name] = value
    return fields


def _msgtype(name: str) -> str:
    return name if "/msg/" in name else name.replace("/", "/msg/")
