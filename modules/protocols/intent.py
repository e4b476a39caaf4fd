"""What an utterance was understood to mean. The acts are listed in the wording's README."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from graph_store import Measure, Node, NodeType

TOUR_ACTS = frozenset({"start_tour", "pause_tour", "resume_tour", "end_tour"})
STEERING_ACTS = TOUR_ACTS | {"name_place", "mend_name", "stop"}
"""On a robot these work in every mode, or no tour could be given in the paper's modes."""
ORDER_ACTS = frozenset({"command", "go_to", "directions", "give_tour", "move"})
SURE_ENOUGH_TO_ACT = 0.55


@dataclass(frozen=True)
class Mention:
    role: str
    text: str
    """As it was said."""
    places: tuple[str, ...] = ()
    """The ids of the locations that it may name."""
    is_exact: bool = False
    """It is the whole name, or sounds like it, rather than a part or a synonym."""


@dataclass(frozen=True)
class Intent:
    act: str
    text: str = ""
    confidence: float = 1.0
    mentions: tuple[Mention, ...] = ()
    measure: Measure = "time"
    direction: str = "more"
    side: str = ""
    addressee: str = "answers"
    """The module that replies to it."""
    is_choice: bool = False
    """It answers that module's question, whatever its act."""

    def with_role(self, *roles: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.role in roles]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Intent":
        mentions = tuple(Mention(**m | {"places": tuple(m["places"])}) for m in values["mentions"])
        return replace(cls(**values), mentions=mentions)

    def to_node(self, utterance: Node) -> Node:
        node = utterance.derive(NodeType.INTENT, self.act, **self.as_dict())
        return replace(node, probability=self.confidence)
