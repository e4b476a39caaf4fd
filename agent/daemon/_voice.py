"""The spoken conversation: when to listen, and what to do with what was heard."""

import asyncio
import logging
import math
import time
import uuid
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any, TypeVar

from agent.daemon._ears import Ears, Heard
from agent.daemon._own_voice import asks_to_stop, has_other_voice, is_echo
from agent.daemon._remarks import Remarks
from agent.daemon._speaker import Speaker
from agent.runtime import Reply, Runtime
from graph_store import Change, GraphView, Node, NodeType, StoreError, TourgraphError
from graph_store.records import UtteranceRecord
from modules.driving import HEARD_SOMEONE, TOLD_TO_STOP
from modules.protocols.dialogue import is_from_person
from modules.protocols.dialogue_state import PLAN_EXPIRY
from modules.protocols.driving import HALT_TOPIC
from modules.protocols.intent import Intent
from modules.protocols.plans import running_plans
from modules.protocols.robot import Expression, Robot, RobotError
from modules.services.speech import to_wav
from modules.services.threads import closing_task

log = logging.getLogger(__name__)

T = TypeVar("T")
_ECHO_SECONDS = 4.0
_REST_AFTER_FAILURE = 5.0
_BETWEEN_DRIVES = 1.5
"""Seconds. A "stop" that is said as one leg ends must still halt the next."""
_OWN_SOUND = 0.8
"""Seconds for which its own voice still arrives, through the room and the network."""


class VoiceLoop:
    def __init__(
        self,
        runtime: Runtime,
        robot: Robot,
        ears: Ears,
        speaker: Speaker,
        utterance: Callable[..., Change],
    ) -> None:
        self._runtime = runtime
        self._settings = runtime.settings.hearing
        self._robot = robot
        self._ears = ears
        self._speaker = speaker
        self._utterance = utterance
        self._pilot = runtime.parts.pilot
        self.remarks = Remarks(runtime.manager, speaker, self._await_answer)
        self._tapped = asyncio.Event()
        self._expects_reply = False
        self._conversation = _left_unfinished(runtime)
        self._last_turn, self._next_leg_by = -math.inf, 0.0
        self.problem: str | None = None
        """Why it cannot hear, if it cannot."""

    async def run(self) -> None:
        """For as long as one connection lasts."""
        self._tapped.clear()
        self.problem = None
        async with closing_task(self._watch_taps()):
            while True:
                if any(event.is_set() for event in self._busy):
                    await self._listen_while_busy()
                elif self._tapped.is_set() or self._expects_reply or self._is_hands_free:
                    await self._take_turn()
                else:
                    await self._show("idle")
                    await _unless(asyncio.Event().wait(), self._tapped, *self._busy)

    async def answer_aloud(self, change: Change) -> Reply:
        script = self.remarks.begin_reply(change.nodes[0])
        text = ""
        try:
            reply = await self._runtime.converse(change, on_piece=script.add_piece)
            text = reply.text
            return reply
        except StoreError:
            text = "Sorry, I cannot write to my memory."
            raise
        finally:
            script.finish(text)

    def answers_in_silence(self, conversation: str | None) -> None:
        if conversation != self._conversation:
            self.remarks.mute(conversation)

    def _await_answer(self, conversation: str) -> None:
        if "microphone" in self._robot.abilities:
            self._conversation, self._last_turn = conversation, time.monotonic()
            self._expects_reply = True

    @property
    def _busy(self) -> tuple[asyncio.Event, ...]:
        """While one of these is set, it listens only for a reason to stop."""
        return self._speaker.speaking, self._pilot.under_way

    @property
    def _is_driving(self) -> bool:
        return self._pilot.under_way.is_set()

    @property
    def _may_be_moving(self) -> bool:
        return self._is_driving or time.monotonic() < self._next_leg_by

    @property
    def _is_hands_free(self) -> bool:
        abilities = self._robot.abilities
        return "microphone" in abilities and (self._settings.hands_free or "touch" not in abilities)

    async def _watch_taps(self) -> None:
        if "touch" in self._robot.abilities:
            with suppress(RobotError):  # The link is lost, and its owner ends this loop.
                async with aclosing(self._robot.taps()) as taps:
                    async for _ in taps:
                        if self._is_driving:
                            self._halt("My head was touched.")
                        await self._speaker.interrupt()
                        self._tapped.set()

    def _halt(self, reason: str) -> None:
        self._runtime.parts.channel.publish(HALT_TOPIC, reason)

    async def _take_turn(self) -> None:
        was_tapped = self._tapped.is_set()
        patience = self._settings.patience if was_tapped or not self._is_hands_free else None
        self._tapped.clear()
        self._expects_reply = False
        await self._show("listening")
        try:
            heard = await _unless(self._ears.hear(patience), *self._busy)
        except TourgraphError as error:
            self._cannot_hear(error)
            if was_tapped:
                self._speaker.say("Sorry, I cannot hear at the moment.")
            await self._show("idle")
            await _unless(asyncio.sleep(_REST_AFTER_FAILURE), self._tapped)
            return
        self._tapped.clear()
        if heard is None:
            return
        self.problem = None
        if not heard.hypotheses:
            if was_tapped:
                self._speaker.say("Sorry, I did not catch that.")
        elif self._is_own_voice(heard):
            self._expects_reply = was_tapped
        else:
            with self._runtime.manager.turn():
                async with closing_task(self._show("thinking")):
                    await _unless(self._respond(heard), self._tapped)

    def _is_own_voice(self, heard: Heard) -> bool:
        is_recent = heard.began_at - self._speaker.ended_at < _ECHO_SECONDS
        return is_recent and is_echo(heard.hypotheses[0].text, tuple(self._speaker.recent))

    async def _respond(self, heard: Heard) -> None:
        change = self._spoken(heard)
        # Not by default, since `forget` cannot reach a log.
        log.debug("heard: %s", heard.hypotheses[0].text)
        async with closing_task(self._stop_when_told()):
            try:
                reply = await self.answer_aloud(change)
            except StoreError as error:
                log.error("%s", error)
                return
        log.debug("reply: %s", reply.text)
        if _says_goodbye(self._runtime.manager.view(), change.nodes[0]):
            self._conversation = None
        self._last_turn = time.monotonic()
        self._expects_reply = reply.text.endswith("?") and "microphone" in self._robot.abilities
        # The reply must have begun, or the loop would listen for a moment before it.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._speaker.speaking.wait(), 0.2)

    def _spoken(self, heard: Heard) -> Change:
        silence, graph = heard.began_at - self._last_turn, self._runtime.manager.view()
        is_over = (
            silence > self._settings.new_conversation_after
            and self._conversation not in _with_plans(graph)
        )
        if self._conversation is None or is_over:
            self._conversation = uuid.uuid4().hex
        change = self._utterance(
            heard.hypotheses[0].text,
            self._conversation,
            person="my guide",
            is_spoken=True,
            is_visitor=self._runtime.settings.visitor_mode,
            heard=[(each.text, each.probability) for each in heard.hypotheses],
            seconds={
                "silence": round(heard.closed_at - heard.ended_at, 3),
                "recognition": round(heard.recognized_at - heard.closed_at, 3),
            },
        )
        utterance = change.nodes[0]
        if self._settings.keep_audio:
            change.nodes[0] = replace(
                utterance, blobs={"audio": change.attach(to_wav(heard.audio))}
            )
        return change

    async def _stop_when_told(self) -> None:
        """A language model's first sentences are spoken while it writes the rest."""
        await self._speaker.speaking.wait()
        await self._listen_for_stop()

    async def _listen_while_busy(self) -> None:
        async with closing_task(self._listen_for_stop()):
            while any(event.is_set() for event in self._busy):
                if self._is_driving:
                    await self._pilot.at_rest.wait()
                    self._next_leg_by = time.monotonic() + _BETWEEN_DRIVES
                    await _unless(asyncio.sleep(_BETWEEN_DRIVES), self._tapped, *self._busy)
                await self._speaker.quiet.wait()

    async def _listen_for_stop(self) -> None:
        """Until it is cancelled. Only while it drives does it try a microphone that has failed."""
        await self._show("idle")
        while "microphone" in self._robot.abilities:
            if self.problem:
                await self._pilot.under_way.wait()
            try:
                await self._overhear()
            except TourgraphError as error:
                if self._is_driving and not self.problem and self._robot.abilities:
                    self._halt(warning := _gone_deaf(self._robot))
                    self._speaker.say(warning)
                self._cannot_hear(error)
            await asyncio.sleep(1)

    async def _overhear(self) -> None:
        async with aclosing(self._ears.overhear(self._on_voice)) as overheard:
            async for hypotheses in overheard:
                own = tuple(self._speaker.recent)
                if asks_to_stop(hypotheses, own):
                    self._halt(TOLD_TO_STOP)
                    self._expects_reply = False
                    await self._speaker.interrupt()
                elif self._may_be_moving and has_other_voice(hypotheses, own):
                    self._halt(HEARD_SOMEONE)

    def _on_voice(self, time: float) -> None:
        """The wheels stop at the first sound, since a warning may take seconds to say."""
        is_own = self._speaker.speaking.is_set() or time < self._speaker.ended_at + _OWN_SOUND
        if self._may_be_moving and not is_own:
            self._halt(HEARD_SOMEONE)

    def _cannot_hear(self, error: TourgraphError) -> None:
        if self.problem != str(error):
            log.warning("cannot hear: %s", error)
        self.problem = str(error)

    async def _show(self, expression: Expression) -> None:
        with suppress(RobotError):
            await self._robot.show(expression)


