"""The files of a bag as one stream of messages, whatever state the recorder left them in.

metadata.yaml is written last, so nothing depends on it.
"""

import math
import re
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from agent.recordings._bag import _salvage as salvage
from agent.recordings._bag._salvage import Channel, Record
from agent.recordings._model import Problem, RecordingError

BAG_SUFFIXES = frozenset({".bag", ".db3", ".mcap"})

_ENDING = re.compile(r"(\.bag|\.db3|\.mcap)(\.active|\.zstd)?$", re.IGNORECASE)
_SCANS = {".bag": salvage.scan_ros1, ".db3": salvage.scan_sqlite, ".mcap": salvage.scan_mcap}
_CURES = {".bag": "rosbag reindex", ".db3": "sqlite3 FILE .recover", ".mcap": "mcap recover"}
_ZSTD = b"\x28\xb5\x2f\xfd"
_LONGEST_SPLIT = 10.0
"""Seconds between the end of one file and the start of the next."""
_DEFINITIONS = {
    "foxglove_msgs/msg/CompressedVideo": "builtin_interfaces/Time timestamp\n"
    "string frame_id\nuint8[] data\nstring format",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header\nint32 width\n"
    "int32 height\nstring encoding\nuint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data",
}


class DamageFound(RecordingError):
    """A file's index led to damage. From now on the file is scanned, so begin again."""


class Message(NamedTuple):
    channel: Channel
    recorded: float
    raw: bytes

    def decode(self) -> Any:
        _, msgtype, definition, is_ros1 = self.channel
        raw = self.raw
        if not is_ros1 and raw[:4] == _ZSTD:
            raw = salvage.decompressor("zstd").decompress(raw)
        return _deserializer(msgtype, definition, is_ros1)(raw, msgtype)


def is_bag_file(path: Path) -> bool:
    return bool(_ENDING.search(path.name))


def is_bag_folder(folder: Path) -> bool:
    """Whether it is a ROS 2 bag, or holds the numbered files of one bag."""
    files = _bag_files(folder)
    if (folder / "metadata.yaml").is_file():
        return bool(files)
    return len(files) > 1 and len({_series(file.name) for file in files}) == 1


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.resolve().name if path.is_dir() else _ENDING.sub("", path.name)
        self._missing: list[Problem] = []
        files, listed = [path], set()
        if path.is_dir():
            with suppress(FileNotFoundError):
                words = (path / "metadata.yaml").read_text(errors="replace")
                listed = {Path(name).name for name in re.findall(r"[^\s'\"]+", words)}
            listed = {name for name in listed if _ENDING.search(name)}
            files = _bag_files(path)
            series = {_series(file.name) for file in files if file.name in listed}
            files = [file for file in files if not series or _series(file.name) in series]
            for name in sorted(listed):
                if not any(name.removesuffix(".zstd") in file.name for file in files):
                    self._missing.append(Problem(name, "this file of the bag is missing"))
        self._every = every = [_File(file) for file in files]
        self._files = [file for file in every if file.counts]
        if not self._files and (broken := next((file for file in every if file.fault), None)):
            raise RecordingError(
                f"{path} cannot be read as a ROS bag: {broken.fault}; try `{_CURES[broken.kind]}`"
            )
        if not listed and any(_are_apart(*pair) for pair in pairwise(self._files)):
            names = ", ".join(file.name for file in files)
            raise RecordingError(f"{path} holds several recordings; give one of: {names}")
        self.start = min((file.start for file in self._files), default=0.0)
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        for file in self._files:
            for channel, count in file.counts.items():
                self.types[channel.topic] = channel.msgtype
                self.counts[channel.topic] += count

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        for file in self._files:
            for channel, nanoseconds, raw in file.records(topics):
                yield Message(channel, nanoseconds / 1e9, raw)

    @property
    def problems(self) -> list[Problem]:
        return self._missing + [
            Problem(file.path.name, f"{file.fault}; {file.counts.total()} whole messages were kept")
            for file in self._every
            if file.fault
        ]


