"""The one state of a conversation: what is in focus, and what is awaited from whom.

It is read from the robot's last utterances and the conversation's plan, so it needs no node of its
own, and is forgotten with them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from graph_store import GraphView, Node, NodeType
from graph_store.records import PlanRecord, StoredFocus, UtteranceRecord
from modules.protocols.dialogue import is_from_person
from modules.protocols.meaning import Frames, Term, from_json, to_json
from modules.protocols.plans import running_plans

PLAN_EXPIRY, QUESTION_EXPIRY = 3600.0, 300.0
"""Seconds of silence after which a plan is no longer the conversation's, and a "yes" no answer."""
_TURNS_SEARCHED = 12


@dataclass(frozen=True)
class Focus:
    """What "there", "it", "the other one" and "and in the kitchen?" refer to."""

    question: Term | None = None
    """The last one, with its references replaced by what they meant then."""
    answered_with: Literal["places", "things", "figure"] | None = None
    tour: str | None = None
    places: Sequence[str] = ()
    among: Sequence[str] = ()
    """The places that those were picked from."""
    visit: str | None = None
    things: Sequence[str] = ()
    """As they were named."""
    labels: Sequence[str] = ()
    """Those already spoken, which "what else" leaves out."""
    evidence: Sequence[str] = ()

    @classmethod
    def of(cls, reply: Node) -> "Focus":
        said = UtteranceRecord.of(reply)
        stored = said.focus or {}
        return cls(
            from_json(question) if (question := stored.get("question")) else None,
            stored.get("answered_with"),
            stored.get("tour"),
            stored.get("places", ()),
            stored.get("among", ()),
            stored.get("visit"),
            stored.get("things", ()),
            stored.get("labels", ()),
            stored.get("evidence", said.evidence),
        )

    def stored(self) -> StoredFocus:
        return StoredFocus(
            question=to_json(self.question) if self.question else None,
            answered_with=self.answered_with,
            tour=self.tour,
            places=list(self.places),
            among=list(self.among),
            visit=self.visit,
            things=list(self.things),
            labels=list(self.labels),
            evidence=list(self.evidence),
        )


@dataclass(frozen=True)
class DialogueState:
    last: Node | None = None
    """What the robot said last."""
    focus: Focus = field(default_factory=Focus)
    question: Node | None = None
    """The robot's utterance whose module awaits an answer."""
    pending: Frames = ()
    """What the robot has offered to take the person to mean. A yes makes it the meaning."""
    choices: Sequence[str] = ()
    """Places, one of which is to fill the name in `pending` that fits them all."""
    plan: Node | None = None

    @property
    def awaiting(self) -> list[str]:
        """The modules that take a follow-up before anyone else, the first one first."""
        modules = UtteranceRecord.of(self.question).module, self.plan and _module_of(self.plan)
        return [module for module in modules if module]


def read_state(graph: GraphView, utterance: Node) -> DialogueState:
    """As it was when this was said."""
    turns = graph.nodes(
        NodeType.UTTERANCE,
        conversation=utterance.conversation,
        before=utterance.observed_at,
        newest_first=True,
        limit=_TURNS_SEARCHED,
    )
    said = [turn for turn in turns if not is_from_person(turn)] if utterance.conversation else []
    if not said:
        return DialogueState()
    last, silence = UtteranceRecord.of(said[0]), utterance.observed_at - said[0].observed_at
    focus = Focus.of(next((turn for turn in said if UtteranceRecord.of(turn).focus), said[0]))
    plan = own_plan(graph, utterance) if silence < PLAN_EXPIRY else None
    if silence > QUESTION_EXPIRY:
        return DialogueState(said[0], focus, plan=plan)
    # A module's question stays open through other talk, but not through another question.
    asked = next((turn for turn in said if _is_question_or_from_a_module(turn)), None)
    is_open = UtteranceRecord.of(asked).awaits and (
        asked is said[0] or UtteranceRecord.of(asked).kind == "clarify"
    )
    pending = tuple(map(from_json, last.pending))
    return DialogueState(said[0], focus, asked if is_open else None, pending, last.choices, plan)


def own_plan(graph: GraphView, utterance: Node, module: str | None = None) -> Node | None:
    """The conversation's running plan: of a drive and the plan that it serves, the latter."""
    own = [p for p in running_plans(graph, module) if p.conversation == utterance.conversation]
    return min(own, key=lambda plan: bool(PlanRecord.of(plan).serves), default=None)


def _module_of(plan: Node) -> str:
    return PlanRecord.of(plan).module


def _is_question_or_from_a_module(turn: Node) -> bool:
    said = UtteranceRecord.of(turn)
    return bool(said.module) or said.kind == "clarify"
