"""Every picture's boxes in one file, so that a word is scored against all in one pass.

It is only a cache of the blobs that `regions` nodes name. It repairs itself, and may be deleted.
"""

import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from graph_store import PRIVATE_FOLDER, GraphView, Node, NodeType, StoreError, private_opener
from graph_store.records import RegionsRecord
from modules.protocols.vision import Array, Regions, region_type

BOXES_KEPT = 64
_RECENT = 1000
_PICTURES_AT_ONCE = 16
"""So few that their embeddings, as floats, stay in the processor's cache."""


class RegionIndex:
    def __init__(self, folder: Path, model: str) -> None:
        self._folder, self._model = folder, model
        self._lock = threading.Lock()

    def best_scores(self, graph: GraphView, tour: str, word: Array) -> Array:
        """For each picture of the tour: its `regions` node's `id` and `time`, and best `logit`."""
        record = _record_type(len(word))
        with self._lock:
            count = self._update(graph, tour, record)
            scores = np.zeros(count, [("id", "S32"), ("time", "f8"), ("logit", "f4")])
            try:
                with ThreadPoolExecutor(2) as pool:
                    halves = np.array_split(scores, 2) if count else []
                    scan = partial(_scan, self._file(tour), record, word)
                    list(pool.map(scan, halves, (0, -(-count // 2))))
            except FileNotFoundError:
                return scores[:0]  # Something has just been forgotten.
        return scores

    def update(self, graph: GraphView, tour: str, size: int) -> None:
        """`size` is the length of an embedding."""
        with self._lock:
            self._update(graph, tour, _record_type(size))

    def _file(self, tour: str) -> Path:
        key = hashlib.sha256(f"{self._model} {tour}".encode()).hexdigest()[:16]
        return self._folder / f"regions-{key}.bin"

    def _update(self, graph: GraphView, tour: str, record: np.dtype[Any]) -> int:
        path = self._file(tour)
        try:
            count, serial = _valid_part(path, graph, record)
            if nodes := self._missing(graph, tour, serial):
                self._folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
                with open(path, "ab", opener=private_opener) as file:
                    if file.tell() < count * record.itemsize:  # It was deleted meanwhile.
                        count, nodes = 0, self._missing(graph, tour, 0)
                    file.truncate(count * record.itemsize)
                    file.writelines(_record(graph, node, record) for node in nodes)
                    file.flush()
                    os.fsync(file.fileno())
                count += len(nodes)
        except OSError as error:
            raise StoreError(f"cannot write {path}: {error.strerror}") from error
        return count

    def _missing(self, graph: GraphView, tour: str, after: int) -> list[Node]:
        """In the order written. It never reads through the pictures of other days."""
        if graph.count_written([NodeType.REGIONS], after=after) <= _RECENT:
            nodes = graph.written([NodeType.REGIONS], after=after, limit=_RECENT)
        else:
            nodes = graph.nodes(NodeType.REGIONS, tour=tour)
        own = (node for node in nodes if node.tour == tour and node.stamp.serial > after)
        readable = (node for node in own if is_readable_by(node, self._model))
        return sorted(readable, key=lambda node: node.stamp.serial)


def is_readable_by(regions: Node, model: str) -> bool:
    """One model's embeddings mean nothing to another."""
    has_boxes = "regions" in regions.blobs and not regions.stamp.retracted
    return has_boxes and RegionsRecord.of(regions).model == model


def _scan(path: Path, record: np.dtype[Any], word: Array, scores: Array, first: int) -> None:
    """Fills `scores` for the pictures from number `first` on."""
    chunk = np.zeros(_PICTURES_AT_ONCE, record)
    codes = np.zeros((_PICTURES_AT_ONCE, BOXES_KEPT, len(word)), np.float32)
    rows, flat = chunk["rows"], codes.reshape(-1, len(word))
    with path.open("rb", buffering=0) as file:
        file.seek(first * record.itemsize)
        for start in range(0, len(scores), _PICTURES_AT_ONCE):
            file.readinto(chunk.data)
            codes[:] = rows["code"]
            logits = (flat @ word).reshape(rows.shape) * rows["gain"] + rows["offset"]
            part = scores[start : start + _PICTURES_AT_ONCE]
            part["id"], part["time"] = chunk["id"][: len(part)], chunk["time"][: len(part)]
            part["logit"] = logits.max(1)[: len(part)]


def _record_type(size: int) -> np.dtype[Any]:
    head = [("id", "S32"), ("serial", "<i8"), ("time", "<f8")]
    return np.dtype([*head, ("rows", region_type(size), BOXES_KEPT)])


def _record(graph: GraphView, node: Node, record: np.dtype[Any]) -> bytes:
    entry = np.zeros((), record)
    entry["id"], entry["serial"], entry["time"] = node.id, node.stamp.serial, node.observed_at
    entry["rows"]["offset"] = -np.inf
    with suppress(StoreError):  # A damaged blob costs its own picture. `check` names it.
        rows = Regions.from_bytes(graph.blob(node.blobs["regions"])).rows[:BOXES_KEPT]
        entry["rows"][: len(rows)] = rows
    return entry.tobytes()


def _valid_part(path: Path, graph: GraphView, record: np.dtype[Any]) -> tuple[int, int]:
    """How many whole records it has of this graph, and the serial of the last."""
    count = path.stat().st_size // record.itemsize if path.exists() else 0
    if not count:
        return 0, 0
    (last,) = np.fromfile(path, record, 1, offset=(count - 1) * record.itemsize)
    serial = int(last["serial"])
    written = graph.written([NodeType.REGIONS], after=serial - 1, limit=1)
    return (count, serial) if written and written[0].id.encode() == last["id"] else (0, 0)