def _with_plans(graph: GraphView) -> dict[str | None, Node]:
    """The conversations whose plans have not expired, each with what its person said last."""
    found: dict[str | None, Node] = {}
    since = time.time() - PLAN_EXPIRY
    for name in (plan.conversation for plan in running_plans(graph) if plan.conversation):
        turns = graph.nodes(NodeType.UTTERANCE, conversation=name, since=since)
        if said := list(filter(is_from_person, turns)):
            found[name] = said[-1]
    return found


def _left_unfinished(runtime: Runtime) -> str | None:
    """The spoken conversation that had a plan when the daemon last stopped."""
    graph = runtime.manager.view()
    for conversation, last in _with_plans(graph).items():
        said = UtteranceRecord.of(last)
        is_same_person = said.is_spoken and said.is_visitor == runtime.settings.visitor_mode
        if is_same_person and not _says_goodbye(graph, last):
            return conversation
    return None


def _says_goodbye(graph: GraphView, utterance: Node) -> bool:
    intents = (Intent.of(n) for n in graph.derived(utterance.id) if n.type == NodeType.INTENT)
    return any(intent.is_sure and intent.frame.op == "goodbye" for intent in intents)


def _gone_deaf(robot: Robot) -> str:
    how = "touch my head to" if "touch" in robot.abilities else "only my operator's console can"
    return f"I cannot hear any more. If you send me on, {how} make me stand."


async def _unless(work: Coroutine[Any, Any, T], *events: asyncio.Event) -> T | None:
    """The result of `work`, or None if one of the events is set first."""
    task = asyncio.create_task(work)
    waits: list[Awaitable[Any]] = [event.wait() for event in events]
    tasks = [task, *map(asyncio.ensure_future, waits)]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for each in tasks:
            each.cancel()
        await asyncio.wait(tasks)
    return None if task.cancelled() else task.result()
