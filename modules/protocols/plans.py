"""How plans are written in the graph.

The module that made a plan carries it out, for the conversation that asked. Each step that it
begins is an `action` node, and each action ends in one `outcome` node.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from graph_store import Change, Edge, GraphView, Node, NodeType, Relation, node_id
from graph_store.records import (
    ActionRecord,
    Awaited,
    Kind,
    OutcomeRecord,
    PlanRecord,
    PlanState,
    PlanStep,
    Result,
    UtteranceRecord,
)
from modules.protocols.dialogue import reply_to


def new_plan(
    utterance: Node,
    module: str,
    aim: str,
    steps: Sequence[PlanStep] = (),
    *,
    key: object = None,
    **attributes: Any,
) -> Node:
    """`aim` and each step's `text` follow the words "I was asked to" and "the next step is to".

    The attribute `position` is the index of the step under way. A `route` of `tour` and `points`
    is drawn on the console's map.
    """
    record = PlanRecord(module=module, state="running", steps=list(steps), position=0)
    plan = PlanRecord.revise(record.derive(utterance, aim, key=(module, key)), **attributes)
    return replace(plan, observed_at=time.time())


def revised(plan: Node, state: PlanState = "running", **attributes: Any) -> Node:
    return PlanRecord.revise(plan, state=state, **attributes)


def running_plans(graph: GraphView, module: str | None = None) -> list[Node]:
    """Newest first."""
    plans = graph.nodes(NodeType.PLAN, state="running", newest_first=True)
    return [plan for plan in plans if module in (None, PlanRecord.of(plan).module)]


def new_action(plan: Node, key: object, action: str, text: str, **attributes: Any) -> Change:
    """A change whose one node is the start of a step. `by` says who does it: robot or person."""
    record = ActionRecord(
        action=action, plan=plan.id, module=PlanRecord.of(plan).module, by="robot"
    )
    node = ActionRecord.revise(record.derive(plan, text, key=key), **attributes)
    node = replace(node, observed_at=time.time())
    return Change([node], [Edge(node.id, Relation.PART_OF, plan.id)])


def outcome_id(action_id: str) -> str:
    return node_id(NodeType.OUTCOME, action_id, None)


def new_outcome(action: Node, result: Result, reason: str = "", **attributes: Any) -> Change:
    """`reason` is a sentence that can be spoken."""
    step = ActionRecord.of(action)
    assert step.plan and step.module, "speech has no outcome"
    record = OutcomeRecord(result=result, plan=step.plan, module=step.module, **attributes)
    node = replace(record.derive(action, reason), observed_at=time.time())
    return Change([node], [Edge(node.id, Relation.OUTCOME_OF, action.id)])


def actions_of(graph: GraphView, plan: Node) -> list[tuple[Node, Node | None]]:
    """In order, each with its outcome once it has one."""
    actions = graph.sources(Relation.PART_OF, plan.id)
    return [(action, graph.node(outcome_id(action.id))) for action in actions]


def speak(
    cause: Node,
    module: str,
    text: str,
    kind: Kind = "command",
    *,
    awaits: Awaited | None = None,
    evidence: Iterable[str] = (),
    **attributes: Any,
) -> Change:
    """The reply, if `cause` is a person's utterance; else one remark of the robot's own about it.

    What the person says next comes to `module` if it fits `awaits` (see `addressee`).
    """
    attributes |= {"module": module, "awaits": awaits}
    if cause.type == NodeType.UTTERANCE:
        return reply_to(cause, text, kind, evidence=evidence, **attributes)
    supporting = list(dict.fromkeys(evidence))
    remark = Node(
        node_id(NodeType.UTTERANCE, "remark", module, cause.id, cause.stored and cause.stored.seq),
        NodeType.UTTERANCE,
        text,
        observed_at=time.time(),
        tour=cause.tour,
        conversation=cause.conversation,
        attributes=UtteranceRecord(
            speaker="robot", kind=kind, evidence=supporting, is_remark=True, **attributes
        ).attributes,
        derived_from=(cause.id, *supporting),
    )
    return Change([remark], [Edge(remark.id, Relation.SUPPORTED_BY, id) for id in supporting])
