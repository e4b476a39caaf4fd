"""Deciding which detections of one kind of thing are the same object."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from statistics import median

import numpy as np

from modules.protocols.vision import Array, unit
from modules.services.sight.detections import Detection, Sightline

SAME_SPOT = 0.5
"""Metres within which the nearest object of a kind is the one that a person has rejected."""
_SLACK, _SLACK_PER_METRE = 0.25, 0.08
"""Metres by which two views of one spot may disagree."""
_DEPTH_SLACK, _SIZE_SLACK = 0.4, 0.6
_NEAREST, _FURTHEST = 0.3, 10.0
_RANGES = np.geomspace(_NEAREST, _FURTHEST, 30)
_LEAST_PARALLAX = math.radians(12)
_ALIKE_ON_ONE_BEARING, _ALIKE_ANYWHERE = 0.75, 0.8
_MOST_MEASURED, _FAINTER = 40, 2.0


@dataclass(frozen=True, eq=False)
class Thing:
    detections: tuple[Detection, ...]
    """In order of time."""

    @cached_property
    def ranked(self) -> list[Detection]:
        return sorted(self.detections, key=lambda detection: -detection.evidence)[:_MOST_MEASURED]

    @property
    def best(self) -> Detection:
        return self.ranked[0]

    @cached_property
    def images(self) -> frozenset[str]:
        return frozenset(detection.image for detection in self.detections)

    @cached_property
    def lines(self) -> list[Sightline]:
        """Of the good views. A faint box often takes in only a part, or a neighbour too."""
        least = self.best.evidence - _FAINTER
        lines = [g.line for g in self.ranked if g.line and g.evidence >= least]
        return [line for line in lines if line.frame == lines[0].frame]

    @cached_property
    def position(self) -> Array | None:
        """From depth, or else from where the bearings cross."""
        points = [point for line in self.lines if (point := line.point) is not None]
        if not points:
            return _crossing(self.lines)
        return np.array([median(axis) for axis in zip(*points, strict=True)])

    @cached_property
    def spot(self) -> list[float] | None:
        """The position as plain numbers, with which most pairs are ruled out quickly."""
        return None if self.position is None else list(self.position.tolist())

    @cached_property
    def size(self) -> tuple[float, float]:
        """Width and height in metres. Most views show only a part, so the larger ones count."""
        if self.spot is None:
            return 0.0, 0.0
        views = [(x.spread, x.metres or math.dist(x.origin, self.spot)) for x in self.lines]
        rank = round(0.75 * (len(views) - 1))
        width, height = (sorted(spread[n] * far for spread, far in views)[rank] for n in (0, 1))
        return width, height

    @cached_property
    def furthest_match(self) -> float:
        """Two things further apart than the sum of theirs have a `misfit` above 1."""
        seen_from = math.dist(self.lines[0].origin, self.spot or self.lines[0].origin)
        reach = _SLACK + _SLACK_PER_METRE * seen_from + _SIZE_SLACK * max(self.size)
        return reach / (1 - _DEPTH_SLACK - _SLACK_PER_METRE)

    @cached_property
    def appearance(self) -> Array:
        return unit(np.sum([detection.appearance for detection in self.ranked], axis=0))

    def joined(self, other: "Thing") -> "Thing":
        return Thing(tuple(sorted(self.detections + other.detections, key=lambda g: g.time)))


def merge(detections: Iterable[Detection], things: Iterable[Thing] = ()) -> list[Thing]:
    """Adds detections, one by one, to the things that the earlier ones made."""
    merged = _Things(things)
    for detection in detections:
        grown = Thing((detection,))
        # A new view can show that two things were one, such as the two ends of a sofa.
        while fits := [
            (m, n) for n, thing in merged.near(grown) if (m := misfit(grown, thing)) < 1
        ]:
            grown = merged.pop(min(fits)[1]).joined(grown)
        merged.add(grown)
    return list(merged.by_number.values())


class _Things:
    """Finds all that `misfit` may accept, without a look at the rest of a large building."""

    def __init__(self, things: Iterable[Thing]) -> None:
        self.by_number: dict[int, Thing] = {}
        self._numbers = count()
        self._cells: defaultdict[object, set[int]] = defaultdict(set)
        self._frames: defaultdict[str | None, set[object]] = defaultdict(set)
        """By location."""
        for thing in things:
            self.add(thing)

    def add(self, thing: Thing) -> None:
        self.by_number[number := next(self._numbers)] = thing
        self._frames[thing.best.location].add(_frame(thing))
        for cell in (*_cells(thing), (thing.best.location, _frame(thing))):
            self._cells[cell].add(number)

    def pop(self, number: int) -> Thing:
        thing = self.by_number.pop(number)
        for cell in (*_cells(thing), (thing.best.location, _frame(thing))):
            self._cells[cell].remove(number)
        return thing

    def near(self, thing: Thing) -> list[tuple[int, Thing]]:
        location = thing.best.location
        frames = self._frames[location] - {_frame(thing)} if thing.lines else self._frames[location]
        cells = [*_cells(thing, (-1, 0, 1)), *((location, frame) for frame in frames)]
        numbers = {number for cell in cells for number in self._cells.get(cell, ())}
        return [(number, self.by_number[number]) for number in numbers]


def _frame(thing: Thing) -> tuple[str | int | None, ...]:
    return tuple(line.frame for line in thing.lines[:1])


def _cells(thing: Thing, steps: tuple[int, ...] = (0,)) -> set[object]:
    """Where it stands, and where it was seen from."""
    points = filter(None, [thing.spot, *(line.origin.tolist() for line in thing.lines[:1])])
    cells = {(x // (2 * _FURTHEST), y // (2 * _FURTHEST)) for x, y, _ in points}
    return {(_frame(thing), x + dx, y + dy) for x, y in cells for dx in steps for dy in steps}


def misfit(one: Thing, other: Thing) -> float:
    """Below 1 if they can be the same object."""
    if one.spot and other.spot and one.lines[0].frame == other.lines[0].frame:
        gap = math.dist(one.spot, other.spot)
        if gap > _FURTHEST or gap > one.furthest_match + other.furthest_match:
            return math.inf
    were_seen_apart = not one.images.isdisjoint(other.images)
    if not one.lines or not other.lines or one.lines[0].frame != other.lines[0].frame:
        may_be_one = one.best.location == other.best.location and not were_seen_apart
        return _unlikeness(one, other, _ALIKE_ANYWHERE) if may_be_one else math.inf
    if one.spot and other.spot:
        if were_seen_apart:  # Yet two things cannot fill one space, so one box showed a part.
            return math.dist(one.spot, other.spot) / (0.55 * max(one.size[0], other.size[0]) + 1e-6)
        line = min(one, other, key=lambda thing: len(thing.detections)).lines[0]
        # Depth errs more than bearings do, as a box also takes in what is behind the thing.
        apart = np.subtract(one.spot, other.spot)
        apart -= _DEPTH_SLACK * (apart @ line.direction) * line.direction
        reach = _SLACK + _SLACK_PER_METRE * math.dist(line.origin.tolist(), one.spot)
        return math.hypot(*apart.tolist()) / (reach + _SIZE_SLACK * max(*one.size, *other.size))
    if were_seen_apart:
        return math.inf
    if other.position is not None:
        one, other = other, one
    bearing = _bearing_misfit(one, other.lines[0])
    return max(bearing, _unlikeness(one, other, _ALIKE_ON_ONE_BEARING)) if bearing < 1 else bearing


def _unlikeness(one: Thing, other: Thing, needed: float) -> float:
    return (1 - float(one.appearance @ other.appearance)) / (1 - needed)


def _bearing_misfit(thing: Thing, line: Sightline) -> float:
    """How far the line passes from the thing, or from anywhere that it may be."""
    known = thing.lines[0]
    if math.dist(known.origin, line.origin) > 2 * _FURTHEST:
        return math.inf
    if thing.position is None:
        spots = known.origin + _RANGES[:, None] * known.direction
        sizes = _RANGES * max(known.spread)
    else:
        spots, sizes = thing.position[None], np.array([max(thing.size)])
    along = ((spots - line.origin) @ line.direction).clip(_NEAREST, _FURTHEST)
    gaps = np.linalg.norm(spots - line.origin - along[:, None] * line.direction, axis=1)
    # Without depth, two sizes that cannot be one thing's are all that tells near from far.
    is_possible = np.abs(np.log((along * max(line.spread) + 1e-6) / (sizes + 1e-6))) < math.log(3)
    reach = _SLACK / 2 + _SLACK_PER_METRE * along + 0.5 * sizes
    return float(np.where(is_possible, gaps / reach, np.inf).min())


def _crossing(lines: list[Sightline]) -> Array | None:
    """The point nearest to all lines, if they come from places far enough apart to fix one."""
    directions = np.array([line.direction for line in lines])
    if len(lines) < 2 or (directions @ directions.T).min() > math.cos(_LEAST_PARALLAX):
        return None
    origins = np.array([line.origin for line in lines])
    across = np.eye(3) - directions[:, :, None] * directions[:, None, :]
    point = np.linalg.lstsq(across.sum(0), np.einsum("nij,nj->i", across, origins), rcond=None)[0]
    ranges = ((point - origins) * directions).sum(1)
    is_sound = ranges.min() > _NEAREST and np.ptp(origins, axis=0).max() > 0.15 * ranges.min()
    return point if is_sound and ranges.min() < _FURTHEST else None
