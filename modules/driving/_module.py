"""Deciding what to drive. The pilot does it, so no intent waits for the wheels."""

import time
from collections.abc import Sequence
from dataclasses import replace

from graph_store import Change, GraphView, Node, NodeType
from modules.driving._journeys import MOTION, NEW_ORDER, NO_WHEELS, Journey
from modules.driving._pilot import Pilot
from modules.driving._replies import NOT_FROM_AFAR, Turn, is_from_afar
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

    def __init__(self, pilot: Pilot, *, long_drive: float = 20.0) -> None:
        """It asks before driving more than `long_drive` metres."""
        self._pilot = pilot
        self._long_drive = long_drive
        self._started = time.time()

    def mark_unfinished(self, graph: GraphView) -> Change:
        """End what an earlier run left under way."""
        change = Change()
        for plan in running_plans(graph, DRIVING):
            if plan.stamp.inserted_at < self._started:
                journey = Journey(plan, graph, self._pilot)
                change.extend(journey.end("interrupted", _RESTARTED, is_told=True))
                for motion, outcome in actions_of(graph, plan):
                    if outcome is None:
                        change.extend(new_outcome(motion, "interrupted", _RESTARTED))
        return change

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (node,) = nodes
        if node.stamp.retracted or node.attributes.get("action") == "say":
            return None
        change = self.mark_unfinished(graph)
        plans = [p for p in running_plans(graph, DRIVING) if p.stamp.inserted_at >= self._started]
        journey = Journey(plans[0], graph, self._pilot) if plans else None
        if node.stamp.inserted_at < self._started:
            change.extend(_too_late(node, graph))
        elif node.type == NodeType.INTENT:
            change.extend(await self._on_intent(node, graph, journey))
        elif is_drive_request(node) and not graph.node(outcome_id(node.id)):
            change.extend(await journey.give_way(NEW_ORDER) if journey else Change())
            change.extend(await self._on_request(node, graph))
        elif journey:
            change.extend(await self._on_news(node, journey))
        return change

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        if node.type == NodeType.INTENT and is_for(DRIVING, node):
            return apology(utterance_behind(node), error)
        if not is_drive_request(node):
            return None
        answering = node.attributes.get("answering")
        reason = "Something went wrong, and I cannot drive there."
        change = new_outcome(node, "failed", reason, is_told=bool(answering))
        if answering:
            change.extend(apology(replace(node, id=answering, type=NodeType.UTTERANCE), error))
        return change

    async def _on_news(self, node: Node, journey: Journey) -> Change:
        said, request = node.attributes, journey.request
        is_own = said.get("plan") == journey.plan.id
        if node.type == NodeType.ACTION and is_own and said["action"] == MOTION:
            if not self._pilot.begin(node):
                return new_outcome(node, "interrupted", NO_WHEELS)
        elif node.type == NodeType.OUTCOME and is_own:
            return self._ended(node, journey)
        elif node.type == NodeType.PLAN and request and request.attributes["plan"] == node.id:
            if said["state"] in ("cancelled", "failed"):
                return await journey.give_way(_CALLED_OFF)
        elif node.type == NodeType.WHEREABOUTS and node.stamp.author != DRIVING:
            if journey.stage == "moving":
                await self._pilot.end("stopped", "I was told that I am somewhere else.")
            elif journey.stage == "locating" and journey.may_go_on:
                return await journey.go_on(node, node.observed_at, "Thank you.")
        return Change()

    def _ended(self, outcome: Node, journey: Journey) -> Change:
        result, reason = outcome.attributes["result"], outcome.content
        if result == "done" and journey.request:
            memory = self._pilot.reckoning.memory.read(journey.graph)
            place = memory.places.get(Goal.of(journey.request).place or "")
            reason = f"We are in {name_of(place)}." if place else "We are there."
        # Whoever stopped it can see that it stands, but a passer-by did not mean to.
        is_told = result == "stopped" and reason != HEARD_SOMEONE
        return journey.end(result, reason, None if is_told else outcome, is_told=is_told)

    async def _on_request(self, request: Node, graph: GraphView) -> Change:
        asked = request.attributes
        answering = graph.node(asked["answering"] or "")
        cause, served = answering or request, graph.node(asked["plan"])
        plan = new_plan(
            cause,
            DRIVING,
            request.content,
            [{"text": request.content}],
            key=request.id,
            serves=request.id,
            is_agreed=asked["is_agreed"],
            long_drive=self._long_drive,
        )
        journey = Journey(plan, graph, self._pilot)
        origin = graph.node(served.derived_from[0]) if served else None
        if served is None or served.attributes["state"] in ("cancelled", "failed"):
            return journey.end("stopped", _CALLED_OFF, answering, is_told=True)
        if is_from_afar(origin) or is_from_afar(answering):
            return journey.end("failed", NOT_FROM_AFAR, cause)
        ordered_at = answering.observed_at if answering else _last_go_ahead(served, origin, graph)
        return await journey.go_on(cause, ordered_at, asked["words"])

    async def _on_intent(self, node: Node, graph: GraphView, journey: Journey | None) -> Change:
        change, utterance = Change(), graph.node(node.derived_from[0])
        if node.content == "stop":
            self._pilot.refuse_orders_before(node.observed_at)
        if journey and ends_plans(node):
            reason = TOLD_TO_STOP if node.content == "stop" else NEW_ORDER
            change, journey = await journey.give_way(reason), None
        if utterance and is_for(DRIVING, node):
            turn = Turn(Intent.from_dict(node.attributes), utterance, graph, self._pilot)
            change.extend(await turn.reply(journey))
        return change


def _last_go_ahead(plan: Node, origin: Node | None, graph: GraphView) -> float:
    """When a person last had the plan go on. A halt since then holds for its next drive too."""
    latest = graph.nodes(
        NodeType.UTTERANCE, conversation=plan.conversation, newest_first=True, limit=10
    )
    times = [n.observed_at for n in latest if is_from_person(n) and not says_stop(n.content)]
    return max([(origin or plan).observed_at, *times])


def _too_late(node: Node, graph: GraphView) -> Change:
    """What was asked before a restart is never driven."""
    change, waiting = Change(), None
    if node.type == NodeType.INTENT and is_for(DRIVING, node):
        waiting = graph.node(node.derived_from[0])
    elif is_drive_request(node):
        change = new_outcome(node, "interrupted", _RESTARTED, is_told=True)
        waiting = graph.node(node.attributes["answering"] or "")
    if waiting:
        change.extend(interrupted(waiting))
    return change
