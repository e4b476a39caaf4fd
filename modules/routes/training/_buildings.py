"""Random small buildings, with landmarks, loops and rooms that lead into rooms."""

from collections import defaultdict
from functools import cache
from itertools import permutations
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from modules.services.text_files import read_toml
from modules.services.wayfinding.behaviours import BehaviourMap

ACROSS = "across"


@cache
def wording() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("wording.toml"))


class _Mouth(NamedTuple):
    """One end of a corridor: the nodes that face out of it and into it."""

    outward: str
    inward: str


def random_building(chance: Random) -> BehaviourMap:
    return _Builder(chance).build()


class _Builder:
    def __init__(self, chance: Random) -> None:
        self._chance = chance
        names = [f"{kind}-{number}" for kind in "OOORRKBL" for number in range(12)]
        names = sorted(set(names)) if chance.random() < 0.2 else list(wording()["rooms"])
        self._names = chance.sample(names, len(names))
        self._marks = chance.sample(wording()["marks"], 14) if chance.random() < 0.8 else []
        self._doors = chance.uniform(0.15, 0.65)
        self._longest = chance.choice((2, 3, 4, 5, 7, 10))
        self._can_turn_around = chance.random() < 0.6
        self._on_edges = chance.choice((0.0, 0.12, 0.35, 0.35))
        self._spots = 0
        self._rooms: list[str] = []
        self._edges: dict[tuple[str, str], str] = {}
        self._landmarks: dict[str, list[str]] = defaultdict(list)
        self._edge_landmarks: dict[tuple[str, str], list[str]] = defaultdict(list)

    def build(self) -> BehaviourMap:
        chance = self._chance
        free = list(self._corridor())
        for _ in range(chance.choice((0, 1, 1, 2, 2, 3, 4))):
            arms = {0: free.pop(chance.randrange(len(free)))}
            added: list[_Mouth] = []
            for bearing in chance.choice(
                ((1,), (3,), (1,), (3,), (1, 2), (2, 3), (1, 3), (1, 2, 3))
            ):
                if free and added and chance.random() < 0.25:
                    arms[bearing] = free.pop()  # This closes a loop.
                else:
                    arms[bearing], far = self._corridor()
                    added.append(far)
            free += added
            self._join(arms)
        for mouth in free:
            if chance.random() < 0.3:
                room = self._room()
                self._edges |= {(mouth.outward, "sp"): room, (room, "sp"): mouth.inward}
        self._add_second_door()
        self._add_start_across()
        return BehaviourMap(
            self._rooms,
            [(origin, way, target) for (origin, way), target in self._edges.items()],
            landmarks=self._landmarks,
            edge_landmarks=self._edge_landmarks,
        )

    def _add_second_door(self) -> None:
        """Two rooms become one, with a node of its own for the second door."""
        plain = [room for room in self._rooms if {"ool", "oor"} == self._ways_from(room)]
        if len(plain) > 1 and self._chance.random() < 0.3:
            room, inner = self._chance.sample(plain, 2)
            self._rooms.remove(inner)
            self._edges = {
                ("inner" if origin == inner else origin, way): room if target == inner else target
                for (origin, way), target in self._edges.items()
            } | {(room, "cf"): "inner"}

    def _add_start_across(self) -> None:
        """Someone who stands across a corridor."""
        spot = self._chance.randrange(self._spots)
        self._edges |= {(ACROSS, "lt"): f"{spot}+", (ACROSS, "rt"): f"{spot}-"}
        if room := self._edges.get((f"{spot}+", "ior")):
            self._edges[ACROSS, "sp"] = room

    def _ways_from(self, node: str) -> set[str]:
        return {way for origin, way in self._edges if origin == node}

    def _join(self, arms: dict[int, _Mouth]) -> None:
        """Bearings are quarter turns clockwise."""
        is_hall = len(arms) > 2 and self._chance.random() < 0.2
        straight = self._chance.choice(("sp", "sp", "sp", "cf"))
        ways = ("chl", "chs", "chr") if is_hall else ("lt", straight, "rt")
        mark = self._mark(0.35 if self._on_edges < 0.3 else 0)
        for one, other in permutations(arms, 2):
            self._edges[arms[one].outward, ways[(other - one) % 4 - 1]] = arms[other].inward
        for arm in arms.values():
            self._landmarks[arm.outward] += mark

    def _corridor(self) -> tuple[_Mouth, _Mouth]:
        first = self._spots
        self._spots += self._chance.randint(1, self._longest)
        for spot in range(first, self._spots):
            up, down = f"{spot}+", f"{spot}-"
            if spot > first:
                mark = self._mark(self._on_edges)
                for origin, target in ((f"{spot - 1}+", up), (down, f"{spot - 1}-")):
                    self._edges[origin, "cf"] = target
                    self._edge_landmarks[origin, "cf"] += mark
            mark = self._mark(0.2 if self._on_edges < 0.3 else 0)
            for node, back in ((up, down), (down, up)):
                self._landmarks[node] += mark
                if self._can_turn_around:
                    self._edges[node, "ta"] = back
            self._add_rooms(up, down)
        # A corridor of one spot with no door needs an edge to be on the map.
        if self._spots == first + 1 and (f"{first}+", "iol") not in self._edges:
            self._edges[f"{first}+", "ta"] = f"{first}-"
            self._edges[f"{first}-", "ta"] = f"{first}+"
        last = self._spots - 1
        return _Mouth(f"{first}-", f"{first}+"), _Mouth(f"{last}+", f"{last}-")

    def _add_rooms(self, up: str, down: str) -> None:
        rooms = []
        for on_left, on_right in ((up, down), (down, up)):
            if len(self._names) > 16 and self._chance.random() < self._doors:
                rooms.append(room := self._room())
                self._edges |= {(on_left, "iol"): room, (room, "ool"): on_left}
                self._edges |= {(on_right, "ior"): room, (room, "oor"): on_right}
        if len(rooms) == 2:
            self._edges |= {(rooms[0], "oio"): rooms[1], (rooms[1], "oio"): rooms[0]}
        elif rooms and self._chance.random() < 0.15:
            inner, way = self._room(), self._chance.choice(("oio", "oio", "iol", "ior"))
            self._edges |= {(rooms[0], way): inner, (inner, "oio"): rooms[0]}

    def _room(self) -> str:
        self._rooms.append(self._names.pop())
        return self._rooms[-1]

    def _mark(self, probability: float) -> list[str]:
        is_there = self._marks and self._chance.random() < probability
        return [self._chance.choice(self._marks)] if is_there else []
