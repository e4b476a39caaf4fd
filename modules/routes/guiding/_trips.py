"""What an order to go comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graph_store.records import Destination, Route, StoredTrip
from modules.services.wayfinding.journeys import Journey

ROUTES = "routes"


@dataclass(frozen=True)
class Trip:
    """One thing that an order may mean."""

    name: str
    """As it stands in "Do you mean this or that?"."""
    place: str | None
    aim: str
    announcement: str
    """What is said before driving."""
    arrival: str
    instead: str
    """What is said after "I cannot drive"."""
    goal: Destination | None = None
    """None if no tour has been there."""
    steps: Sequence[str] = ()
    route: Route | None = None
    evidence: Sequence[str] = ()

    @classmethod
    def of(cls, trip: StoredTrip) -> "Trip":
        words = trip["aim"], trip["announcement"], trip["arrival"], trip["instead"]
        way = trip["goal"], trip["steps"], trip["route"]
        return cls(trip["name"], trip["place"], *words, *way, trip["evidence"])

    def stored(self) -> StoredTrip:
        return StoredTrip(
            name=self.name,
            place=self.place,
            aim=self.aim,
            announcement=self.announcement,
            arrival=self.arrival,
            instead=self.instead,
            goal=self.goal,
            steps=self.steps,
            route=self.route,
            evidence=self.evidence,
        )


def drawn(journey: Journey | None, *evidence: str) -> dict[str, Any]:
    """The fields of a `Trip` that its way fills."""
    if journey is None:
        return {"evidence": list(evidence)}
    steps = [step.order for step in journey.steps]
    return {"steps": steps, "route": journey.route, "evidence": [*evidence, journey.layout.id]}