class _File:
    """Read by its index where it has one, and otherwise scanned."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.kind = _ENDING.findall(path.name)[0][0].lower()
        self.counts: Counter[Channel] = Counter()
        self.start, self.end = math.inf, 0.0
        self.fault: str | None = None
        self._is_indexed = False
        with suppress(Exception):  # Damage surfaces as errors of struct, sqlite, zstd and more.
            with self._indexed() as reader:
                for connection in reader.connections:
                    self.counts += {self._channel(connection): connection.msgcount}
                self.start, self.end = reader.start_time / 1e9, reader.end_time / 1e9
            self._is_indexed = True
            return
        self._scan()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if not any(channel.topic in topics for channel in self.counts):
            return
        if not self._is_indexed:
            with suppress(Exception):  # The first scan met it, too.
                yield from (r for r in _SCANS[self.kind](self._plain) if r[0].topic in topics)
            return
        try:
            with self._indexed() as reader:
                wanted = [c for c in reader.connections if c.topic in topics]
                channels = {connection.id: self._channel(connection) for connection in wanted}
                for connection, nanoseconds, raw in reader.messages(wanted):
                    yield channels[connection.id], nanoseconds, raw
        except Exception as error:  # The library stops at a bad chunk; a scan goes on.
            whole = self.counts.total()
            self._scan()
            if self.counts.total() < whole:
                self.fault = f"a part is damaged ({error})"
            raise DamageFound(f"{self.path} cannot be read to its end: {error}") from error

    def _scan(self) -> None:
        self._is_indexed, self.counts = False, Counter()
        try:
            for channel, nanoseconds, _ in _SCANS[self.kind](self._plain):
                self.counts[channel] += 1
                self.start = min(self.start, nanoseconds / 1e9)
                self.end = max(self.end, nanoseconds / 1e9)
        except Exception as error:
            self.fault = str(error)

    def _indexed(self) -> Any:
        from rosbags import rosbag1, rosbag2

        return (rosbag1.Reader if self.kind == ".bag" else rosbag2.Reader)(self._plain)

    def _channel(self, connection: Any) -> Channel:
        definition = connection.msgdef.data if connection.msgdef.format.name == "MSG" else ""
        return Channel(connection.topic, connection.msgtype, definition, self.kind == ".bag")

    @cached_property
    def _plain(self) -> Path:
        """The file itself, or a copy that is decompressed or has taken in its journal."""
        journals = salvage.journals(self.path)
        if not journals and self.path.suffix != ".zstd":
            return self.path
        folder = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        copy = folder / self.path.name.removesuffix(".zstd")
        if journals:
            for file in (self.path, *journals):
                shutil.copyfile(file, folder / file.name)
            salvage.apply_journal(copy)
        else:
            salvage.decompress_file(self.path, copy)
        return copy


def _bag_files(folder: Path) -> list[Path]:
    """In the order of their numbers. A recorder may die while it compresses a file."""
    files = {p for p in folder.iterdir() if p.is_file() and is_bag_file(p) and p.name[0] != "."}
    return sorted(
        (file for file in files if file.with_suffix("") not in files),
        key=lambda file: ([int(digits) for digits in re.findall(r"\d+", file.name)], file.name),
    )


def _series(name: str) -> str:
    return re.sub(r"\d+", "#", _ENDING.sub(r"\1", name))


def _are_apart(first: _File, second: _File) -> bool:
    return abs(second.start - first.end) > _LONGEST_SPLIT


@cache
def _deserializer(msgtype: str, definition: str, is_ros1: bool) -> Callable[[bytes, str], Any]:
    """One for each type, so that a flaw in the definition of another does no harm."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    # Bags from before ROS 2 Iron do not carry their message definitions.
    store = get_typestore(Stores.EMPTY if definition else Stores.ROS2_HUMBLE)
    if definition := definition or _DEFINITIONS.get(msgtype, ""):
        store.register(get_types_from_msg(definition, msgtype))
    return store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
