"""Stays, which are visits or parts of them, their algebra, and what is measured over them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from graph_store import Place, Tour, Visit


class Truth(IntEnum):
    """Kleene's three values: `min` is "and", and `max` is "or"."""

    NO, MAYBE, YES = range(3)

    @classmethod
    def of(cls, surely: object, possibly: object = False) -> "Truth":
        return cls.YES if surely else cls.MAYBE if possibly else cls.NO

    @property
    def negated(self) -> "Truth":
        return Truth(Truth.YES - self)


class Stay(NamedTuple):
    tour: Tour
    visit: Visit
    start: float
    end: float

    @property
    def place(self) -> Place | None:
        return self.visit.place

    @property
    def is_cut(self) -> bool:
        return (self.start, self.end) != (self.visit.start, self.visit.end)


Stays = Sequence[Stay]


@dataclass(frozen=True)
class Selection:
    """What some `scope` terms come to."""

    tours: Sequence[Tour]
    stays: Stays
    """Those of which the terms surely hold, in order."""
    doubtful: Stays = ()
    """Those of which they may hold."""
    picked: Stays = ()
    """The stays by which its places were picked, in the order of their rank."""
    is_of_places: bool = False
    """It is some of the places, and not just a stretch of the tour."""
    qualifiers: tuple[str, ...] = ()
    """What narrows it but for its places, in words: "after lab 2", "the second time"."""

    @classmethod
    def of(cls, tours: Sequence[Tour]) -> "Selection":
        return cls(tours, [stay for tour in tours for stay in stays_of(tour)])

    @cached_property
    def places(self) -> list[Place]:
        return places_of(self.picked or self.stays)

    @property
    def possible(self) -> Stays:
        return [*self.stays, *self.doubtful] if self.doubtful else self.stays

    @property
    def is_whole(self) -> bool:
        return not self.is_of_places and not self.qualifiers

    def only(self, stays: Stays) -> "Selection":
        """Some of its places."""
        return Selection(self.tours, stays, is_of_places=True)


@dataclass(frozen=True)
class Figure:
    unit: str
    """A measure's operator. For `number` it is `objects`, `kinds`, or `uncounted` for a thing of
    which the tour knows only the places."""
    value: float
    most: float
    """What it would be if every doubt were borne out."""
    noun: str = ""

    @classmethod
    def exact(cls, unit: str, value: float) -> "Figure":
        return cls(unit, value, value)


@lru_cache(maxsize=16)
def stays_of(tour: Tour) -> Stays:
    return tuple(Stay(tour, visit, visit.start, visit.end) for visit in tour.visits)


def places_of(stays: Iterable[Stay]) -> list[Place]:
    return [place for place in dict.fromkeys(stay.visit.place for stay in stays) if place]


def in_places(stays: Stays, places: Iterable[Place | None]) -> Stays:
    wanted = set(places)
    return [stay for stay in stays if stay.visit.place in wanted]


def by_place(stays: Stays) -> dict[Place, list[Stay]]:
    """In the order of first arrival. Unnamed areas are left out."""
    groups: dict[Place, list[Stay]] = {}
    for stay in stays:
        if place := stay.visit.place:
            groups.setdefault(place, []).append(stay)
    return groups


def during(stays: Stays, start: float, end: float) -> list[Stay]:
    """Cut to fit. A visit that took no time is kept if it lies within."""
    return [
        stay
        if start <= stay.start and stay.end <= end
        else stay._replace(start=max(stay.start, start), end=min(stay.end, end))
        for stay in stays
        if start < end
        and ((stay.start < end and stay.end > start) or start <= stay.start == stay.end < end)
    ]


def intersection(stays: Stays, others: Stays) -> Stays:
    parts = _by_visit(others)
    return [
        piece
        for stay in stays
        for other in parts.get(stay.visit, ())
        for piece in ((stay,) if stay == other else during([stay], other.start, other.end))
    ]


def without(stays: Stays, others: Stays) -> Stays:
    parts, kept = _by_visit(others), []
    for stay in stays:
        rest = [stay]
        for other in parts.get(stay.visit, ()):
            sides = (stay.start, other.start), (other.end, stay.end)
            rest = [piece for side in sides for piece in during(rest, *side)]
        kept += rest
    return kept


def _by_visit(stays: Stays) -> dict[Visit, list[Stay]]:
    groups = defaultdict(list)
    for stay in stays:
        groups[stay.visit].append(stay)
    return groups
