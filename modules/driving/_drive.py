"""One drive from its order to its end, as a plan that may wait for a person's word."""

import math
import time
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from graph_store import Change, GraphView, Node, NodeType, Tour, Visits, node_id
from graph_store.records import (
    ActionRecord,
    Kind,
    PlanRecord,
    PlanState,
    Result,
    Route,
    UtteranceRecord,
)
from modules.driving._errors import CannotDriveError
from modules.driving._pilot import Pilot
from modules.driving._stopping import HEARD_SOMEONE
from modules.protocols.dialogue_state import QUESTION_EXPIRY
from modules.protocols.driving import DRIVING, Goal, Point
from modules.protocols.plans import (
    actions_of,
    new_action,
    new_outcome,
    revised,
    running_plans,
    speak,
)
from modules.protocols.robot import RobotError
from modules.services.threads import in_thread
from modules.services.wayfinding.ground import WIDTH
from modules.services.wayfinding.whereabouts import Whereabouts
from verbalizer.english import counted
from verbalizer.voice import name_of, names_of

MOTION = "motion"
WHERE_AM_I = "Which place am I in, and what am I facing?"
NEW_ORDER = "I was given a new order."
NO_WHEELS = "I could not move, because my wheels do not answer."
BUSY = "I am on my way for someone else. Please ask me again when I stand."
_LOST_WITH_A_VISITOR = "I cannot drive there until my operator has told me where I am."
_FURTHEST_OFF_THE_GROUND = 2.1
_STATES: dict[Result, PlanState] = {
    "done": "done",
    "failed": "failed",
    "stopped": "cancelled",
    "interrupted": "failed",
}


