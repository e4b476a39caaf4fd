"""What a memory is made of: tours, their visits, and what was seen and done in each."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field

from graph_store._errors import TourgraphError
from graph_store._model import Node
from graph_store.records import SightingRecord, TourRecord

CERTAIN = 0.5
"""From this probability up a thing was seen. Below it, it may have been."""


@dataclass(frozen=True, eq=False)
class Place:
    id: str
    name: str
    former_names: tuple[str, ...] = ()
    named_by: str | None = None
    """Who gave it its present name, if it was renamed."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """One kind of thing during one visit, or one object in the place where it stands."""

    node: Node
    visit: "Visit | None"
    """None when a person said that it was there, but not where."""

    @property
    def label(self) -> str:
        return self.node.content

    @property
    def time(self) -> float:
        return self.node.observed_at

    @property
    def is_certain(self) -> bool:
        return self.node.probability >= CERTAIN

    @property
    def told_by(self) -> str | None:
        """Whose word it rests on, if not on the camera's."""
        return SightingRecord.of(self.node).told_by


@dataclass(frozen=True)
class Turn:
    id: str
    time: float
    degrees: float
    """Positive to the left."""


@dataclass(frozen=True)
class Move:
    id: str
    time: float
    metres: float


@dataclass(eq=False)
class Visit:
    id: str
    place: Place | None
    """None before the first name of a tour."""
    start: float
    end: float
    metres: float | None
    """None where there is no odometry to trust."""
    sightings: list[Sighting] = field(default_factory=list)
    denied: list[Sighting] = field(default_factory=list)
    """What a person said was not there."""
    turns: list[Turn] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    forgotten: float = 0.0
    """Seconds that were erased from the middle of it."""

    @property
    def seconds(self) -> float:
        return self.end - self.start - self.forgotten


@dataclass(eq=False)
class Tour:
    node: Node
    visits: list[Visit] = field(default_factory=list)
    unplaced: list[Sighting] = field(default_factory=list)
    gaps: list[Node] = field(default_factory=list)
    number: int = 1
    """It stays the same whatever is added or forgotten, so it need not follow the order of time."""

    @property
    def id(self) -> str:
        return self.node.id

    @property
    def start(self) -> float:
        return self.node.observed_at

    @property
    def utc_offset(self) -> int | None:
        """None if its times are not times of day."""
        return TourRecord.of(self.node).utc_offset

    @property
    def is_over(self) -> bool:
        return TourRecord.of(self.node).ended_at is not None

    def visit_at(self, time: float) -> Visit | None:
        index = bisect_right(self.visits, time, key=lambda visit: visit.start)
        return self.visits[index - 1] if index else None

    @property
    def labels(self) -> tuple[str, ...]:
        """Of all that was seen or denied, sorted."""
        groups = [self.unplaced, *(visit.sightings + visit.denied for visit in self.visits)]
        return tuple(sorted({sighting.label for group in groups for sighting in group}))

    def sightings_of(self, labels: Collection[str]) -> list[Sighting]:
        """By visit, and then those without one."""
        groups = [*(visit.sightings for visit in self.visits), self.unplaced]
        return [sighting for group in groups for sighting in group if sighting.label in labels]


@dataclass(frozen=True, eq=False)
class Memory:
    tours: list[Tour]
    """Oldest first. A tour without a clock counts from when it was stored."""
    places: dict[str, Place]
    facts: list[Node]

    def tour(self, number: int | None = None) -> Tour:
        """The one with this number, or else the latest."""
        for tour in reversed(self.tours):
            if number in (None, tour.number):
                return tour
        missing = "no tour" if number is None else f"no tour {number}"
        held = ", ".join(f"tour {n}" for n in sorted(tour.number for tour in self.tours))
        raise TourgraphError(f"there is {missing}; the store has {held or 'none'}")
