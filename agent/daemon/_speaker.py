"""Speaking, at most once: the start is committed, then it speaks, then the outcome is."""

import asyncio
import logging
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from agent.manager import Manager
from graph_store import Change, Node, NodeType, StoreError, node_id
from graph_store.records import ActionRecord
from modules.protocols.robot import Robot, RobotError
from modules.services.speakable import plain_text, sentences

log = logging.getLogger(__name__)

_AUTHOR = "speaker"
_MOST_WAITING = 20


class Script:
    """What is to be said. It can be spoken while a language model still writes it."""

    def __init__(self, cause: str | None = None) -> None:
        self.cause = cause
        self.waiting: asyncio.Queue[str | None] = asyncio.Queue()
        self.when_said: Callable[[], None] | None = None
        """Called if it is spoken to its end."""
        self._written = ""
        self._is_finished = False
        self._given: list[str] = []

    def add_piece(self, piece: str) -> None:
        self._written += piece
        self._give(sentences(plain_text(self._written))[len(self._given) : -1])

    def finish(self, text: str) -> None:
        if self._is_finished:
            return
        final, self._is_finished = sentences(text), True
        is_continuation = final[: len(self._given)] == self._given
        self._give(final[len(self._given) :] if is_continuation else final)
        self.waiting.put_nowait(None)

    def _give(self, more: list[str]) -> None:
        self._given += more
        for sentence in more:
            self.waiting.put_nowait(sentence)


class Speaker:
    def __init__(self, manager: Manager, robot: Robot) -> None:
        self._manager = manager
        self._robot = robot
        self._tasks: set[asyncio.Task[None]] = set()
        self._turn = asyncio.Lock()
        self.speaking, self.quiet = asyncio.Event(), asyncio.Event()
        self.quiet.set()
        self.recent: deque[str] = deque(maxlen=4)
        self.ended_at = 0.0
        """The `time.monotonic()` at which it last fell silent."""

    async def mark_unfinished(self) -> None:
        latest = self._manager.view().nodes(NodeType.ACTION, newest_first=True, limit=100)
        # The steps of plans are actions too, but end in an outcome and have no state.
        speech = [n for n in latest if not ActionRecord.of(n).plan]
        begun = [n for n in speech if ActionRecord.of(n).state == "started"]
        cut = [ActionRecord.revise(node, state="interrupted") for node in begun]
        await self._manager.add(Change(revisions=cut), author=_AUTHOR)

    def say(self, text: str) -> None:
        self.begin().finish(text)

    def begin(self, cause: str | None = None) -> Script:
        """The script is spoken as it fills, after whatever is being said."""
        script = Script(cause)
        if "speech" in self._robot.abilities and len(self._tasks) < _MOST_WAITING:
            task = asyncio.create_task(self._speak(script))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return script

    async def until_done(self) -> None:
        """Wait for all that it has been given so far."""
        if self._tasks:
            await asyncio.wait(set(self._tasks))

    async def interrupt(self) -> None:
        """Stop speaking, and drop all that was still to be said."""
        if tasks := set(self._tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _speak(self, script: Script) -> None:
        sentence = await script.waiting.get()
        if sentence is None:
            return
        async with self._turn:
            action, spoken, state = _action(script), [], "interrupted"
            self.quiet.clear()
            self.speaking.set()
            try:
                # With a full disk it must still be able to say so.
                with suppress(StoreError):
                    await self._manager.add(Change([action]), author=_AUTHOR)
                while sentence is not None:
                    self.recent.append(sentence)
                    await self._robot.say(sentence)
                    spoken.append(sentence)
                    sentence = await script.waiting.get()
                state = "done"
                if script.when_said:
                    script.when_said()
            except RobotError as error:
                log.warning("the robot could not speak: %s", error)
                state = "failed"
            finally:
                self.ended_at = time.monotonic()
                self.speaking.clear()
                self.quiet.set()
                outcome = replace(
                    ActionRecord.revise(action, state=state), content=" ".join(spoken)
                )
                with suppress(StoreError):
                    await self._manager.add(Change(revisions=[outcome]), author=_AUTHOR)


def _action(script: Script) -> Node:
    return Node(
        node_id(NodeType.ACTION, "say", script.cause or uuid.uuid4().hex),
        NodeType.ACTION,
        observed_at=time.time(),
        attributes=ActionRecord(action="say", state="started").attributes,
        derived_from=(script.cause,) if script.cause else (),
    )
