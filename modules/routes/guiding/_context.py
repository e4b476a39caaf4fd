"""What an order is carried out in the light of, and what it comes to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from graph_store import GraphView, Memory, Node, NodeType
from graph_store.records import Destination, Route, StoredTrip, UtteranceRecord
from modules.protocols.dialogue import is_from_person
from modules.services.wayfinding.journeys import Journey
from modules.services.wayfinding.layout import Layout
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.maps import read_layouts
from modules.services.wayfinding.whereabouts import Whereabouts

ROUTES = "routes"


@dataclass(frozen=True)
class Context:
    graph: GraphView
    memory: Memory
    utterance: Node
    whereabouts: Whereabouts | None

    @cached_property
    def here(self) -> Location | None:
        return Location.of_robot(self.whereabouts)

    @property
    def tour(self) -> str | None:
        """On whose map the robot is."""
        return self.here.tour if self.here else None

    @cached_property
    def layouts(self) -> list[Layout]:
        return list(read_layouts(self.graph, self.memory, self.tour))

    @cached_property
    def _said(self) -> list[Node]:
        earlier = self.graph.nodes(
            NodeType.UTTERANCE,
            conversation=self.utterance.conversation,
            before=self.utterance.observed_at,
            newest_first=True,
            limit=8,
        )
        return [node for node in earlier if not is_from_person(node)]

    @property
    def last_said(self) -> Node | None:
        return next(iter(self._said), None)

    @property
    def last_asked(self) -> Node | None:
        """Other talk may have come between a question and its answer."""
        return next((node for node in self._said if UtteranceRecord.of(node).asks), None)

    @property
    def focus(self) -> Mapping[str, Any]:
        return UtteranceRecord.of(self.last_said).focus or {}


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


class RefusalError(Exception):
    """The order cannot be carried out. The message is the reply."""

    def __init__(self, text: str, *, is_question: bool = False) -> None:
        super().__init__(text)
        self.is_question = is_question
