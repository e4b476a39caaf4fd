"""Coordinate frames: how each lies in another, at any time."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from agent.recordings._bag._clock import Clock, Floats
from agent.recordings._model import Pose
from modules.protocols.robot import Planar
from modules.services.wayfinding.ground_poses import is_jump, step_between

_LONGEST_GAP = 3.0
"""Seconds between two poses beyond which the way between them is unknown."""
_NEAR = 0.25
"""Seconds for which a pose holds where none follows it."""
_BASES = ("base_link", "base_footprint", "base", "body", "chassis", "torso")
_WORLD = re.compile(r"odom|map|world", re.IGNORECASE)
_HEIGHTS = 0.05, 3.0
"""Metres. Outside these, the zero of a camera's height is not the floor."""
_OPTICAL = np.array([[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1.0]])
"""Forward, left and up, in a frame whose axes are right, down and forward."""


@dataclass(eq=False)
class Link:
    """A frame's poses in its parent frame."""

    parent: str
    child: str
    is_static: bool = False
    _values: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, recorded: float, stamp: float, pose: Sequence[float]) -> None:
        """`pose` is a position and a quaternion. Of a run of equal ones, few are kept."""
        values, row = self._values, array("d", [recorded, stamp, *pose])
        if self.is_static:
            del values[:]
        elif (
            row[2:] == values[-7:] == values[-16:-9]
            and max(abs(recorded - values[-18]), abs(stamp - values[-17])) < _NEAR
        ):
            del values[-9:]
        values.extend(row)

    @property
    def rows(self) -> Floats:
        """The record time, the stamp, the position and the quaternion of each."""
        return np.frombuffer(self._values).reshape(-1, 9)

    @property
    def extent(self) -> float:
        return float(np.ptp(self.rows[:, 2:5], axis=0).max())


Route = list[tuple[Link, bool]]
"""Links from one frame to another, each with whether it is followed from child to parent."""


