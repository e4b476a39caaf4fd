"""Random office floors, and crooked tours of them with drifting odometry and late names.

Points are complex numbers, so that a turn is the phase of a quotient.
"""

import cmath
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import networkx

from agent.recordings import Moment, Pose, Recording

SHAPES = {
    "straight": [(0, 1), (1, 2)],
    "L": [(0, 1), (1, 1 + 1j)],
    "T": [(0, 1), (1, 2), (1, 1 + 1j)],
    "cross": [(0, 1), (1, 2), (1, 1 + 1j), (1, 1 - 1j)],
    "Z": [(0, 1), (1, 1 + 1j), (1 + 1j, 2 + 1j)],
    "H": [(0, 1), (0, 1j), (0, -1j), (1, 1 + 1j), (1, 1 - 1j)],
    "ring": [(0, 1), (1, 1 + 1j), (1 + 1j, 1j), (1j, 0)],
}
_NAMES = ["kitchen", "library", "print room", "workshop", "restroom", "canteen", "studio"]
_NAMES += [f"{kind} {number}" for kind in ("office", "lab", "room") for number in range(1, 40)]
_THINGS = ["printer", "plant", "sofa", "fire extinguisher", "clock", "painting", "bench", "locker"]
_STEP = 0.4


@dataclass(frozen=True)
class Room:
    name: str
    foot: complex
    """The middle of the corridor at its door."""
    inward: complex
    door: complex


class Floor:
    def __init__(self, seed: int) -> None:
        self._rng = rng = random.Random(seed)
        self.shape = list(SHAPES)[seed % len(SHAPES)]
        # One in three has a name that does not give it away.
        self.corridor = rng.choice(["corridor", "main hallway", "north wing"])
        self._half = rng.uniform(0.9, 1.5)
        self.rooms: list[Room] = []
        self.middle = networkx.Graph()
        across, up = rng.uniform(14, 24), rng.uniform(14, 24)
        for ends in SHAPES[self.shape]:
            self._add_corridor(*(complex(end.real * across, end.imag * up) for end in ends))
        for end in [node for node, degree in self.middle.degree if degree == 1]:
            if rng.random() < 0.4:
                self._add_room(end, _unit(end - next(iter(self.middle[end]))))
        spots = rng.sample(list(self.middle), min(len(self.middle), len(_THINGS)))
        self._things = dict(zip(_THINGS, spots, strict=False))

    def _add_room(self, foot: complex, inward: complex) -> None:
        name = _NAMES[len(self.rooms)]
        self.rooms.append(Room(name, foot, inward, foot + inward * self._half))

    def _add_corridor(self, start: complex, end: complex) -> None:
        along, feet = _unit(end - start), {0.0: start, abs(end - start): end}
        for side in (1j, -1j):
            metres = self._rng.uniform(2.5, 5)
            while metres < abs(end - start) - 2.5:
                if self._rng.random() < 0.6 or len(feet) == 2:
                    feet[metres] = start + along * metres
                    self._add_room(feet[metres], along * side)
                metres += self._rng.uniform(3, 5)
        for one, other in pairwise(sorted(feet)):
            self.middle.add_edge(feet[one], feet[other], weight=other - one)

    def _waypoints(self) -> Iterator[tuple[complex, str]]:
        """Mostly to the nearest room that is left, now and then to any, and back to the first."""
        rng, left = self._rng, self._rng.sample(self.rooms, len(self.rooms))
        first = room = left.pop()
        while True:
            across = room.inward * 1j * rng.uniform(-1.2, 1.2)
            for depth, aside in ((0, 0), (1, 0), (rng.uniform(2, 3.5), 1), (2, -1), (1, 0)):
                yield room.door + room.inward * depth + across * aside, room.name
            if room is first and not left:
                return
            yield room.door, room.name
            metres, paths = networkx.single_source_dijkstra(self.middle, room.foot)
            left.sort(key=lambda other: metres[other.foot])
            room = left.pop(rng.randrange(len(left)) * (rng.random() < 0.15)) if left else first
            for point in paths[room.foot]:
                wobble = cmath.rect(rng.uniform(0, self._half - 0.45), rng.uniform(0, math.tau))
                yield point + wobble, self.corridor
            yield room.door, self.corridor

    def tour(self, *, late: float = 1.5, drift: float = 0.1) -> Recording:
        """Names come up to `late` metres late. The heading drifts by `drift` degrees a metre."""
        rng, moments, names = self._rng, [], {}
        (true, _), *waypoints = self._waypoints()
        odometer, error, place = 0j, rng.uniform(0, math.tau), ""
        bias, scale = math.radians(rng.gauss(0, drift)) * _STEP, rng.gauss(1, 0.02)
        heading = _unit(waypoints[0][0] - true)
        for goal, name in waypoints:
            while abs(goal - true) > 0.45:
                if name != place:
                    delay = round(rng.uniform(0, late) / _STEP) if place else 0
                    names[max(len(moments) + delay, max(names, default=-1) + 1)] = place = name
                turn = cmath.phase((goal - true) / heading)
                heading *= cmath.rect(1, max(-0.7, min(0.7, turn)) + rng.gauss(0, 0.08))
                step = heading * _STEP * (1 if abs(turn) < 1 else 0.3)
                error += bias + rng.gauss(0, 0.02 * drift)
                true, odometer = true + step, odometer + step * cmath.rect(scale, error)
                is_near = (t for t, at in self._things.items() if abs(at - true) < 1.2)
                seen = tuple((thing, round(rng.uniform(0.6, 0.95), 2)) for thing in is_near)
                pose = Pose(odometer.real, odometer.imag, cmath.phase(heading) + error)
                time = 1.7e9 + 1.2 * len(moments)
                moments.append(Moment(time, pose, names.get(len(moments)), seen=seen))
        return Recording(self.shape, str(rng.random()), lambda: iter(moments), utc_offset=0)

    def true_directions(self, start: Room, goal: Room) -> set[tuple[tuple[str, ...], int]]:
        """The turns and the door's number, for each right way to put it. No number is 0."""
        if abs(start.foot - goal.foot) < 2 and abs(start.inward + goal.inward) < 0.1:
            right: set[tuple[tuple[str, ...], int]] = {((), 0)}
        else:
            right = set()
        for path in networkx.all_simple_paths(self.middle, start.foot, goal.foot):
            points = [start.door, *path, goal.door]
            legs = [_unit(other - one) for one, other in pairwise(points)]
            turns = [(other / one).imag for one, other in pairwise(legs)]
            sides = tuple("left" if turn > 0 else "right" for turn in turns if abs(turn) > 0.5)
            if abs(turns[-1]) < 0.5:
                right.add((sides, 0))
                continue
            run = max((i for i, turn in enumerate(turns[:-1]) if abs(turn) > 0.5), default=0)
            passed = [r for r in self.rooms if r.foot in path[run:] and r is not start]
            passed = [r for r in passed if abs(r.inward - goal.inward) < 0.1]
            # A door nearly opposite the start may count or not.
            sure = [r for r in passed if r is goal or abs(r.foot - start.foot) > 1.5]
            right |= {(sides, len(passed)), (sides, len(sure))}
        return right


def _unit(vector: complex) -> complex:
    return vector / abs(vector)
