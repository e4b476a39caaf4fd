"""Where the stand-in is: a recorded tour, or the simulated building."""

import math
from dataclasses import replace
from pathlib import Path

from agent.recordings import Camera, Moment, Pose, floor_plan, open_recording
from modules.protocols.robot import RobotError

_PUSH_SPEED, _TURN_SPEED = 0.5, 0.5
_INTERVAL = 1.5
_HALF_DOOR = 0.5


class Tour:
    def __init__(self, path: Path) -> None:
        recording = open_recording(path)
        self.camera: Camera | None = recording.camera
        self.track: list[Moment] = []
        last = Moment(0.0, Pose(0.0, 0.0))
        for moment in recording.read():
            if isinstance(moment, Moment):
                # A robot always has a pose and a view, so the last ones hold.
                seen = moment if moment.image else last
                pose, place = moment.pose or last.pose, moment.place or last.place
                last = Moment(moment.time, pose, place, seen.image, seen.depth)
                self.track.append(last)
        if not self.track:
            raise RobotError(f"{path} holds nothing to play")
        self.has_pictures = any(moment.image for moment in self.track)
        self.has_depth = any(moment.depth for moment in self.track)

    def picture(self, moment: Moment, eye: Pose) -> bytes | None:
        return moment.image

    def place(self, moment: Moment, pose: Pose) -> str | None:
        """Away from the recorded moment, that of the nearest one."""
        if pose != moment.pose:
            moment = min(self.track, key=lambda m: _apart(m.pose or pose, pose))
        return moment.place

    def blocked(self, start: Pose, end: Pose) -> bool:
        return False

    def track_to(self, start: Pose, place: str) -> list[Moment]:
        raise RobotError("a recorded tour has one way only; push without a place, or seek")


class Building:
    has_pictures, has_depth = True, False

    def __init__(self) -> None:
        self.camera: Camera | None = floor_plan.CAMERA
        self.track = _walk(Pose(0.5, 0.0, 0.0), *floor_plan.ROOMS)

    def picture(self, moment: Moment, eye: Pose) -> bytes | None:
        return floor_plan.render(eye)

    def place(self, moment: Moment, pose: Pose) -> str | None:
        room = floor_plan.room_at(pose.x, pose.y)
        return room.name if room else None

    def blocked(self, start: Pose, end: Pose) -> bool:
        """Whether a short step goes through a wall."""
        here, there = floor_plan.room_at(start.x, start.y), floor_plan.room_at(end.x, end.y)
        if here is None or there is None:
            return True
        if here is there:
            return False
        door = here.door or there.door
        return bool(here.door and there.door) or not door or abs(end.x - door[0]) > _HALF_DOOR

    def track_to(self, start: Pose, place: str) -> list[Moment]:
        rooms = {room.name: room for room in (*floor_plan.ROOMS, floor_plan.CORRIDOR)}
        if place not in rooms:
            raise RobotError(f"the building has no {place}; it has: {', '.join(rooms)}")
        return _walk(start, rooms[place])


def _walk(start: Pose, *rooms: floor_plan.Room) -> list[Moment]:
    """Turn on the spot, then go straight, from door to door."""
    poses = [start]
    for room in rooms:
        for x, y in floor_plan.route((poses[-1].x, poses[-1].y), room):
            at = poses[-1]
            dx, dy, yaw = x - at.x, y - at.y, at.yaw or 0.0
            if math.hypot(dx, dy) < 1e-6:
                continue
            turn = math.remainder(math.atan2(dy, dx) - yaw, math.tau)
            poses += [replace(at, yaw=yaw + turn * f) for f in _fractions(abs(turn) / _TURN_SPEED)]
            steps = _fractions(math.hypot(dx, dy) / _PUSH_SPEED)
            poses += [Pose(at.x + dx * f, at.y + dy * f, yaw + turn) for f in steps]
    return [Moment(index * _INTERVAL, pose) for index, pose in enumerate(poses)]


def _apart(one: Pose, other: Pose) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)


def _fractions(seconds: float) -> list[float]:
    count = math.ceil(seconds / _INTERVAL)
    return [(step + 1) / count for step in range(count)]
