"""Deciding what to drive. The pilot does it, so no intent waits for the wheels."""

import time
from collections.abc import Sequence
from dataclasses import replace

from graph_store import Change, GraphView, Node, NodeType
from modules.driving._errors import CannotDriveError
from modules.driving._journeys import MOTION, WHERE_AM_I, Journey
from modules.driving._locating import Locator
from modules.driving._moves import read_moves
from modules.driving._pilot import Pilot
from modules.driving._stopping import TOLD_TO_STOP, says_stop
from modules.protocols.addressee import ends_plans, is_for
from modules.protocols.dialogue import apology, interrupted, is_from_person, utterance_behind
from modules.protocols.driving import DRIVING, Goal, is_drive_request
from modules.protocols.intent import SURE_ENOUGH_TO_ACT, Intent
from modules.protocols.module import Module
from modules.protocols.plans import (
    actions_of,
    new_outcome,
    new_plan,
    outcome_id,
    running_plans,
    speak,
)
from modules.protocols.robot import RobotError
from modules.services.threads import in_thread
from modules.services.wayfinding.whereabouts import Whereabouts
from verbalizer.english import listed
from verbalizer.voice import name_of

_LONGEST_WAIT = 300.0
"""Seconds. A later answer may be about something else, and nobody expects it to set off."""
_NOT_FROM_AFAR = "Sorry, only my operator, or someone who speaks to me, can make me move."
_RESTARTED = "I was restarted on the way."
_NO_WHEELS = "I could not move, because my wheels do not answer."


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
            change.extend(await self._give_way(journey, "I was given a new order."))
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
                return new_outcome(node, "interrupted", _NO_WHEELS)
        elif node.type == NodeType.OUTCOME and is_own:
            return self._ended(node, journey)
        elif node.type == NodeType.PLAN and request and request.attributes["plan"] == node.id:
            if said["state"] in ("cancelled", "failed"):
                return await self._give_way(journey, "The plan was called off.")
        elif node.type == NodeType.WHEREABOUTS and node.stamp.author != DRIVING:
            if journey.stage == "moving":
                await self._pilot.end("stopped", "I was told that I am somewhere else.")
            elif journey.stage == "locating" and self._may_go_on(journey):
                return await self._advance(journey, node, node.observed_at, "Thank you.")
        return Change()

    def _ended(self, outcome: Node, journey: Journey) -> Change:
        result, reason = outcome.attributes["result"], outcome.content
        if result == "done" and journey.request:
            memory = self._pilot.reckoning.memory.read(journey.graph)
            place = memory.places.get(Goal.of(journey.request).place or "")
            reason = f"We are in {name_of(place)}." if place else "We are there."
        # Whoever stopped it can see that it stands.
        is_told = result == "stopped"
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
        )
        journey = Journey(plan, graph, self._pilot)
        origin = graph.node(served.derived_from[0]) if served else None
        if served is None or served.attributes["state"] in ("cancelled", "failed"):
            return journey.end("stopped", "The plan was called off.", answering, is_told=True)
        if _is_from_afar(origin) or _is_from_afar(answering):
            return journey.end("failed", _NOT_FROM_AFAR, cause)
        ordered_at = answering.observed_at if answering else _last_go_ahead(served, origin, graph)
        return await self._advance(journey, cause, ordered_at, asked["words"])

    async def _advance(
        self,
        journey: Journey,
        cause: Node,
        ordered_at: float,
        words: str = "",
        told: Whereabouts | None = None,
    ) -> Change:
        if ordered_at < self._pilot.halted_at:
            is_reply = cause.type == NodeType.UTTERANCE
            return journey.end("stopped", TOLD_TO_STOP, cause if is_reply else None, is_told=True)
        try:
            if obstacle := await self._pilot.obstacle():
                return journey.end("failed", obstacle, cause)
            here = told or await self._pilot.whereabouts(journey.graph)
        except RobotError:
            return journey.end("failed", _NO_WHEELS, cause)
        return await journey.advance(cause, here, ordered_at, words, long_drive=self._long_drive)

    async def _give_way(self, journey: Journey | None, reason: str) -> Change:
        if journey is None:
            return Change()
        await self._pilot.end("stopped", reason)
        change = journey.end("stopped", reason, is_told=True)
        for motion, _ in actions_of(journey.graph, journey.plan):
            change.extend(new_outcome(motion, "stopped", reason))  # If it had not begun.
        return change

    async def _on_intent(self, node: Node, graph: GraphView, journey: Journey | None) -> Change:
        change, utterance = Change(), graph.node(node.derived_from[0])
        if ends_plans(node):
            reason = TOLD_TO_STOP if node.content == "stop" else "I was given a new order."
            change, journey = await self._give_way(journey, reason), None
        if utterance and is_for(DRIVING, node):
            intent = Intent.from_dict(node.attributes)
            change.extend(await self._reply(intent, utterance, graph, journey))
        return change

    async def _reply(
        self, intent: Intent, utterance: Node, graph: GraphView, journey: Journey | None
    ) -> Change:
        act = intent.act
        if _is_from_afar(utterance) and (act != "locate" or self._pilot.is_allowed):
            return speak(utterance, DRIVING, _NOT_FROM_AFAR)
        if act == "deny" and journey:
            change = await self._give_way(journey, "You did not want me to go.")
            change.extend(speak(utterance, DRIVING, "All right, I will stay here."))
            return change
        if act == "move":
            change = await self._give_way(journey, "I was given a new order.")
            change.extend(await self._move(intent, utterance, graph))
            return change
        if act == "locate" or (intent.is_choice and act not in ("affirm", "deny", "repeat")):
            return await self._locate(intent, utterance, graph, journey)
        if journey is None:
            return speak(utterance, DRIVING, "All right.")
        if journey.stage == "moving":
            return speak(
                utterance, DRIVING, f"I was asked to {journey.plan.content}, and I am on my way."
            )
        if not self._may_go_on(journey):
            return journey.end("stopped", "I am no longer waiting to go. Ask me again.", utterance)
        is_asked = utterance.conversation == journey.plan.conversation
        is_yes = act == "affirm" and intent.confidence >= SURE_ENOUGH_TO_ACT and is_asked
        if journey.stage == "consent" and is_yes:
            plan = replace(journey.plan, attributes={**journey.plan.attributes, "is_agreed": True})
            return await self._advance(
                replace(journey, plan=plan), utterance, utterance.observed_at
            )
        question = "Shall I go?" if journey.stage == "consent" else WHERE_AM_I
        return journey.ask(
            utterance, f"I was asked to {journey.plan.content}. {question}", journey.stage
        )

    async def _move(self, intent: Intent, utterance: Node, graph: GraphView) -> Change:
        try:
            moves = read_moves(intent.text)
            if obstacle := await self._pilot.obstacle():
                return speak(utterance, DRIVING, obstacle)
        except CannotDriveError as error:
            return speak(
                utterance, DRIVING, str(error), "clarify" if "?" in str(error) else "command"
            )
        except RobotError:
            return speak(utterance, DRIVING, _NO_WHEELS)
        aim = listed(move.text for move in moves)
        plan = new_plan(utterance, DRIVING, aim, [{"text": aim}])
        order = {"steps": [move.step for move in moves]}
        journey = Journey(plan, graph, self._pilot)
        return journey.set_off(utterance, f"I will {aim}.", order, utterance.observed_at)

    async def _locate(
        self, intent: Intent, utterance: Node, graph: GraphView, journey: Journey | None
    ) -> Change:
        pilot, change = self._pilot, Change()
        if journey and (journey.stage == "moving" or not self._may_go_on(journey)):
            change, journey = await self._give_way(journey, "I was told where I am."), None
        believed, reckoning = await pilot.whereabouts(graph), pilot.reckoning
        locator = Locator(
            graph,
            await in_thread(lambda: reckoning.memory.read(graph)),
            lambda tour: reckoning.ground(graph, tour),
            believed,
            journey.suits if journey else lambda tour: True,
            needs_pose=pilot.can_drive,
        )
        told = await in_thread(lambda: locator.read(intent))
        here = told.whereabouts
        if here:
            here = replace(here, odometry=await pilot.odometry(), time=time.time())
            change.nodes.append(here.to_node(utterance.id))
        if told.is_question and journey:
            change.extend(journey.ask(utterance, told.text, "locating"))
        elif told.is_question:
            change.extend(speak(utterance, DRIVING, told.text, "clarify", awaits="words"))
        elif journey:
            words = f"Thank you. {told.text}"
            change.extend(
                await self._advance(journey, utterance, utterance.observed_at, words, here)
            )
        else:
            change.extend(speak(utterance, DRIVING, "Thank you. " * bool(here) + told.text))
        return change

    def _may_go_on(self, journey: Journey) -> bool:
        is_recent = time.time() - journey.plan.attributes["asked_at"] < _LONGEST_WAIT
        return bool(is_recent and journey.plan.observed_at > self._pilot.halted_at)


def _is_from_afar(utterance: Node | None) -> bool:
    said = utterance.attributes if utterance else {}
    return bool(said.get("is_visitor") and not said.get("is_spoken"))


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
