"""Giving the tour: one drive for each place, and its presentation on arrival."""

from collections.abc import Iterable

from graph_store import Change, Memory, Node
from graph_store.records import PlanRecord
from modules.protocols.driving import Goal, drive_request
from modules.protocols.plans import revised, speak
from modules.routes.guiding._context import ROUTES
from modules.routes.guiding._presenting import about
from verbalizer.voice import name_of, say


def is_a_tour(plan: Node) -> bool:
    return PlanRecord.of(plan).map is not None


def go_to_stop(
    plan: Node,
    index: int,
    words: str,
    *,
    answering: Node | None = None,
    evidence: Iterable[str] = (),
) -> Change:
    """The robot sets off only when the `words` have been said to their end."""
    step = PlanRecord.of(plan).steps[index]
    change = drive_request(
        plan,
        (index, answering and answering.id, PlanRecord.of(plan).request),
        step["text"].replace("present", "go to", 1),
        Goal(step["place"]),
        words=words,
        answering=answering,
        is_agreed=True,
        evidence=evidence,
    )
    change.revisions.append(revised(plan, position=index, request=change.nodes[0].id))
    return change


def on_arrival(plan: Node, outcome: Node, memory: Memory) -> Change:
    record = PlanRecord.of(plan)
    index, steps = record.position, record.steps
    place = memory.places[steps[index]["place"]]
    clauses, evidence = about(place, memory, record.map or "", "on my tour")
    clauses.insert(0, f"this is {name_of(place)}")
    if index + 1 < len(steps):
        following = name_of(memory.places[steps[index + 1]["place"]])
        return go_to_stop(plan, index + 1, say(*clauses, f"next is {following}"), evidence=evidence)
    text = say(*clauses, "that is the end of the tour", "thank you for coming along")
    change = speak(outcome, ROUTES, text, evidence=evidence)
    change.revisions.append(revised(plan, "done"))
    return change
