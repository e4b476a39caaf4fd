"""What the vision models offer to the modules. Their methods block."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from graph_store import TourgraphError

Array = NDArray[Any]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the upright picture's width and height."""


class UnreadablePictureError(TourgraphError):
    """The bytes are not a picture."""


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))


def region_type(size: int) -> np.dtype[Any]:
    """How one box is stored. A word's logit is `gain * (code @ word) + offset`."""
    numbers = [("gain", "<f4"), ("offset", "<f4"), ("metres", "<f4")]
    return np.dtype([("box", "<f4", 4), *numbers, ("code", "i1", size)])


@dataclass(frozen=True)
class Regions:
    """The boxes of one picture, each with an embedding against which any word can be scored."""

    rows: Array
    """Of `region_type`. `metres` is the depth at the box, or 0 where it is unknown."""

    @classmethod
    def of(cls, boxes: Array, weights: Array, offsets: Array) -> Self:
        rows = np.zeros(len(boxes), region_type(weights.shape[1]))
        gains = np.abs(weights).max(1).clip(1e-9) / 127
        rows["box"], rows["gain"], rows["offset"] = boxes, gains, offsets
        rows["code"] = np.round(weights / gains[:, None])
        return cls(rows)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(np.load(io.BytesIO(data), allow_pickle=False))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.save(buffer, self.rows, allow_pickle=False)
        return buffer.getvalue()

    def logits(self, words: Array) -> Array:
        """A row for each box, and a column for each word."""
        rows = self.rows
        products = rows["code"].astype(np.float32) @ words.T
        return np.asarray(products * rows["gain"][:, None] + rows["offset"][:, None])

    def box(self, index: int) -> Box:
        left, top, right, bottom = (round(side, 4) for side in self.rows["box"][index].tolist())
        return left, top, right, bottom


class WordModel(Protocol):
    @property
    def model(self) -> str: ...

    def words(self, words: Sequence[str]) -> Array:
        """A unit vector for each word."""


class Detector(WordModel, Protocol):
    def regions(self, picture: bytes) -> Regions: ...


class Checker(WordModel, Protocol):
    def look(self, picture: bytes, box: Box) -> Array:
        """A vector for the crop, whose product with a word's vector is that word's logit."""
