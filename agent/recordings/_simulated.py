"""Writes a tour of the invented floor, as if someone had pushed the robot around it."""

import csv
import json
import math
import random
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from agent.recordings._model import Pose, RecordingError
from agent.recordings._tour import SIMULATED_MARKER, TOUR_FILE
from agent.recordings.floor_plan import CAMERA, ROOMS, Room, in_view, render, room_at, route

_START = datetime(2025, 3, 4, 9, 30)
_PERIOD = 1.5
_SPEED = 0.35
_TURN_PER_ROW = 0.9
_ROWS_PER_PICTURE = 5
_GLIMPSED = ("umbrella", "bottle", "cup", "jacket", "bicycle", "guitar")


def write_simulated_tour(
    folder: Path, *, seed: int = 0, minutes: float = 5.0, pictures: bool = True
) -> None:
    """Write a tour folder. The same seed gives the same tour; a longer one carries it on."""
    if not 0 < minutes < math.inf:
        raise RecordingError(f"a simulated tour must last more than 0 minutes, not {minutes}")
    if (folder / TOUR_FILE).exists() and not (folder / SIMULATED_MARKER).exists():
        raise RecordingError(f"{folder} already holds a real tour; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SIMULATED_MARKER).write_text(
        f"This tour is simulated (seed {seed}). The floor and all that is on it are invented.\n"
    )
    if pictures:
        (folder / "rgb").mkdir(exist_ok=True)
        (folder / "camera.json").write_text(json.dumps(asdict(CAMERA)) + "\n")

    rng = random.Random(seed)
    current = None
    with (folder / TOUR_FILE).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("time", "x", "y", "yaw", "place", "image", "seen"))
        for index, pose in enumerate(islice(_walk(rng), int(minutes * 60 / _PERIOD) + 1)):
            room = room_at(pose.x, pose.y)
            entered = room if room is not current else None
            current = room
            image = ""
            if pictures and index % _ROWS_PER_PICTURE == 0:
                image = f"rgb/{index:05}.jpg"
                (folder / image).write_bytes(render(pose))
            time = (_START + timedelta(seconds=index * _PERIOD)).isoformat(timespec="milliseconds")
            numbers = (f"{value:.3f}" for value in (pose.x, pose.y, pose.yaw))
            place = entered.name if entered else ""
            writer.writerow((time, *numbers, place, image, _seen(pose, rng)))


def _itinerary(rng: random.Random) -> Iterator[Room]:
    """Up and down the corridor, now and then back to the room before."""
    rooms = list(ROOMS)
    while True:
        for index, room in enumerate(rooms[:-1]):
            yield room
            # The early return gives even a short tour a second visit.
            if index == 2 or (index > 2 and rng.random() < 0.15):
                yield rooms[index - 1]
        rooms.reverse()


def _walk(rng: random.Random) -> Iterator[Pose]:
    x, y, yaw = 0.6, 0.0, 0.0
    yield Pose(x, y, yaw)
    for room in _itinerary(rng):
        for goal_x, goal_y in route((x, y), room):
            goal_x, goal_y = goal_x + rng.uniform(-0.1, 0.1), goal_y + rng.uniform(-0.1, 0.1)
            while (distance := math.hypot(goal_x - x, goal_y - y)) > 0.3:
                turn = math.remainder(math.atan2(goal_y - y, goal_x - x) - yaw, math.tau)
                yaw += max(-_TURN_PER_ROW, min(_TURN_PER_ROW, turn)) + rng.gauss(0, 0.03)
                yaw = math.remainder(yaw, math.tau)
                if abs(turn) <= _TURN_PER_ROW:
                    step = min(distance, _PERIOD * rng.gauss(_SPEED, 0.03))
                    x, y = x + step * math.cos(yaw), y + step * math.sin(yaw)
                yield Pose(x, y, yaw)
        # The guide shows the robot one side of the room; turning to leave shows the other.
        for turn in (0.8, 0.0, -0.8, -0.8):
            yaw = math.remainder(yaw + turn + rng.gauss(0, 0.03), math.tau)
            yield Pose(x, y, yaw)


def _seen(pose: Pose, rng: random.Random) -> str:
    """A detector that is less sure from afar, misses a little and imagines a little."""
    found = [
        f"{sighting.thing.label} {0.97 - 0.04 * sighting.distance - rng.uniform(0, 0.05):.2f}"
        for sighting in in_view(pose)
        if rng.random() < 0.92
    ]
    if rng.random() < 0.02:
        found.append(f"{rng.choice(_GLIMPSED)} 0.30")
    return "|".join(found)
