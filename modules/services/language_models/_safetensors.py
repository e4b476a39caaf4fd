"""Reads weights a few rows at a time. The safetensors package needs torch for bfloat16."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_ROWS = 256


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    dtype: str
    file: Path
    offset: int

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        """The values in order, as matrices of whole rows."""
        rows, width = math.prod(self.shape[:-1]), self.shape[-1]
        with self.file.open("rb") as file:
            file.seek(self.offset)
            for start in range(0, rows, _ROWS):
                count = min(_ROWS, rows - start) * width
                values = np.fromfile(file, _STORED_AS[self.dtype], count)
                if len(values) < count:
                    raise ValueError(f"{self.file} is cut short")
                if self.dtype == "BF16":
                    values = (values.astype(np.uint32) << 16).view(np.float32)
                yield values.astype(np.float32, copy=False).reshape(-1, width)


def list_tensors(folder: Path) -> list[Tensor]:
    tensors = []
    for path in sorted(folder.glob("model*.safetensors")):
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            if not 0 < size < path.stat().st_size:
                raise ValueError(f"{path} is no safetensors file")
            header = json.loads(file.read(size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] not in _STORED_AS:
                raise ValueError(f"{name} has the unsupported type {entry['dtype']}")
            offset = 8 + size + entry["data_offsets"][0]
            tensors.append(Tensor(name, tuple(entry["shape"]), entry["dtype"], path, offset))
    if not tensors:
        raise ValueError(f"{folder} has no model.safetensors")
    return tensors
