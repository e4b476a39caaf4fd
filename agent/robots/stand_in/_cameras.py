"""The cameras: subscriptions that can leak, and frames in NAOqi's layout."""

import io
import math
import threading
import time
from dataclasses import replace

import numpy as np
from PIL import Image

from agent.recordings import Camera
from agent.robots.stand_in._base import Base
from agent.robots.stand_in._state import Fault

_TOP, _DEPTH = 0, 2
_RGB, _MILLIMETRES = 11, 17
_STEREO_RESOLUTIONS = (5, 9, 10, 11, 12)
_PER_NAME = 6
_TOP_VIEW = math.radians(56.3)


class Cameras:
    """Pictures keep the size and field of view of their source, whatever is asked for."""

    def __init__(self, base: Base, faults: set[Fault]) -> None:
        self._base = base
        self._faults = faults
        self._lock = threading.Lock()
        self.subscriptions: dict[str, int] = {}
        self.pictures = 0
        self._read: set[int] = set()

    def subscribe(self, name: str, camera: int, resolution: int, colour_space: int) -> str:
        scene = self._base.scene
        if camera == _DEPTH:
            offered = scene.has_depth and "no-depth" not in self._faults
            stereo = resolution in _STEREO_RESOLUTIONS
            offered &= colour_space == _MILLIMETRES and stereo == ("stereo-depth" in self._faults)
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
        if camera == _TOP:
            pixels = picture.convert("RGB").tobytes()
            return (*picture.size, 3, _RGB, *_stamp(), pixels, camera, *_angles(lens, 0, 0))
        if moment.depth is None:
            return None
        depth = np.asarray(Image.open(io.BytesIO(moment.depth))).astype("<u2")
        # Pepper's depth camera sees more than its top camera does.
        height, width = depth.shape
        rows, columns = height // 10, width // 10
        wider = np.pad(depth, ((rows, rows), (columns, columns)))
        angles = _angles(lens, columns / width, rows / height)
        return (*wider.shape[::-1], 2, _MILLIMETRES, *_stamp(), wider.tobytes(), camera, *angles)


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
