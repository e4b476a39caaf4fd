"""The wheels: being pushed along a track, driving, and odometry."""

import math
import threading
import time
from bisect import bisect_right
from dataclasses import replace

from agent.recordings import Moment, Pose
from agent.robots.stand_in._scenes import Building, Tour
from agent.robots.stand_in._slip import Slip
from agent.robots.stand_in._state import Fault
from modules.protocols.robot import Planar, RobotError
from modules.services.wayfinding.ground_poses import compose, step_between

DRIVE_SPEED, _TURN_SPEED = 0.35, 1.0
_STEP = 0.05
_GIVE_UP_AFTER = 0.4


class Base:
    def __init__(self, scene: Tour | Building, speed: float, faults: set[Fault]) -> None:
        self.scene = scene
        self._usual_speed = self._push_speed = speed
        self._faults = faults
        self._lock = threading.RLock()
        self._drive: threading.Event | None = None
        self.reset()

    def reset(self) -> None:
        with self._lock:
            self.stop()
            self.track = self.scene.track
            self.speed, self.slip = self._usual_speed, Slip()
            self.flap_open = False
            self.is_protected = True
            self.fastest = self.unprotected_metres = 0.0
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
            self._push_speed = speed or self.speed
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

    def put(self, x: float, y: float, yaw: float) -> None:
        with self._lock:
            self.hold()
            self._pose = replace(self._pose, x=x, y=y, yaw=yaw)

    def drive(self, x: float, y: float, theta: float, velocity: float) -> str | None:
        """Block until it has arrived, or return why it has not."""
        with self._lock:
            if self.flap_open:
                return "the charging flap is open"
            self.hold()
            self.stop()
            self.fastest = max(self.fastest, velocity)
            stopped = self._drive = threading.Event()
        distance = math.hypot(x, y)
        steps = math.ceil(max(distance, abs(theta)) / _STEP)
        seconds = max(distance / velocity, abs(theta) / _TURN_SPEED) / self.speed
        try:
            for step in range(1, steps + 1):
                done, part = (step - 1) / steps, step / steps
                counted = step_between(*((x * p, y * p, theta * p) for p in (done, part)))
                stopped.wait(seconds / steps)
                with self._lock:
                    if stopped.is_set() or self.flap_open:
                        return "it was stopped"
                    # It steers by its odometry, so the error ends up in the true pose.
                    to = compose(planar(self._pose), self.slip.disturb(counted))
                    pose = replace(self._pose, x=to[0], y=to[1], yaw=to[2])
                    gives_up = (
                        "gives-up" in self._faults and distance * part > _GIVE_UP_AFTER + 1e-9
                    )
                    is_blocked = "blocked" in self._faults and distance > _STEP
                    if gives_up or is_blocked or self.scene.blocked(self._pose, pose):
                        return "something is in the way"
                    self.unprotected_metres += 0.0 if self.is_protected else distance / steps
                    self._move(pose, counted)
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
            pose = self.track[index].pose or self._pose
            self._move(pose, self.slip.disturb(step_between(planar(self._pose), planar(pose))))

    def _move(self, pose: Pose, counted: Planar) -> None:
        if "stuck-odometry" not in self._faults:
            self._odometry = compose(self._odometry, counted)
        self._pose = pose


def planar(pose: Pose) -> Planar:
    return pose.x, pose.y, math.remainder(pose.yaw or 0.0, math.tau)
