"""Deciding what to drive. The pilot does it, so no intent waits for the wheels."""

from collections.abc import Sequence
from dataclasses import replace

from graph_store import Change, GraphView, Node, NodeType
from graph_store.records import ActionRecord, OutcomeRecord, PlanRecord
from modules.driving._drive import MOTION, NEW_ORDER, NO_WHEELS, Drive
from modules.driving._pilot import Pilot
from modules.driving._replies import Replier
from modules.driving._stopping import HEARD_SOMEONE, TOLD_TO_STOP, says_stop
from modules.protocols.dialogue import apology, interrupted, is_from_person, utterance_behind
from modules.protocols.driving import (
    DRIVING,
    NOT_FROM_AFAR,
    Goal,
    calls_off,
    is_drive_request,
    is_from_afar,
)
from modules.protocols.intent import Intent, declined, is_for
from modules.protocols.module import Module
from modules.protocols.plans import (
    actions_of,
    new_outcome,
    new_plan,
    outcome_id,
    running_plans,
)
from verbalizer.voice import name_of

_RESTARTED = "I was restarted on the way."
_CALLED_OFF = "The plan was called off."
_EMERGENCY = "There may be an emergency, so I am not going on."
_NO_ANSWER = "I got no answer, so I did not go."


class Driving(Module):
    name = DRIVING
    types = (
        NodeType.INTENT,
        NodeType.PLAN,
        NodeType.ACTION,
        NodeType.OUTCOME,
        NodeType.WHEREABOUTS,
    )
    frames = ("move", "locate")
    follow_ups = ("yes", "no", "okay", "unsure", "neither", "choose", "same", "step", "why")
    revisions = True
    from_history = False
    is_live = True

    def __init__(self, pilot: Pilot, *, long_drive: float = 20.0) -> None:
        """It asks before driving more than `long_drive` metres."""
        self._pilot = pilot
        self._long_drive = long_drive

    def mark_unfinished(self, graph: GraphView) -> Change:
        """End what an earlier run left under way."""
        change = Change()
        for plan in running_plans(graph, DRIVING):
            if self.is_stale(plan):
                drive = Drive(plan, graph, self._pilot)
                change.extend(drive.end("interrupted", _RESTARTED, is_told=True))
                for motion, outcome in actions_of(graph, plan):
                    if outcome is None:
                        change.extend(new_outcome(motion, "interrupted", _RESTARTED))
        return change

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        if node.stamp.retracted or ActionRecord.of(node).action == "say":
            return None
        change = self.mark_unfinished(graph)
        drives = [Drive(p, graph, self._pilot) for p in running_plans(graph, DRIVING)]
        drives = [drive for drive in drives if not self.is_stale(drive.plan)]
        for drive in [drive for drive in drives if drive.has_expired]:
            if drive.plan.conversation != node.conversation:  # Its own person is told so.
                change.extend(await drive.give_way(_NO_ANSWER))
                drives.remove(drive)
        if node.type == NodeType.INTENT:
            change.extend(await self._on_intent(node, graph, drives))
        elif is_drive_request(node) and not graph.node(outcome_id(node.id)):
            change.extend(await self._on_request(node, graph, drives))
        elif node.type == NodeType.WHEREABOUTS:
            change.extend(await self._on_whereabouts(node, drives))
        else:
            for drive in drives:
                change.extend(await self._on_news(node, drive))
        return change

    def on_stale(self, node: Node, graph: GraphView) -> Change:
        """What was asked before a restart is never driven."""
        change, waiting = self.mark_unfinished(graph), None
        if node.type == NodeType.INTENT and is_for(DRIVING, node):
            waiting = graph.node(node.derived_from[0])
        elif is_drive_request(node) and not node.stamp.retracted:
            change.extend(new_outcome(node, "interrupted", _RESTARTED, is_told=True))
            waiting = graph.node(ActionRecord.of(node).answering or "")
        if waiting:
            change.extend(interrupted(waiting))
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        if node.type == NodeType.INTENT and is_for(DRIVING, node):
            return apology(utterance_behind(node), error)
        if not is_drive_request(node):
            return None
        answering = ActionRecord.of(node).answering
        reason = "Something went wrong, and I cannot drive there."
        change = new_outcome(node, "failed", reason, is_told=bool(answering))
        if answering:
            change.extend(apology(replace(node, id=answering, type=NodeType.UTTERANCE), error))
        return change

    async def _on_news(self, node: Node, drive: Drive) -> Change:
        action, served = ActionRecord.of(node), ActionRecord.of(drive.request).plan
        if node.type == NodeType.ACTION and (action.plan, action.action) == (drive.plan.id, MOTION):
            if not self._pilot.begin(node):
                return new_outcome(node, "interrupted", NO_WHEELS)
        elif node.type == NodeType.OUTCOME and OutcomeRecord.of(node).plan == drive.plan.id:
            return self._ended(node, drive)
        elif node.id == served and PlanRecord.of(node).state in ("cancelled", "failed"):
            return await drive.give_way(_CALLED_OFF)
        return Change()

    async def _on_whereabouts(self, node: Node, drives: list[Drive]) -> Change:
        """The operator has placed it on the console's map."""
        if node.stamp.author == DRIVING:
            return Change()
        if any(drive.is_moving for drive in drives):
            await self._pilot.end("stopped", "I was told that I am somewhere else.")
        elif waiting := [d for d in drives if d.stage == "locating" and d.may_go_on]:
            return await waiting[0].go_on(node, node.observed_at, "Thank you.")
        return Change()

    def _ended(self, outcome: Node, drive: Drive) -> Change:
        result, reason = OutcomeRecord.of(outcome).result, outcome.content
        if result == "done" and drive.request:
            memory = self._pilot.reckoning.memory.read(drive.graph)
            place = memory.places.get(Goal.of(drive.request).place or "")
            reason = f"We are in {name_of(place)}." if place else "We are there."
        # Whoever stopped it can see that it stands, but a passer-by did not mean to.
        is_told = result == "stopped" and reason != HEARD_SOMEONE
        return drive.end(result, reason, None if is_told else outcome, is_told=is_told)

    async def _on_request(self, request: Node, graph: GraphView, drives: list[Drive]) -> Change:
        asked = ActionRecord.of(request)
        answering = graph.node(asked.answering or "")
        cause, served = answering or request, graph.node(asked.plan or "")
        plan = new_plan(
            cause,
            DRIVING,
            request.content,
            [{"text": request.content}],
            key=request.id,
            serves=request.id,
            is_agreed=asked.is_agreed,
            long_drive=self._long_drive,
        )
        drive = Drive(plan, graph, self._pilot)
        origin = drive.order
        if served is None or PlanRecord.of(served).state in ("cancelled", "failed"):
            return drive.end("stopped", _CALLED_OFF, answering, is_told=True)
        if is_from_afar(origin) or is_from_afar(answering):
            return drive.end("failed", NOT_FROM_AFAR, cause)
        ordered_at = answering.observed_at if answering else _last_go_ahead(served, origin, graph)
        change = Change()
        for earlier in drives:
            if earlier.plan.conversation == plan.conversation:
                change.extend(await earlier.give_way(NEW_ORDER))
        change.extend(await drive.go_on(cause, ordered_at, asked.words))
        return change

    async def _on_intent(self, node: Node, graph: GraphView, drives: list[Drive]) -> Change:
        change, intent, reason = Change(), Intent.of(node), NEW_ORDER
        if intent.frame.type == "emergency":
            self._pilot.halt(reason := _EMERGENCY)
        elif intent.frame.op == "stop":
            self._pilot.refuse_orders_before(node.observed_at, reason := TOLD_TO_STOP)
        elif not intent.is_order:
            reason = TOLD_TO_STOP
        if (utterance := graph.node(node.derived_from[0])) is None:
            return change
        for drive in [drive for drive in drives if calls_off(intent, utterance, drive.plan)]:
            change.extend(await drive.give_way(reason))
            drives.remove(drive)
        if is_for(DRIVING, node):
            reply = await Replier(intent, utterance, graph, self._pilot, drives).reply()
            change.extend(reply or declined(node, utterance))
        return change


def _last_go_ahead(plan: Node, origin: Node | None, graph: GraphView) -> float:
    """When a person last had the plan go on. A halt since then holds for its next drive too."""
    latest = graph.nodes(
        NodeType.UTTERANCE, conversation=plan.conversation, newest_first=True, limit=10
    )
    times = [n.observed_at for n in latest if is_from_person(n) and not says_stop(n.content)]
    return max([(origin or plan).observed_at, *times])
