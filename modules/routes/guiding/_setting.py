"""What an order is carried out in the light of, and what it comes to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from graph_store import GraphView, Memory, Node, NodeType
from modules.protocols.dialogue import is_from_person
from modules.services.wayfinding.layout import Layout
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.maps import read_layouts
from modules.services.wayfinding.whereabouts import Whereabouts

ROUTES = "routes"


@dataclass(frozen=True)
class Setting:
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
        return next((node for node in self._said if node.attributes.get("asks")), None)

    @property
    def left_open(self) -> Mapping[str, Any]:
        """The attributes of what the robot said last."""
        return self.last_said.attributes if self.last_said else {}


@dataclass(frozen=True)
class Trip:
    """One thing that an order may mean. It is JSON, so that a question can carry it."""

    name: str
    """As it stands in "Do you mean this or that?"."""
    place: str | None
    aim: str
    announcement: str
    """What is said before driving."""
    arrival: str
    instead: str
    """What is said after "I cannot drive"."""
    goal: dict[str, Any] | None = None
    """The fields of a `Goal`. None if no tour has been there."""
    steps: list[str] = field(default_factory=list)
    route: dict[str, Any] | None = None
    evidence: list[str] = field(default_factory=list)


class RefusalError(Exception):
    """The order cannot be carried out. The message is the reply."""

    def __init__(self, text: str, *, is_question: bool = False) -> None:
        super().__init__(text)
        self.is_question = is_question
