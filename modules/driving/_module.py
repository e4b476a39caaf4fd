"""Deciding what to drive. The pilot does it, so no intent waits for the wheels."""

from collections.abc import Sequence
from dataclasses import replace

from graph_store import Change, GraphView, Node, NodeType
from graph_store.records import ActionRecord, OutcomeRecord, PlanRecord
from modules.driving._drive import MOTION, NEW_ORDER, NO_WHEELS, Drive
from modules.driving._pilot import Pilot
from modules.driving._replies import NOT_FROM_AFAR, Replier, is_from_afar
from modules.driving._stopping import HEARD_SOMEONE, TOLD_TO_STOP, says_stop
from modules.protocols.addressee import ends_plans, is_for
from modules.protocols.dialogue import apology, interrupted, is_from_person, utterance_behind
from modules.protocols.driving import DRIVING, Goal, is_drive_request
from modules.protocols.intent import Intent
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


class Driving(Module):
    name = DRIVING
    types = (
        NodeType.INTENT,
        NodeType.PLAN,
        NodeType.ACTION,
        NodeType.OUTCOME,
        NodeType.WHEREABOUTS,
    )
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
        plans = [p for p in running_plans(graph, DRIVING) if not self.is_stale(p)]
        drive = Drive(plans[0], graph, self._pilot) if plans else None
        if node.type == NodeType.INTENT:
            change.extend(await self._on_intent(node, graph, drive))
        elif is_drive_request(node) and not graph.node(outcome_id(node.id)):
            change.extend(await drive.give_way(NEW_ORDER) if drive else Change())
            change.extend(await self._on_request(node, graph))
        elif drive:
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
        action, request = ActionRecord.of(node), drive.request
        if node.type == NodeType.ACTION and (action.plan, action.action) == (drive.plan.id, MOTION):
            if not self._pilot.begin(node):
                return new_outcome(node, "interrupted", NO_WHEELS)
        elif node.type == NodeType.OUTCOME and OutcomeRecord.of(node).plan == drive.plan.id:
            return self._ended(node, drive)
        elif node.type == NodeType.PLAN and request and ActionRecord.of(request).plan == node.id:
            if PlanRecord.of(node).state in ("cancelled", "failed"):
                return await drive.give_way(_CALLED_OFF)
        elif node.type == NodeType.WHEREABOUTS and node.stamp.author != DRIVING:
            if drive.stage == "moving":
                await self._pilot.end("stopped", "I was told that I am somewhere else.")
            elif drive.stage == "locating" and drive.may_go_on:
                return await drive.go_on(node, node.observed_at, "Thank you.")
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

    async def _on_request(self, request: Node, graph: GraphView) -> Change:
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
        origin = graph.node(served.derived_from[0]) if served else None
        if served is None or PlanRecord.of(served).state in ("cancelled", "failed"):
            return drive.end("stopped", _CALLED_OFF, answering, is_told=True)
        if is_from_afar(origin) or is_from_afar(answering):
            return drive.end("failed", NOT_FROM_AFAR, cause)
        ordered_at = answering.observed_at if answering else _last_go_ahead(served, origin, graph)
        return await drive.go_on(cause, ordered_at, asked.words)

    async def _on_intent(self, node: Node, graph: GraphView, drive: Drive | None) -> Change:
        change, utterance = Change(), graph.node(node.derived_from[0])
        if node.content == "stop":
            self._pilot.refuse_orders_before(node.observed_at)
        if drive and ends_plans(node):
            reason = TOLD_TO_STOP if node.content == "stop" else NEW_ORDER
            change, drive = await drive.give_way(reason), None
        if utterance and is_for(DRIVING, node):
            replier = Replier(Intent.from_dict(node.attributes), utterance, graph, self._pilot)
            change.extend(await replier.reply(drive))
        return change


def _last_go_ahead(plan: Node, origin: Node | None, graph: GraphView) -> float:
    """When a person last had the plan go on. A halt since then holds for its next drive too."""
    latest = graph.nodes(
        NodeType.UTTERANCE, conversation=plan.conversation, newest_first=True, limit=10
    )
    times = [n.observed_at for n in latest if is_from_person(n) and not says_stop(n.content)]
    return max([(origin or plan).observed_at, *times])
