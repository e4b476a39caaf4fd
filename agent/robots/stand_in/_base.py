"""The wheels: being pushed along a track, driving, and odometry."""

import math
import threading
import time
from bisect import bisect_right
from dataclasses import replace

from agent.recordings import Moment, Pose
from agent.robots.stand_in._scenes import Building, Tour
from agent.robots.stand_in._state import Fault
from modules.protocols.robot import RobotError

Planar = tuple[float, float, float]

_DRIVE_SPEED, _TURN_SPEED = 0.35, 1.0
_STEP = 0.05
_GIVE_UP_AFTER = 0.4


class Base:
    def __init__(self, scene: Tour | Building, speed: float, faults: set[Fault]) -> None:
        self.scene = scene
        self._speed = self._push_speed = speed
        self._faults = faults
        self._lock = threading.RLock()
        self._drive: threading.Event | None = None
        self.reset()

    def reset(self) -> None:
        with self._lock:
            self.stop()
            self.track = self.scene.track
            self.flap_open = False
            self._index = self._goal = 0
            self._pose = self.track[0].pose or Pose(0.0, 0.0)
            self._odometry = planar(self._pose)
            self._since: tuple[float, float] | None = None
            """While pushed by the clock: when that began, and the track's time then."""
            self._per_picture = False

    @property
    def pushed(self) -> bool:
        return self._per_picture or self._since is not None

    @property
    def driving(self) -> bool:
        return self._drive is not None

    def now(self) -> tuple[int, Moment, Pose, Planar]:
        """The number of the moment, the moment, the true pose and the odometry."""
        with self._lock:
            if self._since:
                began, start = self._since
                due = start + (time.monotonic() - began) * self._push_speed
                index = bisect_right(self.track, due, key=lambda moment: moment.time) - 1
                self._go(min(index, self._goal))
                if self._index == self._goal:
                    self._since = None
            return self._index, self.track[self._index], self._pose, self._odometry

    def push(
        self, to: str | None, until: int | None, speed: float | None, per_picture: bool
    ) -> None:
        with self._lock:
            self.hold()
            if to is not None:
                self.track, self._index = self.scene.track_to(self._pose, to), 0
            goal = len(self.track) - 1 if until is None else self._checked(until)
            if goal < self._index:
                raise RobotError(f"moment {goal} is past; seek to go back")
            self.stop()
            self.flap_open, self._goal = True, goal
            self._push_speed = speed or self._speed
            self._per_picture = per_picture
            if not per_picture:
                self._since = time.monotonic(), self.track[self._index].time

    def hold(self) -> None:
        with self._lock:
            self.now()
            self._since, self._per_picture = None, False

    def seek(self, index: int) -> None:
        with self._lock:
            self._checked(index)
            self.hold()
            self._go(index)

    def step(self, count: int) -> None:
        with self._lock:
            self.seek(min(max(self.now()[0] + count, 0), len(self.track) - 1))

    def picture_taken(self) -> None:
        with self._lock:
            if self._per_picture and self._index < self._goal:
                self._go(self._index + 1)
            else:
                self._per_picture = False

    def restart(self) -> None:
        with self._lock:
            self.stop()
            self.now()
            self._odometry = (0.0, 0.0, 0.0)

    def drive(self, x: float, y: float, theta: float) -> str | None:
        """Block until it has arrived, or return why it has not."""
        with self._lock:
            if self.flap_open:
                return "the charging flap is open"
            self.hold()
            self.stop()
            stopped = self._drive = threading.Event()
            start = self._pose
        distance = math.hypot(x, y)
        steps = math.ceil(max(distance, abs(theta)) / _STEP)
        seconds = max(distance / _DRIVE_SPEED, abs(theta) / _TURN_SPEED) / self._speed
        try:
            for step in range(1, steps + 1):
                part = step / steps
                to = _compose(planar(start), (x * part, y * part, theta * part))
                pose = replace(start, x=to[0], y=to[1], yaw=to[2])
                stopped.wait(seconds / steps)
                with self._lock:
                    if stopped.is_set() or self.flap_open:
                        return "it was stopped"
                    gives_up = (
                        "gives-up" in self._faults and distance * part > _GIVE_UP_AFTER + 1e-9
                    )
                    if gives_up or self.scene.blocked(self._pose, pose):
                        return "something is in the way"
                    self._move(pose)
            return None
        finally:
            with self._lock:
                if self._drive is stopped:
                    self._drive = None

    def stop(self) -> None:
        with self._lock:
            if self._drive:
                self._drive.set()
            self._drive = None

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self.track):
            raise RobotError(f"there is no moment {index}; they go from 0 to {len(self.track) - 1}")
        return index

    def _go(self, index: int) -> None:
        if index != self._index:
            self._index = index
            self._move(self.track[index].pose or self._pose)

    def _move(self, pose: Pose) -> None:
        if "stuck-odometry" not in self._faults:
            x, y, yaw = planar(self._pose)
            step = _compose((0.0, 0.0, -yaw), (pose.x - x, pose.y - y, pose.yaw or 0.0))
            self._odometry = _compose(self._odometry, step)
        self._pose = pose


def planar(pose: Pose) -> Planar:
    return pose.x, pose.y, math.remainder(pose.yaw or 0.0, math.tau)


def _compose(frame: Planar, step: Planar) -> Planar:
    (x, y, yaw), (ahead, left, turn) = frame, step
    cos, sin = math.cos(yaw), math.sin(yaw)
    turned = math.remainder(yaw + turn, math.tau)
    return x + cos * ahead - sin * left, y + sin * ahead + cos * left, turned
