"""How a procedure is written in the graph: a plan, and a node for each of its steps."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from graph_store import Change, Edge, GraphView, Node, NodeType, Relation
from modules.howto.procedures import HowTo, Pddl, Step
from modules.protocols.plans import revised

HOWTO = "howto"


def procedure_from(values: Mapping[str, Any]) -> HowTo:
    """The reverse of `asdict`."""
    pddl = values["pddl"] and Pddl(**values["pddl"])
    steps = tuple(Step(**step) for step in values["steps"])
    return HowTo(**{**values, "steps": steps, "pddl": pddl})


def with_steps(plan: Node, procedure: HowTo, change: Change) -> tuple[Node, list[Node]]:
    """Adds the steps to `change`, and gives the plan that has them."""
    steps = [
        plan.derive(
            NodeType.STEP,
            step.text,
            key=index,
            number=index + 1,
            reason=step.reason,
            cautions=list(step.cautions),
        )
        for index, step in enumerate(procedure.steps)
    ]
    change.nodes += steps
    change.edges += [Edge(step.id, Relation.STEP_OF, plan.id) for step in steps]
    change.edges += [Edge(later.id, Relation.FOLLOWS, step.id) for step, later in pairwise(steps)]
    if pddl := procedure.pddl:
        texts = {"domain": pddl.domain, "problem": pddl.problem, "plan": "\n".join(pddl.plan)}
        plan = replace(plan, blobs={n: change.attach(text.encode()) for n, text in texts.items()})
    filled = revised(
        plan,
        steps=[{"text": as_clause(step.content)} for step in steps],
        source=procedure.source,
        is_checked=procedure.is_checked,
        based_on=list(procedure.based_on),
        needs=list(procedure.needs),
    )
    return filled, steps


def steps_of(graph: GraphView, plan: Node) -> list[Node]:
    steps = graph.sources(Relation.STEP_OF, plan.id)
    return sorted(steps, key=lambda step: step.attributes["number"])


def as_clause(step: str) -> str:
    """The first sentence, fit to follow "the next step is to"."""
    first = re.split(r"(?<=[a-z])[.!](?: |$)", step)[0].rstrip(".!")
    return re.sub(r"^[A-Z](?=[a-z])", lambda letter: letter[0].lower(), first)
