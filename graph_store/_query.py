"""The query algebra: choose visits, filter them, then list, total or rank."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from graph_store._tours import Place, Sighting, Tour, Turn, Visit

Measure = Literal["time", "distance", "turns", "things", "visits"]


@dataclass(frozen=True)
class Visits:
    """Some of one tour's visits, in order. Each step gives a new selection, and is recorded."""

    tour: Tour
    items: tuple[Visit, ...]
    steps: tuple[str, ...] = ("visits",)

    @classmethod
    def of(cls, tour: Tour) -> "Visits":
        return cls(tour, tuple(tour.visits))

    def __iter__(self) -> Iterator[Visit]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __str__(self) -> str:
        return " | ".join(self.steps)

    @property
    def is_whole_tour(self) -> bool:
        return len(self.items) == len(self.tour.visits)

    def _then(self, step: str, items: Iterable[Visit]) -> "Visits":
        return Visits(self.tour, tuple(items), (*self.steps, step))

    def in_places(self, places: Collection[Place]) -> "Visits":
        return self._then(f"in({_names(places)})", (v for v in self.items if v.place in places))

    def outside(self, places: Collection[Place]) -> "Visits":
        kept = (visit for visit in self.items if visit.place not in places)
        return self._then(f"not in({_names(places)})", kept)

    def among(self, visits: Collection[Visit]) -> "Visits":
        chosen = set(visits)
        return self._then(f"among({len(chosen)})", (v for v in self.items if v in chosen))

    def after(self, visit: Visit) -> "Visits":
        later = (other for other in self.items if other.start > visit.start)
        return self._then(f"after({_names([visit.place])})", later)

    def before(self, visit: Visit) -> "Visits":
        earlier = (other for other in self.items if other.start < visit.start)
        return self._then(f"before({_names([visit.place])})", earlier)

    def during(self, start: float, end: float) -> "Visits":
        overlapping = (v for v in self.items if v.start < end and v.end >= start)
        return self._then(f"during({start:.0f}, {end:.0f})", overlapping)

    def nth(self, number: int) -> "Visits":
        """From 1, or from -1 for the last."""
        index = number - 1 if number > 0 else len(self.items) + number
        return self._then(f"nth({number})", self.items[index : index + 1] if index >= 0 else ())

    def by_place(self) -> dict[Place, "Visits"]:
        """In the order of first arrival. Unnamed areas are left out."""
        groups: dict[Place, list[Visit]] = {}
        for visit in self.items:
            if visit.place:
                groups.setdefault(visit.place, []).append(visit)
        return {place: self._then(f"in({place.name})", group) for place, group in groups.items()}

    def places(self) -> list[Place]:
        return list(dict.fromkeys(visit.place for visit in self.items if visit.place))

    def sightings(self, labels: Collection[str] | None = None) -> list[Sighting]:
        if labels is not None and not labels:
            return []
        wanted = None if labels is None else set(labels)
        groups = [visit.sightings for visit in self.items]
        groups += [self.tour.unplaced] if self.is_whole_tour and len(self.steps) == 1 else []
        return [s for group in groups for s in group if wanted is None or s.label in wanted]

    def denials(self, labels: Collection[str]) -> list[Sighting]:
        return [s for visit in self.items for s in visit.denied if s.label in labels]

    def turns(self, side: str = "") -> list[Turn]:
        sign = {"left": 1, "right": -1}.get(side, 0)
        return [turn for visit in self.items for turn in visit.turns if turn.degrees * sign >= 0]

    def total(
        self, measure: Measure, *, side: str = "", labels: Collection[str] | None = None
    ) -> float | None:
        """None if it was not recorded. `things` counts the kinds of thing that are certain."""
        if measure == "time":
            return sum(visit.seconds for visit in self.items)
        if measure == "visits":
            return len(self.items)
        if measure == "things":
            return len({s.label for s in self.sightings(labels) if s.is_certain})
        known = [visit.metres for visit in self.items if visit.metres is not None]
        if not known:
            return None
        return sum(known) if measure == "distance" else len(self.turns(side))

    def ranked(
        self, measure: Measure, *, side: str = "", labels: Collection[str] | None = None
    ) -> list[tuple[Place, float]]:
        """Places with their totals, the largest first."""
        totals = {p: v.total(measure, side=side, labels=labels) for p, v in self.by_place().items()}
        known = [(place, total) for place, total in totals.items() if total is not None]
        return sorted(known, key=lambda pair: -pair[1])


def _names(places: Iterable[Place | None]) -> str:
    return ", ".join(place.name if place else "unnamed" for place in places)
