"""A behavioural map together with where its nodes and edges lie."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from graph_store.records import MapRecord
from modules.protocols.driving import Point
from modules.services.wayfinding.behaviours import BehaviourMap

Side = Literal["left", "right", "ahead", "behind"]

HERE = "here"
"""The node of someone who stands across a corridor."""


class Spot(NamedTuple):
    place: str | None
    point: Point | None = None
    heading: float | None = None
    """Radians. In a room, towards its main door."""


class Way(NamedTuple):
    """A triplet, and the ground that it covers."""

    origin: str
    behaviour: str
    target: str
    points: tuple[Point, ...] = ()
    landmarks: tuple[tuple[str, float], ...] = ()
    """Each label, and how many metres along the way it stands."""
    door: Point | None = None
    across: str | None = None
    """The corridor that it crosses, from one room to the one opposite."""
    is_covered: bool = True
    """False where only the corridor's shape suggests it."""


@dataclass(frozen=True, eq=False)
class Layout:
    """On a tour's map a room's node is its location's id. A map file has no points."""

    rooms: frozenset[str]
    spots: Mapping[str, Spot]
    ways: tuple[Way, ...]
    names: Mapping[str, str] = field(default_factory=dict)
    """By place. They are not stored, so that a new name holds at once."""
    id: str = ""
    tour: str | None = None

    @cached_property
    def places(self) -> frozenset[str]:
        return frozenset(spot.place for spot in self.spots.values() if spot.place)

    @cached_property
    def moves(self) -> Mapping[str, Mapping[str, Way]]:
        """By origin, then by behaviour."""
        moves: dict[str, dict[str, Way]] = {node: {} for node in self.spots}
        for way in self.ways:
            moves[way.origin][way.behaviour] = way
        return moves

    def room_at(self, node: str) -> str | None:
        """A room with several doors has nodes beside its own."""
        place = self.spots[node].place
        return place if place in self.rooms else None

    def walk(self, start: str, behaviours: Sequence[str]) -> list[Way]:
        return [self.moves[step[0]][step[1]] for step in self.behaviour_map.walk(start, behaviours)]

    @cached_property
    def behaviour_map(self) -> BehaviourMap:
        return BehaviourMap(
            self.rooms,
            (way[:3] for way in self.ways),
            names={room: self.names[room] for room in sorted(self.rooms) if room in self.names},
            edge_landmarks={
                (way.origin, way.behaviour): [label for label, _ in way.landmarks]
                for way in self.ways
                if way.landmarks
            },
        )

    @classmethod
    def of(cls, record: MapRecord) -> "Layout":
        spots = {node: Spot(*_frozen(spot)) for node, spot in record.spots.items()}
        return cls(frozenset(record.rooms), spots, tuple(Way(*_frozen(way)) for way in record.ways))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def length_of(points: Sequence[Point]) -> float:
    return sum(math.dist(one, other) for one, other in pairwise(points))


def turn_between(heading: float, direction: float) -> float:
    """Degrees, positive to the left."""
    return math.degrees(math.remainder(direction - heading, math.tau))


def side_of(degrees: float) -> Side:
    if abs(degrees) < 40:
        return "ahead"
    return "behind" if abs(degrees) > 140 else "left" if degrees > 0 else "right"


def rounded(point: Sequence[float]) -> Point:
    return round(float(point[0]), 2), round(float(point[1]), 2)
