"""Noticing when odometry cannot be trusted."""

import io
from typing import Any

from modules.protocols.robot import Capture

_STILL = 0.01
_CHANGED_SHARE, _CHANGED_GREY = 0.35, 12
_CHANGES_WHILE_STILL = 4


class StuckOdometry:
    """Pictures that keep changing while the wheels and head stand still mean that it is moved."""

    def __init__(self) -> None:
        self.since: float | None = None
        """When the odometry stuck, for as long as it is."""
        self._pose: tuple[float, ...] = ()
        self._resting_view = self._last_view = None
        self._changes: list[float] = []

    def watch(self, capture: Capture, time: float) -> None:
        if not capture.odometry or not capture.image:
            return
        view, pose = _thumbnail(capture.image), (*capture.odometry, *(capture.head or ())[:2])
        moved = [abs(a - b) > _STILL for a, b in zip(pose, self._pose, strict=False)] or [True]
        if any(moved[:3]):
            self.since = None
        if any(moved):
            self._pose, self._resting_view, self._changes = pose, view, []
        elif not _differ(view, self._resting_view):
            self._changes = []  # Only someone walking past.
        elif _differ(view, self._last_view):
            self._changes.append(time)
            if len(self._changes) >= _CHANGES_WHILE_STILL and self.since is None:
                self.since = self._changes[0]
        self._last_view = view


def _thumbnail(picture: bytes) -> Any:
    import numpy as np
    from PIL import Image

    image = Image.open(io.BytesIO(picture))
    image.draft("L", (80, 60))
    grey = np.asarray(image.convert("L").resize((24, 18)), dtype=float)
    return grey - grey.mean()  # A change of light or exposure is no movement.


def _differ(one: Any, other: Any) -> bool:
    return bool((abs(one - other) > _CHANGED_GREY).mean() > _CHANGED_SHARE)
