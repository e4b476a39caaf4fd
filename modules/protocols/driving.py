"""How a module asks the robot to drive.

The request is an `action` of the requester's plan. The module `driving` ends it with one `outcome`,
whose attribute `module` names the requester. Its content is a sentence that can be spoken. If its
`is_told` is set, the person knows already, and the requester only has its plan to revise.

A request ends any earlier one of its conversation, and fails while the robot drives for another.
Make none unless `Parts.can_drive()`, or it fails and says why.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from graph_store import Change, Node, NodeType
from graph_store.records import ActionRecord, Destination, UtteranceRecord
from modules.protocols.intent import Intent
from modules.protocols.plans import new_action

DRIVING = "driving"
DRIVE = "drive"
HALT_TOPIC = "halt"
"""The channel topic that stops all motion at once. Its message is a sentence that says why."""
NOT_FROM_AFAR = "Sorry, only my operator, or someone who speaks to me, can make me move."

Point = tuple[float, float]


@dataclass(frozen=True)
class Goal:
    """A place, or points. The robot keeps to ground that it has covered, as near as that leads."""

    place: str | None = None
    """A location's id. With points, it only names where they lead."""
    tour: str | None = None
    """The tour in whose drift-corrected frame the points lie."""
    points: tuple[Point, ...] = ()
    """Passed in order. It stops at the last."""
    face: Point | None = None
    """What it turns towards on arrival."""

    @classmethod
    def of(cls, request: Node) -> "Goal":
        return cls.from_stored(ActionRecord.of(request).goal or {})

    @classmethod
    def from_stored(cls, goal: Destination) -> "Goal":
        points, face = tuple((x, y) for x, y in goal.get("points", ())), goal.get("face")
        return cls(
            goal.get("place"), goal.get("tour"), points, (face[0], face[1]) if face else None
        )


def drive_request(
    plan: Node,
    key: object,
    text: str,
    goal: Goal,
    *,
    words: str = "",
    answering: Node | None = None,
    is_agreed: bool = False,
    evidence: Iterable[str] = (),
    **attributes: Any,
) -> Change:
    """`text` is the step, such as "go to the kitchen". `words` are said before it sets off.

    With `answering`, an utterance that has no reply yet, `driving` gives that one reply: `words`
    with their `evidence`, and any question of its own. `is_agreed` spares the question before a
    long drive.
    """
    return new_action(
        plan,
        key,
        DRIVE,
        text,
        goal=Destination(place=goal.place, tour=goal.tour, points=goal.points, face=goal.face),
        words=words,
        answering=answering.id if answering else None,
        is_agreed=is_agreed,
        evidence=list(evidence),
        **attributes,
    )


def is_drive_request(node: Node) -> bool:
    return node.type == NodeType.ACTION and ActionRecord.of(node).action == DRIVE


def is_from_afar(utterance: Node | None) -> bool:
    said = UtteranceRecord.of(utterance)
    return said.is_visitor and not said.is_spoken


def is_own(plan: Node, said: Node) -> bool:
    """Whether whoever said this has a say in a plan that drives. Nobody from afar has."""
    return plan.conversation == said.conversation and not is_from_afar(said)


def calls_off(intent: Intent, utterance: Node, plan: Node) -> bool:
    """Anyone may stop the robot. A new order, or "don't go", ends only one's own plan."""
    if any(frame.type in ("stop", "emergency") for frame in intent.frames):
        return True
    is_forbidden = any(f.op == "never" and f.parts("go", "move") for f in intent.frames)
    return (intent.is_order or is_forbidden) and is_own(plan, utterance)
