"""One drive from its order to its end, as a plan that may wait for a person's word."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from graph_store import Change, GraphView, Node, NodeType, Tour, Visits
from graph_store.records import ActionRecord, Awaited, Kind, PlanRecord, PlanState, Result, Route
from modules.driving._errors import CannotDriveError
from modules.driving._pilot import Pilot
from modules.driving._stopping import HEARD_SOMEONE
from modules.protocols.driving import DRIVING, Goal, Point
from modules.protocols.plans import actions_of, new_action, new_outcome, revised, speak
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
_LONGEST_WAIT = 300.0
"""Seconds. A later answer may be about something else, and nobody expects it to set off."""
_FURTHEST_OFF_THE_GROUND = 2.1
_STATES: dict[Result, PlanState] = {
    "done": "done",
    "failed": "failed",
    "stopped": "cancelled",
    "interrupted": "failed",
}


@dataclass(frozen=True)
class Drive:
    """The plan's `stage` is locating, consent or moving. `serves` names the request, if any."""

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
    def may_go_on(self) -> bool:
        """Whether an answer to its question still counts."""
        is_recent = time.time() - (self.record.asked_at or 0) < _LONGEST_WAIT
        return is_recent and self.plan.observed_at > self.pilot.halted_at

    def suits(self, tour: Tour) -> bool:
        """Whether the goal is on this tour's map."""
        goal = Goal.of(request) if (request := self.request) else Goal()
        if goal.points and goal.tour:
            return tour.id == goal.tour
        wanted = self.pilot.reckoning.memory.read(self.graph).places.get(goal.place or "")
        return bool(goal.points) or wanted in Visits.of(tour).places()

    async def give_way(self, reason: str) -> Change:
        await self.pilot.end("stopped", reason)
        change = self.end("stopped", reason, is_told=True)
        for motion, _ in actions_of(self.graph, self.plan):
            change.extend(new_outcome(motion, "stopped", reason))  # If it had not begun.
        return change

    async def go_on(
        self, cause: Node, ordered_at: float, words: str = "", told: Whereabouts | None = None
    ) -> Change:
        """Set off, or ask what it must know first. `cause` gets the reply or remark."""
        if ordered_at < self.pilot.halted_at:
            reason = self.pilot.halted_for
            is_said = cause.type == NodeType.UTTERANCE or reason == HEARD_SOMEONE
            return self.end("stopped", reason, cause if is_said else None, is_told=True)
        try:
            if obstacle := await self.pilot.obstacle():
                return self.end("failed", obstacle, cause)
            here = told or await self.pilot.whereabouts(self.graph)
        except RobotError:
            return self.end("failed", NO_WHEELS, cause)
        return await self._from(here, cause, ordered_at, words)

    async def _from(
        self, here: Whereabouts | None, cause: Node, ordered_at: float, words: str
    ) -> Change:
        if (request := self.request) is None:
            return self.end("failed", "I no longer know where I was to go.", cause)
        goal, evidence = Goal.of(request), ActionRecord.of(request).evidence
        try:
            way = await in_thread(lambda: self._way(goal, here))
        except CannotDriveError as error:
            return self.end("failed", str(error), cause)
        if way is None or here is None:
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
        return self.set_off(cause, words, order, evidence, route=route)

    def set_off(
        self,
        cause: Node,
        words: str,
        order: ActionRecord,
        evidence: Sequence[str] = (),
        **attributes: Any,
    ) -> Change:
        change = self._said(cause, words, evidence=evidence)
        change.extend(new_action(self.plan, MOTION, MOTION, self.plan.content, **order.attributes))
        change.revisions.append(revised(self.plan, stage="moving", **attributes))
        return change

    def ask(self, cause: Node, question: str, stage: str, **attributes: Any) -> Change:
        change = self._said(
            cause, question, "clarify", "consent" if stage == "consent" else "words"
        )
        change.revisions.append(revised(self.plan, stage=stage, asked_at=time.time(), **attributes))
        return change

    def end(
        self, result: Result, reason: str, cause: Node | None = None, *, is_told: bool = False
    ) -> Change:
        """An utterance as `cause` gets the reason as its reply. Else the requester may say it."""
        request = self.request
        speaks = cause is not None and (cause.type == NodeType.UTTERANCE or not request)
        change = self._said(cause, reason) if cause and speaks else Change()
        if request:
            change.extend(new_outcome(request, result, reason, is_told=is_told or speaks))
        change.revisions.append(revised(self.plan, _STATES[result], reason=reason))
        return change

    def _said(
        self,
        cause: Node,
        text: str,
        kind: Kind = "command",
        awaits: Awaited | None = None,
        evidence: Sequence[str] = (),
    ) -> Change:
        if cause.type != NodeType.UTTERANCE:
            cause = replace(cause, conversation=self.plan.conversation)
        if not (text := text.strip()):
            return Change()
        return speak(cause, DRIVING, text, kind, awaits=awaits, evidence=evidence)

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
