"""How utterances and replies are written in the graph."""

import json
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from graph_store import Change, Edge, GraphView, Node, NodeType, Relation, node_id
from graph_store.records import Kind, UtteranceRecord
from modules.protocols.intent import STEERING_ACTS
from modules.protocols.language import Message
from verbalizer import Parameters

NOTHING_SAID = "I did not catch that. What would you like to know?"
NOT_UNDERSTOOD = "Sorry, I am not sure what you mean. Could you put it another way?"
REMEMBERED_TURNS = 50
"""The most of a conversation that a language model, a wizard or an example is given."""
LONGEST_UTTERANCE = 20_000
"""Characters kept. Of a longer one the attribute `length` is set, and it is not answered."""


def is_from_person(utterance: Node) -> bool:
    return UtteranceRecord.of(utterance).speaker != "robot"


def parameters_of(utterance: Node) -> Parameters:
    """The verbalizer's parameters under which it is to be answered."""
    return Parameters().with_values(UtteranceRecord.of(utterance).parameters)


def prompts_of(utterance: Node) -> dict[str, str]:
    """The templates that replace built-in ones in answering it."""
    return dict(UtteranceRecord.of(utterance).prompts)


def question_in(node: Node, graph: GraphView, modes: Collection[str]) -> Node | None:
    """For the modes that need no understanding, from an utterance or an intent.

    What may steer a tour is understood first, and is a question only if it does not.
    """
    if node.type == NodeType.INTENT:
        question = None if node.content in STEERING_ACTS else graph.node(node.derived_from[0])
    else:
        question = node if is_from_person(node) and not UtteranceRecord.of(node).may_steer else None
    return question if UtteranceRecord.of(question).mode in modes else None


def reply_id(utterance_id: str) -> str:
    """One id for each utterance, so that it can never get two replies."""
    return node_id(NodeType.UTTERANCE, "reply", utterance_id)


def pieces_topic(utterance_id: str) -> str:
    """The channel topic on which a reply's text comes while it is being made."""
    return f"pieces/{utterance_id}"


def reply_to(
    utterance: Node,
    text: str,
    kind: Kind = "answer",
    *,
    evidence: Iterable[str] = (),
    prompt: str | None = None,
    **attributes: Any,
) -> Change:
    change = Change()
    supporting = list(dict.fromkeys(evidence))
    said = UtteranceRecord(speaker="robot", kind=kind, evidence=supporting, **attributes)
    reply = Node(
        reply_id(utterance.id),
        NodeType.UTTERANCE,
        text,
        observed_at=max(time.time(), utterance.observed_at + 1e-4),
        tour=utterance.tour,
        conversation=utterance.conversation,
        attributes=said.attributes,
        blobs={} if prompt is None else {"prompt": change.attach(prompt.encode())},
        derived_from=(utterance.id, *supporting),
    )
    change.nodes.append(reply)
    change.edges.append(Edge(reply.id, Relation.RESPONDS_TO, utterance.id))
    change.edges.append(Edge(reply.id, Relation.FOLLOWS, utterance.id))
    change.edges += [Edge(reply.id, Relation.SUPPORTED_BY, id) for id in supporting]
    return change


def as_prompt(messages: Iterable[Message]) -> str:
    """How a reply records what a language model was given."""
    return json.dumps(
        [{"role": m.role, "content": m.content} for m in messages], ensure_ascii=False
    )


def apology(utterance: Node, error: Exception) -> Change:
    """The one final reply to an utterance on which a module has failed."""
    text = "Sorry, something went wrong, and I cannot answer that."
    return reply_to(utterance, text, "chat", error=str(error))


def interrupted(utterance: Node) -> Change:
    """The reply to what was said before a restart. Nobody is waiting for an answer any more."""
    return reply_to(utterance, "Sorry, I was interrupted.", "chat", interrupted=True)


def utterance_behind(node: Node) -> Node:
    """Enough of the utterance that an intent or draft came from to reply to it."""
    return replace(node, id=node.derived_from[0], type=NodeType.UTTERANCE)


def earlier_turns(graph: GraphView, utterance: Node, limit: int) -> list[tuple[Node, Node]]:
    """The latest questions of the conversation before this one, with replies, oldest first."""
    if utterance.conversation is None:
        return []
    recent = graph.nodes(
        NodeType.UTTERANCE,
        conversation=utterance.conversation,
        before=utterance.observed_at,
        newest_first=True,
        limit=2 * limit,
    )
    by_id = {node.id: node for node in recent}
    return [
        (question, reply)
        for question in reversed(recent)
        if is_from_person(question)
        and (reply := by_id.get(reply_id(question.id)) or graph.node(reply_id(question.id)))
    ]
