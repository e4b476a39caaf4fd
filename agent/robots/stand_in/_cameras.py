"""The cameras: subscriptions that can leak, and frames in NAOqi's layout."""

import io
import math
import threading
import time
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from agent.recordings import Camera
from agent.robots.stand_in._base import Base
from agent.robots.stand_in._state import Fault

_TOP, _DEPTH = 0, 2
_RGB, _MILLIMETRES = 11, 17
_STEREO_WIDTHS = {5: 1280, 9: 640, 10: 320, 11: 160, 12: 80}
_STEREO_LENS = Camera(1280, 720, 569.87, 569.87, 644.67, 393.37)
# The manual's field of view, which is not that of the lens.
_STEREO_ANGLES = tuple(map(math.radians, (36, 29, -36, -29)))
_PER_NAME = 6
_TOP_VIEW = math.radians(56.3)


class Cameras:
    """Pictures keep the size and field of view of their source. Any resolution is accepted."""

    def __init__(self, base: Base, faults: set[Fault]) -> None:
        self._base = base
        self._faults = faults
        self._lock = threading.Lock()
        self.subscriptions: dict[str, int] = {}
        self.pictures = 0
        self._read: set[int] = set()
        self._stereo_width = _STEREO_LENS.width
        self.autofocus = False
        self.depth_size: list[int] | None = None

    def subscribe(self, name: str, camera: int, resolution: int, colour_space: int) -> str:
        scene = self._base.scene
        if camera == _DEPTH:
            offered = scene.has_depth and "no-depth" not in self._faults
            offered &= colour_space == _MILLIMETRES
            self._stereo_width = _STEREO_WIDTHS.get(resolution, _STEREO_LENS.width)
        else:
            offered = camera == _TOP and scene.has_pictures and colour_space == _RGB
        with self._lock:
            for handle in (f"{name}_{number}" for number in range(_PER_NAME)):
                if offered and handle not in self.subscriptions:
                    self.subscriptions[handle] = camera
                    return handle
        return ""

    def restart(self) -> None:
        self.subscriptions.clear()
        self._read.clear()
        self.autofocus, self.depth_size = False, None

    def leak(self) -> None:
        for name, camera in (("tourgraph_top", _TOP), ("tourgraph_depth", _DEPTH)):
            self.subscriptions.update({f"{name}_{n}": camera for n in range(_PER_NAME)})

    def frame(self, handle: str, head_yaw: float) -> tuple[object, ...] | None:
        camera = self.subscriptions.get(handle)
        if camera is None or "empty-pictures" in self._faults:
            return None
        with self._lock:
            _, moment, pose, _ = self._base.now()
            self.pictures += camera == _TOP
            # A moment lasts until each camera has shown it, in whatever order.
            self._read.add(camera)
            if self._read >= set(self.subscriptions.values()):
                self._read.clear()
                self._base.picture_taken()
        encoded = self._base.scene.picture(moment, replace(pose, yaw=(pose.yaw or 0.0) + head_yaw))
        if encoded is None:
            return None
        picture = Image.open(io.BytesIO(encoded))
        lens = self._base.scene.camera or _peppers_lens(*picture.size)
        is_stereo, step = "stereo-depth" in self._faults, 2 if "other-size" in self._faults else 1
        if camera == _TOP:
            rgb = picture.convert("RGB").reduce(step)
            if is_stereo and not self.autofocus:
                rgb = rgb.filter(ImageFilter.GaussianBlur(rgb.width / 100))
            return (*rgb.size, 3, _RGB, *_stamp(), rgb.tobytes(), camera, *_angles(lens, 0, 0))
        if moment.depth is None:
            return None
        depth = np.asarray(Image.open(io.BytesIO(moment.depth))).astype("<u2")
        # Pepper's depth camera sees more than its top camera does.
        if is_stereo:
            wider, angles = _in_stereo(depth, lens, self._stereo_width // step), _STEREO_ANGLES
        else:
            height, width = (depth := depth[::step, ::step]).shape
            rows, columns = height // 10, width // 10
            wider = np.pad(depth, ((rows, rows), (columns, columns)))
            angles = _angles(lens, columns / width, rows / height)
        size = self.depth_size = list(wider.shape[::-1])
        return (*size, 2, _MILLIMETRES, *_stamp(), wider.tobytes(), camera, *angles)


def _in_stereo(depth: NDArray[np.uint16], lens: Camera, width: int) -> NDArray[np.uint16]:
    """`depth`, which fills the view of `lens`, as the stereo camera sees it."""
    stereo, (rows, columns) = _STEREO_LENS, depth.shape
    left = (lens.cx - stereo.cx * lens.fx / stereo.fx) * columns / lens.width
    right = left + stereo.width * lens.fx / stereo.fx * columns / lens.width
    top = (lens.cy - stereo.cy * lens.fy / stereo.fy) * rows / lens.height
    bottom = top + stereo.height * lens.fy / stereo.fy * rows / lens.height
    seen = Image.fromarray(depth.astype(np.int32)).transform(
        (width, width * 9 // 16), Image.Transform.EXTENT, (left, top, right, bottom)
    )
    return np.asarray(seen).astype("<u2")


def _peppers_lens(width: int, height: int) -> Camera:
    focal = width / 2 / math.tan(_TOP_VIEW / 2)
    return Camera(width, height, focal, focal, width / 2, height / 2)


def _angles(lens: Camera, wider: float, taller: float) -> tuple[float, ...]:
    """Left, top, right and bottom, with margins that are given as parts of the size."""
    return (
        math.atan2(lens.cx + lens.width * wider, lens.fx),
        math.atan2(lens.cy + lens.height * taller, lens.fy),
        math.atan2(lens.cx - lens.width * (1 + wider), lens.fx),
        math.atan2(lens.cy - lens.height * (1 + taller), lens.fy),
    )


def _stamp() -> tuple[int, int]:
    return divmod(time.monotonic_ns() // 1000, 1_000_000)
