"""How a procedure is written in the graph: a plan, and a node for each of its steps."""

import re
from dataclasses import replace
from itertools import pairwise

from graph_store import Change, Edge, GraphView, Node, Relation
from graph_store.records import StepRecord, StoredProcedure
from modules.howto.procedures import HowTo
from modules.protocols.plans import revised

HOWTO = "howto"


def stored_procedure(procedure: HowTo) -> StoredProcedure:
    pddl = procedure.pddl
    return StoredProcedure(
        task=procedure.task,
        source=procedure.source,
        steps=[
            {"text": s.text, "reason": s.reason, "cautions": s.cautions} for s in procedure.steps
        ],
        needs=procedure.needs,
        cautions=procedure.cautions,
        based_on=procedure.based_on,
        is_checked=procedure.is_checked,
        pddl={"domain": pddl.domain, "problem": pddl.problem, "plan": pddl.plan} if pddl else None,
        is_valid=procedure.is_valid,
        domain=procedure.domain,
        model_calls=procedure.model_calls,
        caveat=procedure.caveat,
    )


def with_steps(plan: Node, procedure: StoredProcedure, change: Change) -> tuple[Node, list[Node]]:
    """Adds the steps to `change`, and gives the plan that has them."""
    steps = [
        StepRecord(
            number=index + 1, reason=step["reason"], cautions=step.get("cautions", ())
        ).derive(plan, step["text"], key=index)
        for index, step in enumerate(procedure["steps"])
    ]
    change.nodes += steps
    change.edges += [Edge(step.id, Relation.STEP_OF, plan.id) for step in steps]
    change.edges += [Edge(later.id, Relation.FOLLOWS, step.id) for step, later in pairwise(steps)]
    if pddl := procedure["pddl"]:
        texts = {
            "domain": pddl["domain"],
            "problem": pddl["problem"],
            "plan": "\n".join(pddl["plan"]),
        }
        plan = replace(plan, blobs={n: change.attach(text.encode()) for n, text in texts.items()})
    filled = revised(
        plan,
        steps=[{"text": as_clause(step.content)} for step in steps],
        source=procedure["source"],
        is_checked=procedure["is_checked"],
        based_on=procedure["based_on"],
        needs=procedure["needs"],
    )
    return filled, steps


def steps_of(graph: GraphView, plan: Node) -> list[Node]:
    steps = graph.sources(Relation.STEP_OF, plan.id)
    return sorted(steps, key=lambda step: StepRecord.of(step).number)


def as_clause(step: str) -> str:
    """The first sentence, fit to follow "the next step is to"."""
    first = re.split(r"(?<=[a-z])[.!](?: |$)", step)[0].rstrip(".!")
    return re.sub(r"^[A-Z](?=[a-z])", lambda letter: letter[0].lower(), first)
