"""An answer, and what it leaves for the next turn to refer to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from graph_store import Change, Sighting, Visit
from graph_store.records import Kind
from verbalizer.voice import say

MOST_EVIDENCE = 24


@dataclass(frozen=True)
class Focus:
    """What "there", "it", "after that" and "and in the kitchen?" refer to. It is JSON."""

    intent: dict[str, Any] | None = None
    tour: str | None = None
    places: list[str] = field(default_factory=list)
    visit: str | None = None
    things: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """Those already spoken, which "what else" leaves out."""
    evidence: list[str] = field(default_factory=list)
    pending: dict[str, Any] | None = None
    """An intent that waits for a yes, or for one of `choices`."""
    choices: list[str] = field(default_factory=list)
    was_absence: bool = False
    pair: list[str] = field(default_factory=list)
    """The last two places that were each talked about, the earlier first."""


@dataclass
class Answer:
    text: str
    kind: Kind = "answer"
    sightings: list[Sighting] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    """With `sightings`, the evidence, and what the talk is now about."""
    nodes: list[str] = field(default_factory=list)
    """Any other evidence."""
    change: Change | None = None
    pending: dict[str, Any] | None = None
    choices: list[str] = field(default_factory=list)
    keeps_focus: bool = False
    is_absence: bool = False
    """It rests on something not being in the record."""
    route: dict[str, Any] | None = None
    """The `tour` and `points` of a way, for the console to draw."""
    for_model: str | None = None
    """The task for which a language model may give a better reply than `text`."""

    @property
    def evidence(self) -> list[str]:
        sightings = self.sightings[:MOST_EVIDENCE]
        ids = [*self.nodes, *(s.node.id for s in sightings)]
        ids += [visit.id for visit in self.visits[:MOST_EVIDENCE]]
        return list(dict.fromkeys(ids))[:MOST_EVIDENCE]


def answer(
    *clauses: str,
    verdict: str = "",
    sightings: Iterable[Sighting] = (),
    visits: Iterable[Visit] = (),
    nodes: Iterable[str] = (),
) -> Answer:
    text = say(*clauses, verdict=verdict)
    return Answer(text, sightings=list(sightings), visits=list(visits), nodes=list(nodes))


def yes_or_no(holds: bool) -> str:
    return "Yes" if holds else "No"


class CannotAnswerError(Exception):
    """The question rests on something false or unclear. The reply says what."""

    def __init__(self, reply: Answer, *, is_denial: bool = False) -> None:
        self.reply = reply
        self.is_denial = is_denial
        """To a yes-or-no question, the reply is a No."""


def ask_back(text: str) -> CannotAnswerError:
    return CannotAnswerError(Answer(text, "clarify", keeps_focus=True))


def false_premise(*clauses: str, nodes: Iterable[str] = ()) -> CannotAnswerError:
    return CannotAnswerError(answer(*clauses, nodes=nodes), is_denial=True)