class Tree:
    def __init__(self, links: Sequence[Link]) -> None:
        # Of two parents, odometry is the continuous one.
        ranked = sorted(links, key=lambda link: ("odom" in link.parent, len(link.rows)))
        self._above = {link.child: link for link in ranked}
        self._frames = sorted({name for link in links for name in (link.parent, link.child)})

    def route(self, start: str, end: str) -> Route | None:
        up, down = self._ancestors(start), self._ancestors(end)
        if up[-1] != down[-1]:
            return None
        rising = [(self._above[frame], True) for frame in up if frame not in down]
        return rising + [(self._above[frame], False) for frame in down[::-1] if frame not in up]

    def root(self, frame: str) -> str:
        return self._ancestors(frame)[-1]

    def named(self, name: str, near: str) -> str | None:
        """The nearest frame of that name, under any robot's prefix."""
        found = [frame for frame in self._frames if _short(frame) == name]
        lengths = {frame: len(r) for frame in found if (r := self.route(near, frame)) is not None}
        return min(lengths, key=lengths.__getitem__, default=None)

    def base(self, near: str) -> str | None:
        return next(filter(None, (self.named(name, near) for name in _BASES)), None)

    def path(self, camera: str) -> tuple[str, str] | None:
        """A fixed frame and the robot's. Odometry is preferred, as a map's corrections jump."""
        bases = [frame for name in _BASES for frame in self._frames if _short(frame) == name]
        if own := self.base(camera):
            bases.insert(0, own)
        if not bases:
            # Whatever its name, the robot is what moves furthest in a fixed frame.
            moving = [link for link in self._above.values() if link.extent]
            moving = [m for m in moving if _WORLD.search(m.parent) or m.parent not in self._above]
            moving.sort(key=lambda link: ("odom" not in link.parent, -link.extent))
            bases = [link.child for link in moving]
        for base in bases:
            odometry = [f for f in self._ancestors(base)[1:] if "odom" in _short(f)]
            worlds = filter(None, (*odometry, self.named("odom", base), self.root(base)))
            extents = {
                world: lead.extent
                for world in worlds
                if (lead := leading(self.route(world, base) or []))
            }
            if extents:
                return next((w for w in extents if extents[w] > 0.5), next(iter(extents))), base
        return None

    def _ancestors(self, frame: str) -> list[str]:
        frames = [frame]
        while (link := self._above.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames


def leading(route: Route) -> Link | None:
    """The link that carries the motion."""
    moving = [link for link, _ in route if not link.is_static]
    return max(moving, key=lambda link: (link.extent > 0.5, len(link.rows)), default=None)


class Track:
    """One link on the bag's clock."""

    def __init__(self, link: Link, clock: Clock) -> None:
        rows = link.rows
        times = np.zeros(1) if link.is_static else clock.times(rows[:, 0], rows[:, 1])
        self.times, first = np.unique(times, return_index=True)
        known = np.isfinite(self.times)
        self.times, self._poses = self.times[known], rows[first[known], 2:]
        self._last = rows[-1, 2:]
        self.is_constant = bool((rows[:, 2:] == self._last).all())

    def at(self, time: float, holds: bool = False) -> Floats | None:
        """With `holds`, the nearest pose stands in where the true one is unknown."""
        if not len(self.times):
            return _matrix(self._last) if holds else None
        after = int(np.searchsorted(self.times, time))
        if 0 < after < len(self.times) and self._is_joined(after):
            start, end = self.times[after - 1 : after + 1]
            return _between(
                self._poses[after - 1], self._poses[after], (time - start) / (end - start)
            )
        around = range(max(after - 1, 0), min(after + 1, len(self.times)))
        nearest = min(around, key=lambda index: abs(self.times[index] - time))
        reach = _NEAR if len(around) == 1 else 0
        if holds or abs(self.times[nearest] - time) <= reach:
            return _matrix(self._poses[nearest])
        return None

    def thinned(self, interval: float) -> Iterator[float]:
        """A time for each interval, and those at both sides of a jump or dropout."""
        slots = (self.times - self.times[:1] + 1e-6) // interval
        joined = [False, *map(self._is_joined, range(1, len(slots))), False]
        for index, time in enumerate(self.times.tolist()):
            if not (joined[index] and joined[index + 1]) or slots[index] > slots[index - 1]:
                yield time

    def _is_joined(self, index: int) -> bool:
        """Whether the way to this pose from the one before is known."""
        before, after = self._poses[index - 1 : index + 1].tolist()
        seconds = float(self.times[index] - self.times[index - 1])
        if seconds > _LONGEST_GAP:  # Some nodes are silent while nothing moves.
            return math.dist(before, after) < 0.01
        return not is_jump(_planar(before), _planar(after), seconds)


class Chain:
    """A route on the bag's clock. Given `lead`, the other links never leave it unknown."""

    def __init__(self, route: Route, clock: Clock, lead: Link | None = None) -> None:
        self._route, self._lead = route, lead
        self._tracks = {link: Track(link, clock) for link, _ in route}

    def at(self, time: float) -> Floats | None:
        matrices = []
        for link, is_inverse in self._route:
            track = self._tracks[link]
            matrix = track.at(time, link is not self._lead if self._lead else track.is_constant)
            if matrix is None:
                return None
            matrices.append(np.linalg.inv(matrix) if is_inverse else matrix)
        return np.asarray(reduce(np.matmul, matrices, np.eye(4)))


def facing(camera: Floats, frame: str) -> Floats:
    """A camera's pose in an upright frame, with x forward, y left and z up.

    Pictures should name an optical frame, but many name the housing's. An optical frame's y or z
    points at the floor.
    """
    is_optical = "optical" in frame.lower() or abs(camera[2, 1]) > 0.5 or camera[2, 2] < -0.8
    return camera @ _OPTICAL if is_optical else camera


def base_pose(base: Floats) -> Pose:
    return Pose(float(base[0, 3]), float(base[1, 3]), math.atan2(base[1, 0], base[0, 0]))


def camera_pose(base: Floats, mount: Floats, floor: Floats | None) -> Pose:
    """`mount` and `floor` are in the base's frame."""
    camera, pose = base @ mount, base_pose(base)
    yaw = math.atan2(camera[1, 0], camera[0, 0])
    pitch = math.atan2(-camera[2, 0], math.hypot(camera[0, 0], camera[1, 0]))
    roll = math.atan2(camera[2, 1], camera[2, 2])
    if abs(camera[2, 0]) > 1 - 1e-9:  # Straight down or up, yaw and roll are one angle.
        yaw, roll = math.atan2(-camera[0, 1], camera[1, 1]), 0.0
    heights = [camera[2, 3], mount[2, 3]]
    if floor is not None:
        heights.insert(0, (np.linalg.inv(floor) @ mount)[2, 3])
    z = next((float(h) for h in heights if _HEIGHTS[0] <= h <= _HEIGHTS[1]), None)
    lens = step_between((pose.x, pose.y, yaw), (float(camera[0, 3]), float(camera[1, 3]), yaw))
    return Pose(pose.x, pose.y, yaw, z, pitch, roll, pose.yaw, *lens[:2])


def _short(frame: str) -> str:
    return frame.rpartition("/")[2].lower()


def _planar(pose: Sequence[float]) -> Planar:
    x, y, _, qx, qy, qz, qw = pose
    return x, y, math.atan2(2 * (qw * qz + qx * qy), qw * qw + qx * qx - qy * qy - qz * qz)


def _matrix(pose: Floats) -> Floats:
    from scipy.spatial.transform import Rotation

    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(pose[3:]).as_matrix(), pose[:3]
    return matrix


def _between(start: Floats, end: Floats, share: float) -> Floats:
    if share == 1:
        return _matrix(end)
    from scipy.spatial.transform import Rotation, Slerp

    turn = Slerp([0, 1], Rotation.from_quat([start[3:], end[3:]]))(share)
    return _matrix(np.concatenate([start[:3] + share * (end - start)[:3], turn.as_quat()]))
