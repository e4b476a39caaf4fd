"""Replying to what is addressed to the driving module."""

import time
from dataclasses import dataclass, replace

from graph_store import Change, GraphView, Node
from graph_store.records import ActionRecord, Awaited, Kind, UtteranceRecord
from modules.driving._drive import NEW_ORDER, NO_WHEELS, WHERE_AM_I, Drive
from modules.driving._errors import CannotDriveError
from modules.driving._locating import Estimate, Locator
from modules.driving._moves import read_moves
from modules.driving._pilot import Pilot
from modules.protocols.driving import DRIVING
from modules.protocols.intent import SURE_ENOUGH_TO_ACT, Intent
from modules.protocols.plans import new_plan, revised, speak
from modules.protocols.robot import RobotError
from modules.services.names.words import plain_words
from modules.services.threads import in_thread
from modules.services.wayfinding.whereabouts import Whereabouts
from verbalizer.english import listed

NOT_FROM_AFAR = "Sorry, only my operator, or someone who speaks to me, can make me move."
_NOT_GOING = "I am not on my way anywhere. Tell me where to go."
_NOT_ME = "I see. If I am there too, say “you are in”, the place, and what I am facing."


def is_from_afar(utterance: Node | None) -> bool:
    said = UtteranceRecord.of(utterance)
    return said.is_visitor and not said.is_spoken


@dataclass(frozen=True)
class Replier:
    intent: Intent
    utterance: Node
    graph: GraphView
    pilot: Pilot

    async def reply(self, drive: Drive | None) -> Change:
        act = self.intent.act
        is_answer = self.intent.is_choice and act not in ("affirm", "deny", "repeat")
        if is_from_afar(self.utterance) and (act == "move" or self.pilot.is_allowed):
            return self._say(NOT_FROM_AFAR)
        if act == "move":
            change = await drive.give_way(NEW_ORDER) if drive else Change()
            change.extend(await self._move())
            return change
        if act == "name_place" and not is_answer and self._is_only_about_the_person():
            return self._say(_NOT_ME, "chat")
        if act in ("locate", "name_place") or is_answer:
            return await self._locate(drive)
        if drive:
            return await self._about(drive)
        return self._say(_NOT_GOING if act == "next_step" else "All right.")

    def _is_only_about_the_person(self) -> bool:
        """Without wheels, where the person is is all that matters."""
        return self.pilot.can_drive and {"we", "were"}.isdisjoint(plain_words(self.intent.text))

    def _say(self, text: str, kind: Kind = "command", awaits: Awaited | None = None) -> Change:
        return speak(self.utterance, DRIVING, text, kind, awaits=awaits)

    async def _about(self, drive: Drive) -> Change:
        intent, utterance, aim = self.intent, self.utterance, drive.plan.content
        if intent.act == "deny":
            change = await drive.give_way("You did not want me to go.")
            change.extend(self._say("All right, I will stay here."))
            return change
        if drive.stage == "moving":
            text = f"I was asked to {aim}, and I am on my way."
            return speak(utterance, DRIVING, text, evidence=[drive.plan.id])
        if not drive.may_go_on:
            return drive.end("stopped", "I am no longer waiting to go. Ask me again.", utterance)
        is_yes = intent.act == "affirm" and intent.confidence >= SURE_ENOUGH_TO_ACT
        is_asked = utterance.conversation == drive.plan.conversation
        if drive.stage == "consent" and is_yes and is_asked:
            agreed = replace(drive, plan=revised(drive.plan, is_agreed=True))
            return await agreed.go_on(utterance, utterance.observed_at)
        question = "Shall I go?" if drive.stage == "consent" else WHERE_AM_I
        return drive.ask(utterance, f"I was asked to {aim}. {question}", drive.stage)

    async def _move(self) -> Change:
        try:
            moves = read_moves(self.intent.text)
            if obstacle := await self.pilot.obstacle():
                return self._say(obstacle)
        except CannotDriveError as error:
            return self._say(str(error), "clarify" if "?" in str(error) else "command")
        except RobotError:
            return self._say(NO_WHEELS)
        aim, utterance = listed(move.text for move in moves), self.utterance
        plan = new_plan(utterance, DRIVING, aim, [{"text": aim}])
        order = ActionRecord(steps=[move.step for move in moves], ordered_at=utterance.observed_at)
        drive = Drive(plan, self.graph, self.pilot)
        return drive.set_off(utterance, f"I will {aim}.", order)

    async def _locate(self, drive: Drive | None) -> Change:
        change, utterance = Change(), self.utterance
        if drive and (drive.stage == "moving" or not drive.may_go_on):
            change, drive = await drive.give_way("I was told where I am."), None
        believed = await self.pilot.whereabouts(self.graph)
        told = await in_thread(lambda: self._read(believed, drive))
        if here := told.whereabouts:
            here = replace(here, odometry=await self.pilot.odometry(), time=time.time())
            change.nodes.append(here.to_node(utterance.id))
        words = f"Thank you. {told.text}" if here else told.text
        if told.is_question and drive:
            change.extend(drive.ask(utterance, told.text, "locating"))
        elif told.is_question:
            change.extend(self._say(told.text, "clarify", "words"))
        elif drive:
            change.extend(await drive.go_on(utterance, utterance.observed_at, words, here))
        else:
            change.extend(self._say(words))
        return change

    def _read(self, believed: Whereabouts | None, drive: Drive | None) -> Estimate:
        graph, reckoning = self.graph, self.pilot.reckoning
        locator = Locator(
            graph,
            reckoning.memory.read(graph),
            lambda tour: reckoning.ground(graph, tour),
            believed,
            drive.suits if drive else lambda tour: True,
            needs_pose=self.pilot.can_drive,
        )
        mentions = (
            replace(m, role="place") if m.role == "name" else m for m in self.intent.mentions
        )
        return locator.read(replace(self.intent, mentions=tuple(mentions)))
