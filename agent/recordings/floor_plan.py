"""An invented office floor, and what a camera sees from any pose on it.

A corridor runs along +x from the origin, with four rooms on either side.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agent.recordings._model import Camera, Pose
from agent.recordings._pictures import encode
from modules.protocols.driving import Point

CAMERA = Camera(width=256, height=192, fx=160.0, fy=160.0, cx=128.0, cy=96.0)

_EYE_HEIGHT, _WALL_HEIGHT = 1.2, 2.6
_ROOM_SIZE, _HALF_CORRIDOR, _HALF_DOOR = 4.0, 1.0, 0.55
_NEAREST, _FURTHEST = 0.4, 4.0


@dataclass(frozen=True)
class Room:
    name: str
    left: float
    bottom: float
    right: float
    top: float
    colour: str
    door: Point | None = None
    """The middle of the doorway to the corridor."""

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2


@dataclass(frozen=True)
class Thing:
    label: str
    x: float
    y: float
    width: float
    height: float
    elevation: float
    colour: str


@dataclass(frozen=True)
class Sighting:
    thing: Thing
    distance: float
    bearing: float
    """Radians to the left of straight ahead."""


# Width, height, height above the floor, and colour.
_LOOKS = {
    "backpack": (0.35, 0.5, 0.0, "navy"),
    "book": (0.3, 0.25, 0.8, "darkred"),
    "bookshelf": (1.0, 1.9, 0.0, "saddlebrown"),
    "box": (0.6, 0.5, 0.0, "peru"),
    "chair": (0.5, 0.9, 0.0, "steelblue"),
    "clock": (0.35, 0.35, 1.8, "white"),
    "coffee machine": (0.35, 0.45, 0.9, "black"),
    "computer": (0.55, 0.45, 0.75, "darkslategray"),
    "couch": (1.6, 0.8, 0.0, "teal"),
    "desk": (1.3, 0.75, 0.0, "burlywood"),
    "fire extinguisher": (0.2, 0.55, 0.6, "red"),
    "ladder": (0.5, 1.8, 0.0, "goldenrod"),
    "lamp": (0.35, 1.6, 0.0, "gold"),
    "laptop": (0.35, 0.25, 0.75, "gray"),
    "microwave": (0.5, 0.3, 0.9, "silver"),
    "painting": (0.8, 0.6, 1.3, "orchid"),
    "plant": (0.6, 1.2, 0.0, "forestgreen"),
    "printer": (0.7, 1.0, 0.0, "dimgray"),
    "refrigerator": (0.7, 1.8, 0.0, "white"),
    "table": (1.3, 0.75, 0.0, "sienna"),
    "trash can": (0.35, 0.6, 0.0, "darkolivegreen"),
    "whiteboard": (1.4, 0.9, 1.0, "white"),
}
_CONTENTS = {
    "lobby": ("wheat", ("couch", "plant", "painting", "lamp")),
    "mail room": ("lightgray", ("box", "printer", "trash can", "box")),
    "kitchen": ("khaki", ("refrigerator", "coffee machine", "microwave", "table")),
    "library": ("tan", ("bookshelf", "book", "bookshelf", "chair")),
    "meeting room": ("lightblue", ("chair", "whiteboard", "table", "chair")),
    "design studio": ("thistle", ("desk", "laptop", "plant", "backpack")),
    "workshop": ("darkseagreen", ("ladder", "table", "box", "fire extinguisher")),
    "server room": ("lightsteelblue", ("computer", "computer", "desk", "clock")),
}
# Across the room and away from its door, from its centre; clear of the way in.
_SPOTS = ((-1.5, 0.5), (-0.7, 1.6), (0.7, 1.6), (1.5, 0.5))


def _room(index: int, name: str, colour: str) -> Room:
    left, side = index // 2 * _ROOM_SIZE, -1 if index % 2 else 1
    bottom, top = sorted((side * _HALF_CORRIDOR, side * (_HALF_CORRIDOR + _ROOM_SIZE)))
    door = (left + _ROOM_SIZE / 2, side * _HALF_CORRIDOR)
    return Room(name, left, bottom, left + _ROOM_SIZE, top, colour, door)


def _things() -> Iterator[Thing]:
    for label, x, y in (("fire extinguisher", 4, 0.85), ("clock", 8, -0.9), ("plant", 15.5, 0)):
        yield Thing(label, x, y, *_LOOKS[label])
    for room in ROOMS:
        x, y = room.centre
        for label, (across, away) in zip(_CONTENTS[room.name][1], _SPOTS, strict=True):
            yield Thing(label, x + across, y + math.copysign(away, y), *_LOOKS[label])


CORRIDOR = Room("central passage", 0, -_HALF_CORRIDOR, 4 * _ROOM_SIZE, _HALF_CORRIDOR, "linen")
ROOMS = tuple(_room(n, name, colour) for n, (name, (colour, _)) in enumerate(_CONTENTS.items()))
THINGS = tuple(_things())


def room_at(x: float, y: float) -> Room | None:
    """The room or corridor at a point; None outside the building."""
    for room in (CORRIDOR, *ROOMS):
        if room.left <= x <= room.right and room.bottom <= y <= room.top:
            return room
    return None


def route(start: Point, goal: Room) -> list[Point]:
    """Waypoints through the doors to the centre of `goal`, without `start`."""
    here = room_at(*start)
    points = []
    if here is not goal:
        if here and here.door:
            points += [here.centre, (here.door[0], 0.0)]
        if goal.door:
            points.append((goal.door[0], 0.0))
    points.append(goal.centre)
    return [point for before, point in pairwise([start, *points]) if point != before]


def in_view(pose: Pose) -> list[Sighting]:
    """The things near enough to make out and not behind a wall, nearest first."""
    half_angle = math.atan2(CAMERA.cx, CAMERA.fx)
    sightings = []
    for thing in THINGS:
        distance = math.hypot(thing.x - pose.x, thing.y - pose.y)
        if _NEAREST <= distance <= _FURTHEST:
            heading = math.atan2(thing.y - pose.y, thing.x - pose.x)
            bearing = math.remainder(heading - (pose.yaw or 0.0), math.tau)
            if abs(bearing) <= half_angle and _wall(pose, heading)[0] > distance:
                sightings.append(Sighting(thing, distance, bearing))
    return sorted(sightings, key=lambda sighting: sighting.distance)


def render(pose: Pose) -> bytes:
    """A JPEG of the view: walls in perspective, and things as labelled blocks."""
    from PIL import Image, ImageColor, ImageDraw

    image = Image.new("RGB", (CAMERA.width, CAMERA.height), "whitesmoke")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, CAMERA.cy, CAMERA.width, CAMERA.height), "darkgray")

    def row(height: float, depth: float) -> float:
        return CAMERA.cy - CAMERA.fy * (height - _EYE_HEIGHT) / depth

    for column in range(0, CAMERA.width, 2):
        bearing = math.atan2(CAMERA.cx - column - 1, CAMERA.fx)
        distance, room, along_x = _wall(pose, (pose.yaw or 0.0) + bearing)
        depth = max(distance * math.cos(bearing), 0.05)
        shade = (1.0 if along_x else 0.85) / (1 + depth / 30)
        colour = tuple(round(value * shade) for value in ImageColor.getrgb(room.colour))
        draw.rectangle((column, row(_WALL_HEIGHT, depth), column + 1, row(0, depth)), colour)

    for sighting in reversed(in_view(pose)):
        thing, depth = sighting.thing, sighting.distance * math.cos(sighting.bearing)
        middle = CAMERA.cx - CAMERA.fx * math.tan(sighting.bearing)
        half = CAMERA.fx * thing.width / depth / 2
        top, bottom = row(thing.elevation + thing.height, depth), row(thing.elevation, depth)
        draw.rectangle((middle - half, top, middle + half, bottom), thing.colour, "black")
        draw.text((middle - draw.textlength(thing.label) / 2, top - 12), thing.label, "black")
    return encode(image)


def _wall(pose: Pose, heading: float) -> tuple[float, Room, bool]:
    """The first wall in that direction: its distance, its room, and whether it runs along x."""
    dx, dy = math.cos(heading), math.sin(heading)
    room = room_at(pose.x, pose.y)
    if room is None:
        return 0.0, CORRIDOR, True
    while True:
        to_side = ((room.right if dx > 0 else room.left) - pose.x) / dx if dx else math.inf
        y = room.top if dy > 0 else room.bottom
        to_end = (y - pose.y) / dy if dy else math.inf
        if to_side <= to_end:
            return to_side, room, False
        x = pose.x + dx * to_end
        beyond = room_at(x, y + math.copysign(0.01, dy))
        door = beyond and (room.door or beyond.door)
        if not beyond or not door or abs(x - door[0]) > _HALF_DOOR:
            return to_end, room, True
        room = beyond
