"""Turns NAOqi's raw frames into a JPEG, a camera model and depth that lines up with both."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image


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
    reply: Sequence[Any] | None, pixel_bytes: int, view: tuple[float, float]
) -> Frame | None:
    """None unless the reply is a whole frame. `view`, in degrees, stands in for missing angles."""
    if not reply or len(reply) < 7 or not isinstance(reply[6], bytes | bytearray):
        return None
    width, height = reply[:2]
    if not 0 < len(reply[6]) == width * height * pixel_bytes:
        return None
    angles = [abs(angle) for angle in reply[8:12]]
    if len(angles) < 4 or not all(0.05 < angle < 1.4 for angle in angles):
        angles = [math.radians(degrees / 2) for degrees in view * 2]
    left, top, right, bottom = map(math.tan, angles)
    fx, fy = width / (left + right), height / (top + bottom)
    # The angles are 32-bit floats; further digits are noise.
    lens = (round(value, 2) for value in (fx, fy, fx * left, fy * top))
    return Frame(width, height, bytes(reply[6]), *lens)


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
