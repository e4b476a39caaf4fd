"""What a route planner is asked, and what it gives."""

from dataclasses import dataclass
from typing import Protocol

from graph_store import TourgraphError
from modules.services.wayfinding.behaviours import BehaviourMap

LONGEST_TEXT = 4000
"""Characters."""


@dataclass(frozen=True)
class Reading:
    """One walk that the directions may mean."""

    behaviours: tuple[str, ...]
    end: str
    probability: float = 1.0


@dataclass(frozen=True)
class Misfit:
    """Where directions stop fitting the map."""

    behaviours: tuple[str, ...]
    """The walk as far as they fit. It may be empty."""
    end: str
    """The node that this walk reaches."""
    fitting: str
    """The user's words that fit. They may be none."""
    words: str
    """The user's words that do not."""


@dataclass(frozen=True)
class Plan(Reading):
    """The best guess, always a walk that the map allows. With a `misfit`, do not drive it."""

    alternative: Reading | None = None
    """A second likely reading, to ask about."""
    misfit: Misfit | None = None


class Planner(Protocol):
    def load(self) -> None:
        """Reads the weights now, rather than in the first `plan`."""

    def plan(self, map: BehaviourMap, start: str, text: str, goal: str | None = None) -> Plan:
        """Raises `TourgraphError` for a node that is not on the map, or a goal out of reach."""


def check_request(map: BehaviourMap, start: str, text: str, goal: str | None) -> None:
    map.require(start)
    if goal is not None and map.shortest_route(start, goal) is None:
        raise TourgraphError(f"no way leads from {start!r} to {goal!r}")
    if len(text) > LONGEST_TEXT:
        raise TourgraphError(f"the directions are longer than {LONGEST_TEXT} characters")
