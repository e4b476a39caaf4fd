"""A plan belongs to its conversation, for as long as that goes on."""

from graph_store import GraphView, Node, NodeType
from graph_store.records import UtteranceRecord
from modules.protocols.dialogue_state import PLAN_EXPIRY, DialogueState

EXPIRED = "It was left for too long."


def has_expired(graph: GraphView, plan: Node, now: float) -> bool:
    """Whether its conversation has been silent for too long."""
    last = graph.nodes(
        NodeType.UTTERANCE, conversation=plan.conversation, before=now, newest_first=True, limit=1
    )
    return now - max(node.observed_at for node in (plan, *last)) >= PLAN_EXPIRY


def is_topic(plan: Node, state: DialogueState) -> bool:
    """Whether "no" or "why" is about the plan, and not about an answer that came in between."""
    last = UtteranceRecord.of(state.last)
    is_asking = state.question and plan.id in UtteranceRecord.of(state.question).evidence
    return bool(is_asking) or plan.id in last.evidence or last.kind == "chat"
