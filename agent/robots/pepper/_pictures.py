"""Turns NAOqi's raw frames into a JPEG, a camera model and depth that lines up with both."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image


class Lens(NamedTuple):
    """A camera's calibration at one size, with square pixels."""

    width: int
    height: int
    focal: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    pixels: bytes
    fx: float
    fy: float
    cx: float
    cy: float

    @property
    def camera(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in ("width", "height", "fx", "fy", "cx", "cy")}


def read_frame(
    reply: Sequence[Any] | None, pixel_bytes: int, lenses: Sequence[Lens]
) -> Frame | None:
    """None unless the reply is a whole frame. Where its angles are unsound, a lens is used."""
    if not reply or len(reply) < 7 or not isinstance(reply[6], bytes | bytearray):
        return None
    width, height = reply[:2]
    if not 0 < len(reply[6]) == width * height * pixel_bytes:
        return None
    lens = _from_angles(width, height, reply[8:12]) or _from_lens(width, height, lenses)
    # The angles are 32-bit floats; further digits are noise.
    return Frame(width, height, bytes(reply[6]), *(round(value, 2) for value in lens))


def _from_angles(width: int, height: int, angles: Sequence[float]) -> tuple[float, ...] | None:
    if len(angles) < 4 or not all(0.05 < abs(angle) < 1.4 for angle in angles):
        return None
    left, top, right, bottom = (math.tan(abs(angle)) for angle in angles)
    fx, fy = width / (left + right), height / (top + bottom)
    # Pixels are square. The stereo camera's nominal 72° by 58° would make them a third taller.
    return (fx, fy, fx * left, fy * top) if math.isclose(fx, fy, rel_tol=0.1) else None


def _from_lens(width: int, height: int, lenses: Sequence[Lens]) -> tuple[float, ...]:
    """The lens of the nearest shape, scaled to the size that came."""
    lens = min(lenses, key=lambda lens: abs(lens.width / lens.height - width / height))
    scale = width / lens.width
    cy = height / 2 + (lens.cy - lens.height / 2) * scale
    return lens.focal * scale, lens.focal * scale, lens.cx * scale, cy


def jpeg(picture: Frame) -> bytes:
    file = io.BytesIO()
    image = Image.frombytes("RGB", (picture.width, picture.height), picture.pixels)
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


def depth_png(depth: Frame, picture: Frame) -> bytes:
    """The depth within the picture's field of view, at its own resolution; 0 where it has none."""
    rows = _covered(picture.height, picture.fy, picture.cy, depth.fy, depth.cy)
    columns = _covered(picture.width, picture.fx, picture.cx, depth.fx, depth.cx)
    millimetres = np.frombuffer(depth.pixels, "<u2").reshape(depth.height, depth.width)
    # No interpolation: it would invent distances between an object and the wall behind it.
    cropped = np.pad(millimetres, 1)[
        np.ix_(np.clip(rows, -1, depth.height) + 1, np.clip(columns, -1, depth.width) + 1)
    ]
    file = io.BytesIO()
    Image.fromarray(cropped).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _covered(
    size: int, focal: float, centre: float, depth_focal: float, depth_centre: float
) -> list[int]:
    """Along one axis, the depth pixels that span the picture."""
    count = max(1, round(size * depth_focal / focal))
    slopes = (((n + 0.5) * size / count - centre) / focal for n in range(count))
    return [math.floor(depth_centre + depth_focal * slope) for slope in slopes]