@dataclass(frozen=True)
class Drive:
    """The plan's `stage` is locating, consent or moving. `serves` names the request, if any.

    Each conversation has at most one, and of them all at most one is moving.
    """

    plan: Node
    graph: GraphView
    pilot: Pilot

    @property
    def record(self) -> PlanRecord:
        return PlanRecord.of(self.plan)

    @property
    def stage(self) -> str:
        return self.record.stage or ""

    @property
    def request(self) -> Node | None:
        return self.graph.node(self.record.serves or "")

    @property
    def is_moving(self) -> bool:
        return self.stage == "moving"

    @property
    def has_expired(self) -> bool:
        return not self.is_moving and time.time() - (self.record.asked_at or 0) > QUESTION_EXPIRY

    @property
    def may_go_on(self) -> bool:
        """Whether an answer to its question still counts."""
        return not self.has_expired and self.plan.observed_at > self.pilot.halted_at

    @property
    def order(self) -> Node | None:
        """The utterance that it goes back to."""
        request = self.request
        plan = self.graph.node(ActionRecord.of(request).plan or "") if request else self.plan
        return self.graph.node(plan.derived_from[0]) if plan else None

    @property
    def is_for_a_visitor(self) -> bool:
        return UtteranceRecord.of(self.order).is_visitor

    def suits(self, tour: Tour) -> bool:
        """Whether the goal is on this tour's map."""
        goal = Goal.of(request) if (request := self.request) else Goal()
        if goal.points and goal.tour:
            return tour.id == goal.tour
        wanted = self.pilot.reckoning.memory.read(self.graph).places.get(goal.place or "")
        return bool(goal.points) or wanted in Visits.of(tour).places()

    async def take_over(self) -> Change | None:
        """End another conversation's drive that has the wheels. None if that need not give way.

        A visitor's gives way to the operator, as does one ordered outside any conversation.
        """
        change = Change()
        for plan in running_plans(self.graph, DRIVING):
            other = replace(self, plan=plan)
            if other.is_moving and plan.conversation != self.plan.conversation:
                order = other.order
                is_lone = order and order.id == node_id(NodeType.UTTERANCE, order.conversation)
                if self.is_for_a_visitor or not (other.is_for_a_visitor or is_lone):
                    return None
                change.extend(await other.give_way(NEW_ORDER))
        return change

    async def give_way(self, reason: str) -> Change:
        if self.is_moving:
            await self.pilot.end("stopped", reason)
        change = self.end("stopped", reason, is_told=True)
        for motion, _ in actions_of(self.graph, self.plan):
            change.extend(new_outcome(motion, "stopped", reason))  # If it had not begun.
        return change

    async def go_on(
        self, cause: Node, ordered_at: float, words: str = "", here: Whereabouts | None = None
    ) -> Change:
        """Set off, or ask what it must know first. `cause` gets the reply or remark."""
        if ordered_at < self.pilot.halted_at:
            reason = self.pilot.halted_for
            is_said = cause.type == NodeType.UTTERANCE or reason == HEARD_SOMEONE
            return self.end("stopped", reason, cause if is_said else None, is_told=True)
        if (change := await self.take_over()) is None:
            return self.end("failed", BUSY, cause)
        try:
            if obstacle := await self.pilot.obstacle():
                change.extend(self.end("failed", obstacle, cause))
            else:
                here = here or await self.pilot.whereabouts(self.graph)
                change.extend(await self._from(here, cause, ordered_at, words))
        except RobotError:
            change.extend(self.end("failed", NO_WHEELS, cause))
        return change

    async def _from(
        self, here: Whereabouts | None, cause: Node, ordered_at: float, words: str
    ) -> Change:
        if (request := self.request) is None:
            return self.end("failed", "I no longer know where I was to go.", cause)
        goal, asked = Goal.of(request), ActionRecord.of(request)
        try:
            way = await in_thread(lambda: self._way(goal, here))
        except CannotDriveError as error:
            return self.end("failed", str(error), cause)
        if way is None or here is None:
            if self.is_for_a_visitor:
                return self.end("failed", _LOST_WITH_A_VISITOR, cause)
            question = f"{words}{' But' if words else ''} I do not know where I am. {WHERE_AM_I}"
            if here and here.is_known and here.pose:
                question = f"{words} That is on another tour's map. {WHERE_AM_I}"
            return self.ask(cause, question, "locating")
        metres = sum(math.dist(*leg) for leg in pairwise(way))
        route = Route(tour=here.tour, points=way)
        if metres > (self.record.long_drive or 0) and not self.record.is_agreed:
            question = f"{words} That is {counted(round(metres), 'meter')}. Shall I go?"
            return self.ask(cause, question, "consent", route=route)
        if not words and cause.type == NodeType.UTTERANCE:
            words = "I am on my way." if metres > WIDTH else "We are there already."
        order = ActionRecord(map=here.tour, points=way, face=goal.face, ordered_at=ordered_at)
        change = self._said(cause, words, evidence=asked.evidence, **asked.reply)
        change.extend(self.set_off(order, route=route))
        return change

    def set_off(self, order: ActionRecord, **attributes: Any) -> Change:
        change = new_action(self.plan, MOTION, MOTION, self.plan.content, **order.attributes)
        change.revisions.append(revised(self.plan, stage="moving", **attributes))
        return change

    def ask(self, cause: Node, question: str, stage: str, **attributes: Any) -> Change:
        if stage == "consent":
            change = self._said(cause, question, "clarify", awaits="consent")
        else:
            change = self._said(cause, question, "clarify", awaits="words", asks="place")
        change.revisions.append(self.waiting(stage, **attributes))
        return change

    def waiting(self, stage: str, **attributes: Any) -> Node:
        return revised(self.plan, stage=stage, asked_at=time.time(), **attributes)

    def end(
        self, result: Result, reason: str, cause: Node | None = None, *, is_told: bool = False
    ) -> Change:
        """An utterance as `cause` gets the reason as its reply. Else the requester may say it."""
        request = self.request
        speaks = cause is not None and (cause.type == NodeType.UTTERANCE or not request)
        change = (
            self._said(cause, reason, **ActionRecord.of(request).reply)
            if cause and speaks
            else Change()
        )
        if request:
            change.extend(new_outcome(request, result, reason, is_told=is_told or speaks))
        change.revisions.append(revised(self.plan, _STATES[result], reason=reason))
        return change

    def _said(self, cause: Node, text: str, kind: Kind = "command", **attributes: Any) -> Change:
        if cause.type != NodeType.UTTERANCE:
            cause = replace(cause, conversation=self.plan.conversation)
        if not (text := text.strip()):
            return Change()
        return speak(cause, DRIVING, text, kind, **attributes)

    def _way(self, goal: Goal, here: Whereabouts | None) -> list[Point] | None:
        """None if it must first be told where it is."""
        reckoning = self.pilot.reckoning
        memory = reckoning.memory.read(self.graph)
        place = memory.places.get(goal.place or "")
        if not (tours := [tour for tour in memory.tours if self.suits(tour)]):
            known = names_of(Visits.of(memory.tours[-1]).places()) if memory.tours else "no places"
            raise CannotDriveError(f"I have never been there. I know {known}.")
        tour = max(reversed(tours), key=lambda tour: bool(here and tour.id == here.tour))
        ground = reckoning.ground(self.graph, tour.id)
        if ground is None or not (goal.points or (place and place.id in ground.places)):
            raise CannotDriveError("I cannot drive there, because the tour has no positions there.")
        if not (here and here.is_known and here.pose and here.tour == tour.id):
            return None
        start = here.pose[:2]
        if math.dist(start, ground.nearest(start)) > _FURTHEST_OFF_THE_GROUND:
            raise CannotDriveError(
                "I am too far from where the tour went. Please push me back there,"
                " or tell me where I am."
            )
        way = ground.way(start, goal.points, place.id if place else None)
        if way is None:
            there = name_of(place) if place else "there"
            raise CannotDriveError(f"The ground that I have covered does not lead to {there}.")
        return way
