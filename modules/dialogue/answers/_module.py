"""Giving each intent its reply."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, replace
from typing import Any

from graph_store import Change, GraphView, Memory, MemoryCache, Node, NodeType
from modules.dialogue.answers._answer import Answer
from modules.dialogue.answers._dispatch import respond
from modules.dialogue.answers._focus import focus_of, next_focus
from modules.dialogue.answers._follow_up import completed
from modules.dialogue.answers._looking import after_looking, findings_change
from modules.dialogue.answers._plans import still_awaited
from modules.dialogue.answers._present import as_now
from modules.dialogue.answers._question import Question, Situation
from modules.protocols.addressee import is_for
from modules.protocols.dialogue import (
    apology,
    earlier_turns,
    interrupted,
    parameters_of,
    reply_to,
    utterance_behind,
)
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.intent import STEERING_ACTS, Intent
from modules.protocols.module import Module
from modules.protocols.proposals import needs_approval, propose
from modules.services.encoder import Encoder
from modules.services.names import ThingMatcher
from modules.services.sight.search import Search
from modules.services.site import robot_name
from verbalizer.voice import Voice

_log = logging.getLogger(__name__)


class Answers(Module):
    name = "answers"
    types = (NodeType.INTENT,)
    timeout = 600.0

    def __init__(
        self,
        memory: MemoryCache | None = None,
        *,
        search: Search | None = None,
        leaves: Collection[str] = (),
        wants_draft: Callable[[str], bool] = lambda task: False,
    ) -> None:
        """Intents with an act in `leaves` are for another module.

        If `wants_draft` is true of a task ("chat", "question" or "reword"), the reply is written
        as a `draft` node, and another module makes it final.
        """
        self._memory = memory or MemoryCache(objects=True)
        self._search = search
        self.matcher = ThingMatcher(Encoder())
        self._leaves = leaves
        self._wants_draft = wants_draft

    def load(self) -> None:
        self.matcher.load()

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        utterance = graph.node(node.derived_from[0])
        if utterance is None or not is_for(self.name, node):
            return None
        if node.content in self._leaves:
            return None
        is_grounded = utterance.attributes.get("mode", "grounded") == "grounded"
        if not is_grounded and node.content not in STEERING_ACTS:
            return None
        if self.is_stale(node):
            return interrupted(utterance)
        memory, earlier = self._memory.read(graph), earlier_turns(graph, utterance, 1)
        voice = _voice(utterance, memory)
        situation = Situation(
            graph, memory, utterance, earlier, focus_of(earlier), voice, self.matcher
        )
        try:
            question = Question(completed(Intent.from_dict(node.attributes), situation), situation)
            question, notes = self._after_looking(question)
            change, question = findings_change(question), as_now(question)
            question.notes += notes
            change.extend(self._change(question, respond(question)))
            return change
        except ServiceUnavailableError as error:
            return apology(utterance, error)

    def on_fault(self, node: Node, error: Exception) -> Change:
        return apology(utterance_behind(node), error)

    def _after_looking(self, question: Question) -> tuple[Question, list[str]]:
        """With what the reply must add if the pictures could not be searched."""
        try:
            return after_looking(question, self._search) if self._search else question, []
        except ServiceUnavailableError as error:
            _log.warning("answering without a search of the pictures: %s", error)
            return question, [
                "I cannot search my pictures just now, so I may have missed something"
            ]

    def _change(self, question: Question, reply: Answer) -> Change:
        utterance, change = question.situation.utterance, reply.change or Change()
        if reply.change and needs_approval(utterance):
            proposal = propose(utterance, question.intent.text or reply.text, change)
            text = "Thank you. I will take that in once my operator has approved it."
            change, reply = Change([proposal]), Answer(text, keeps_focus=True)
        record: dict[str, Any] = {
            "mode": "grounded",
            "act": question.intent.act,
            "query": _query(question),
            "graph_seq": question.situation.graph.seq,
            "parameters": question.voice.parameters.as_dict(),
            "focus": asdict(next_focus(question, reply)),
            **still_awaited(question, reply),
        }
        if reply.route:
            record["route"] = reply.route
        is_plain_answer = reply.kind == "answer" and not (reply.change or reply.keeps_focus)
        task = reply.for_model or ("reword" if is_plain_answer else None)
        if task and self._wants_draft(task):
            final = {"kind": reply.kind, "evidence": reply.evidence, **record}
            visits = [visit.id for visit in reply.visits[:12]]
            draft = utterance.derive(
                NodeType.DRAFT, reply.text, task=task, visits=visits, reply=final
            )
            change.nodes.append(draft)
        else:
            change.extend(
                reply_to(utterance, reply.text, reply.kind, evidence=reply.evidence, **record)
            )
        return change


def _voice(utterance: Node, memory: Memory) -> Voice:
    """In speech the robot is "I", unless `self_reference` was set."""
    parameters = parameters_of(utterance)
    if "self_reference" not in utterance.attributes.get("parameters", {}):
        parameters = replace(parameters, self_reference="I")
    is_named = parameters.self_reference == "Pepper"
    me = robot_name(memory) if is_named else parameters.self_reference
    return Voice(parameters, me, utterance.conversation)


def _query(question: Question) -> str | None:
    """The selection that the answer was computed from, and what was done with it."""
    used = vars(question)
    selection = next((used[n] for n in ("scope", "window", "everywhere") if n in used), None)
    if selection is None:
        return None
    labels = [label for thing in used.get("things", ()) for label in thing.labels]
    things = f" | things({', '.join(labels)})" if used.get("things") else ""
    return f"{selection}{things} | {question.intent.act}"
