"""Replying to what is addressed to the driving module."""

import time
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from graph_store import Change, GraphView, Node
from graph_store.records import ActionRecord, Kind, UtteranceRecord, Walk
from modules.driving._drive import BUSY, NO_WHEELS, WHERE_AM_I, Drive
from modules.driving._errors import UnclearError
from modules.driving._locating import Estimate, Locator, as_answer
from modules.driving._motions import moves_of, why_too_large
from modules.driving._pilot import Pilot
from modules.protocols.dialogue_state import DialogueState, read_state
from modules.protocols.driving import DRIVING, NOT_FROM_AFAR, is_from_afar, is_own
from modules.protocols.intent import Intent
from modules.protocols.meaning import Term, to_json
from modules.protocols.plans import new_plan, revised, speak
from modules.protocols.robot import RobotError
from modules.services.threads import in_thread
from modules.services.wayfinding.whereabouts import Whereabouts
from verbalizer.english import listed
from verbalizer.voice import name_of, names_of, say

_ONLY_MY_OPERATOR = (
    "Sorry, only my operator can tell me where I am. To have directions start where you are,"
    " say “I am in” and the place."
)
_IF_I_AM_THERE = "If I am there too, say “you are in”, the place, and what I am facing."
_REFUSALS = ("no", "neither", "cancel", "wait")


@dataclass(frozen=True)
class Replier:
    intent: Intent
    utterance: Node
    graph: GraphView
    pilot: Pilot
    drives: list[Drive]
    """Those under way or waiting, in any conversation."""

    async def reply(self) -> Change | None:
        """None if it turns out to have nothing to do with driving."""
        frame, is_visitor = self.intent.frame, UtteranceRecord.of(self.utterance).is_visitor
        asks = self._question.asks
        if len(self.intent.frames) > 1:
            return None
        if frame.op == "move":
            return await self._move()
        if frame.op == "speaker_at" and (is_visitor or self.pilot.can_drive):
            return self._place_speaker(frame, is_visitor=is_visitor)
        if frame.op in ("choose", "same") and asks in ("place", "facing"):
            frame = as_answer(frame, is_about_facing=asks == "facing")
        if frame.type == "locate":
            return self._say(_ONLY_MY_OPERATOR) if is_visitor else await self._locate(frame)
        if self._own and frame.op not in ("choose", "same"):
            return await self._about(self._own)
        return self._say("All right.") if asks and frame.op in (*_REFUSALS, "unsure") else None

    @cached_property
    def _state(self) -> DialogueState:
        return read_state(self.graph, self.utterance)

    @property
    def _question(self) -> UtteranceRecord:
        """Its own that is open. Without one, the record is empty."""
        asked = UtteranceRecord.of(self._state.question)
        return asked if asked.module == DRIVING else UtteranceRecord()

    @property
    def _own(self) -> Drive | None:
        return next((drive for drive in self.drives if is_own(drive.plan, self.utterance)), None)

    def _say(self, text: str, kind: Kind = "command", **attributes: Any) -> Change:
        return speak(self.utterance, DRIVING, text, kind, **attributes)

    async def _about(self, drive: Drive) -> Change | None:
        op, utterance, aim = self.intent.frame.op, self.utterance, drive.plan.content
        is_topic = self._question.awaits or UtteranceRecord.of(self._state.last).module == DRIVING
        if self.intent.frame.type != "step" and not is_topic:
            return None
        if op in _REFUSALS:
            change = await drive.give_way("You did not want me to go.")
            change.extend(self._say("All right, I will stay here."))
            return change
        if drive.is_moving:
            return self._say(f"I was asked to {aim}, and I am on my way.", evidence=[drive.plan.id])
        if not drive.may_go_on:
            return drive.end("stopped", "I am no longer waiting to go. Ask me again.", utterance)
        if drive.stage == "consent" and op in ("yes", "okay") and self._question.awaits:
            agreed = replace(drive, plan=revised(drive.plan, is_agreed=True))
            return await agreed.go_on(utterance, utterance.observed_at)
        question = "Shall I go?" if drive.stage == "consent" else WHERE_AM_I
        return drive.ask(utterance, f"I was asked to {aim}. {question}", drive.stage)

    async def _move(self) -> Change:
        utterance = self.utterance
        try:
            moves = moves_of(self.intent.frame)
        except UnclearError as error:
            return self._say(str(error), "clarify")
        value = {"moves": [{move.axis: move.amount} for move in moves]}
        refusal = NOT_FROM_AFAR if is_from_afar(utterance) else why_too_large(moves)
        try:
            refusal = refusal or await self.pilot.obstacle()
        except RobotError:
            refusal = NO_WHEELS
        aim = listed(move.text for move in moves)
        plan = new_plan(utterance, DRIVING, aim, [{"text": aim}])
        drive = Drive(plan, self.graph, self.pilot)
        if refusal or (change := await drive.take_over()) is None:
            return self._say(refusal or BUSY, value=value)
        order = ActionRecord(steps=[move.step for move in moves], ordered_at=utterance.observed_at)
        change.extend(self._say(f"I will {aim}.", value=value))
        change.extend(drive.set_off(order))
        return change

    def _place_speaker(self, frame: Term, *, is_visitor: bool) -> Change:
        """It holds for this conversation alone."""
        locator = self._locator(None)
        places = [locator.memory.places[id] for id in locator.places(frame)]
        if len(places) > 1:
            offer = {"pending": [to_json(frame)], "choices": [place.id for place in places]}
            return self._say(f"Are you in {names_of(places, 'or')}?", "clarify", **offer)
        if not places or len(frame.terms) > 1:
            return self._say(f"I cannot tell which place that is. {locator.known_places}", "chat")
        text = f"I see, you are in {name_of(places[0])}"
        walked = Walk(place=places[0].id, time=self.utterance.observed_at)
        text = say(text, "" if is_visitor else _IF_I_AM_THERE)
        return self._say(text, "chat", evidence=[places[0].id], walked=walked)

    async def _locate(self, frame: Term) -> Change:
        change, utterance, drive = Change(), self.utterance, self._own
        for each in self.drives:
            if each.is_moving or (each is drive and not each.may_go_on):
                change.extend(await each.give_way("I was told where I am."))
                drive = None if each is drive else drive
        believed = await self.pilot.whereabouts(self.graph)
        estimate: Estimate = await in_thread(lambda: self._locator(believed, drive).read(frame))
        if here := estimate.whereabouts:
            here = replace(here, odometry=await self.pilot.odometry(), time=time.time())
            change.nodes.append(here.to_node(utterance.id))
        words = f"Thank you. {estimate.text}" if here else estimate.text
        if estimate.asks:
            asked: dict[str, Any] = {"awaits": "words", "asks": estimate.asks}
            if estimate.choices:
                asked |= {"pending": [to_json(frame)], "choices": estimate.choices}
            change.extend(self._say(estimate.text, "clarify", **asked))
            if drive:
                change.revisions.append(drive.waiting("locating"))
        elif drive and not any(each.is_moving for each in self.drives):
            change.extend(await drive.go_on(utterance, utterance.observed_at, words, here))
        else:
            change.extend(self._say(words))
        return change

    def _locator(self, believed: Whereabouts | None, drive: Drive | None = None) -> Locator:
        graph, reckoning = self.graph, self.pilot.reckoning
        return Locator(
            graph,
            reckoning.memory.read(graph),
            lambda tour: reckoning.ground(graph, tour),
            believed,
            drive.suits if drive else lambda tour: True,
            needs_pose=self.pilot.can_drive,
        )
