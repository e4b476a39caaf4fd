"""One box in one picture, put on the map."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graph_store import GraphView, Node, Relation
from graph_store.records import Intrinsics, PositionRecord, TourRecord
from modules.protocols.alignment import Alignment
from modules.protocols.vision import Array, Box, unit
from modules.services.wayfinding.ground_poses import compose

_USUAL_CAMERA = Intrinsics(width=640, height=480, fx=560, fy=560, cx=320, cy=240)
_USUAL_HEIGHT = 1.2


@dataclass(frozen=True, eq=False)
class Sightline:
    origin: Array
    direction: Array
    """A unit vector through the middle of the box."""
    spread: tuple[float, float]
    """The thing's width and height, for each metre that it is away."""
    metres: float | None
    frame: str | int | None
    """Positions in different frames of odometry cannot be compared."""

    @cached_property
    def point(self) -> list[float] | None:
        if self.metres is None:
            return None
        return list((self.origin + self.metres * self.direction).tolist())


@dataclass(frozen=True, eq=False)
class Detection:
    source: str
    """The node that it comes from."""
    image: str
    time: float
    label: str
    region: int
    box: Box
    evidence: float
    appearance: Array
    location: str | None
    """Where the robot was."""
    line: Sightline | None


class Vantage:
    """Where the camera was for one picture, on the corrected map."""

    def __init__(self, graph: GraphView, image: str, tour: Node, alignment: Alignment) -> None:
        self._camera = TourRecord.of(tour).camera or _USUAL_CAMERA
        self._pose: tuple[Array, Array, str | int | None] | None = None
        for position in graph.targets(image, Relation.TAKEN_AT):
            pose = PositionRecord.of(position)
            if pose.yaw is not None:
                base = alignment.apply(position.observed_at, pose.x, pose.y, pose.yaw, pose.frame)
                x, y, _ = compose(base, (pose.ahead, pose.left, 0.0))
                z = _USUAL_HEIGHT if pose.z is None else pose.z
                rotation = _rotation(base[2], pose.pitch or 0.0, pose.roll or 0.0)
                self._pose = np.array([x, y, z]), rotation, pose.frame

    def sightline(self, box: Box, depth: float | None) -> Sightline | None:
        if self._pose is None:
            return None
        (origin, rotation, frame), camera = self._pose, self._camera
        left, right = ((camera["cx"] - x * camera["width"]) / camera["fx"] for x in box[::2])
        top, bottom = ((camera["cy"] - y * camera["height"]) / camera["fy"] for y in box[1::2])
        ahead = np.array([1, (left + right) / 2, (top + bottom) / 2])
        stretch = float(np.linalg.norm(ahead))
        spread = (left - right) / stretch, (top - bottom) / stretch
        metres = depth * stretch if depth else None
        return Sightline(origin, rotation @ unit(ahead), spread, metres, frame)


def _rotation(yaw: float, pitch: float, roll: float) -> Array:
    (cy, sy), (cp, sp), (cr, sr) = ((math.cos(a), math.sin(a)) for a in (yaw, pitch, roll))
    about_z = np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]])
    about_y = np.array([[cp, 0, sp], [0, 1, 0], [-sp, 0, cp]])
    return np.asarray(about_z @ about_y @ np.array([[1, 0, 0], [0, cr, -sr], [0, sr, cr]]))


def covered(one: Box, other: Box) -> float:
    """The share of the smaller box that lies in the larger."""
    width = min(one[2], other[2]) - max(one[0], other[0])
    height = min(one[3], other[3]) - max(one[1], other[1])
    smaller = min((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other))
    return max(width, 0) * max(height, 0) / max(smaller, 1e-9)


def distinct(boxes: list[Box]) -> list[int]:
    """Of boxes for one word, best first, those that are not another view of an earlier one."""
    kept: list[int] = []
    for index, box in enumerate(boxes):
        if all(covered(box, boxes[earlier]) < 0.6 for earlier in kept):
            kept.append(index)
    return kept
