"""One dialogue, held so that nothing tells the participant which condition it is."""

import os
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
)
from dataclasses import replace
from pathlib import Path
from typing import Protocol, Self

from agent.daemon import Daemon
from agent.research.study._definition import Condition
from agent.research.study._records import Dialogue, LoggedTurn
from agent.runtime import Runtime
from agent.settings import Settings
from graph_store import GraphView, Node, NodeType, TourgraphError, private_opener, write_private
from graph_store.records import UtteranceRecord
from modules.protocols.dialogue import is_from_person, reply_id
from modules.services.threads import closing_task, in_thread

CONSOLE_LINK = "console-link.txt"
_APOLOGY = "Sorry, I cannot answer that."
_CONVERSATION = "dialogue"


Serving = Callable[[Daemon], AbstractAsyncContextManager[list[str]]]
"""Runs a daemon with its console, for a wizard, and gives the links."""


class Screen(Protocol):
    """What the participant reads and types."""

    def show(self, text: str) -> None: ...

    async def read(self, prompt: str) -> str:
        """One stripped line. Raises `EOFError` at the end of input. Cancelling loses no line."""


class NoRobotError(TourgraphError):
    """No fault of a condition's, so the dialogue is not counted as failed."""


class _BlindDaemon(Daemon):
    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self.runtime.manager.rewrite = _blinded
        return self

    def serves_pages_at(self, port: int) -> None:
        """The tablet stays dark, or it would light up for the wizard alone."""


def _blinded(node: Node) -> Node:
    """A reply loses its remarks on the machinery. Its attributes keep them."""
    if node.type != NodeType.UTTERANCE or is_from_person(node):
        return node
    record = UtteranceRecord.of(node)
    text = node.content.removesuffix(record.omitted or "").strip()
    return replace(node, content=_APOLOGY if record.error else text)


@contextmanager
def errors_into(file: Path) -> Iterator[None]:
    """Logs, warnings, progress bars and native libraries all name models on standard error."""
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with open(file, "ab", opener=private_opener) as hidden:
            os.dup2(hidden.fileno(), 2)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(original, 2)
        os.close(original)


async def connected(daemon: Daemon) -> None:
    await daemon.ready.wait()
    if daemon.link and daemon.link.problem:
        raise NoRobotError(f"{daemon.link.problem}; run this again when the robot is there")


async def warm_up(runtime: Runtime) -> None:
    """Load all that a first answer could wait for. Raises if a model cannot be had."""
    settings, parts = runtime.settings, runtime.parts
    await runtime.manager.settle()
    if parts.language_model and settings.asks_for_llm:
        await parts.language_model.load()
    if settings.mode == "grounded":
        await parts.phrasing.load()
        await in_thread(lambda: parts.search.prepare(runtime.manager.view()))
    await runtime.prepare()


@asynccontextmanager
async def ready_daemon(
    store: Path, condition: Condition, base: Settings, study_folder: Path, serving: Serving
) -> AsyncIterator[Daemon]:
    settings = condition.settings(base, study_folder)
    # However long the participant thinks, it is one conversation.
    hearing = settings.hearing.model_copy(update={"new_conversation_after": float("inf")})
    daemon = _BlindDaemon(store, settings.model_copy(update={"hearing": hearing}))
    daemon.runtime.live.change(None, condition.prompts)
    async with AsyncExitStack() as stack:
        if condition.mode == "wizard":
            links = await stack.enter_async_context(serving(daemon))
            stack.callback((study_folder / CONSOLE_LINK).unlink, missing_ok=True)
            write_private(study_folder / CONSOLE_LINK, "\n".join([*links, ""]).encode())
        else:
            await stack.enter_async_context(daemon)
        await warm_up(daemon.runtime)
        await connected(daemon)
        yield daemon


async def hold(
    daemon: Daemon, dialogue: Dialogue, first_seq: int, screen: Screen, save: Callable[[], None]
) -> None:
    """Until the participant ends it. The dialogue's turns are those after change `first_seq`."""
    manager = daemon.runtime.manager

    def note_turns() -> None:
        if (turns := _turns(manager.view(), first_seq)) != dialogue.turns:
            dialogue.turns = turns
            save()

    async def keep_noting() -> None:
        async for _ in manager.changes():
            note_turns()

    dialogue.state, dialogue.is_aloud = "unfinished", bool(daemon.link)
    save()
    how = "Speak to the robot." if daemon.link else "Type what you want to say."
    if daemon.link and "touch" in daemon.link.robot.abilities:
        how = "Tap the robot's head before you speak."
    screen.show(
        "Talk with the robot about the tour, as if you had not talked before. Ask at least five"
        f" questions. {how} Type done when you have finished."
    )
    async with closing_task(keep_noting()):
        while (text := await screen.read("> " if daemon.link else "You: ")).lower() != "skip":
            if text.lower() == "done":
                note_turns()
                if dialogue.turns:
                    is_held = any(turn.is_answered for turn in dialogue.turns)
                    dialogue.state = "held" if is_held else "failed"
                    dialogue.error = None if is_held else dialogue.turns[0].error
                    return
                screen.show("Nothing has been said yet. To leave this dialogue out, type skip.")
            elif text and daemon.link:
                screen.show("Please speak to the robot, and type done when you have finished.")
            elif text:
                reply = await daemon.ask(text, _CONVERSATION)
                screen.show(f"Robot: {reply.text}")
                if reply.has_sequel and (sequel := await daemon.runtime.sequel(reply.id)):
                    screen.show(f"Robot: {sequel.text}")
                note_turns()
    dialogue.state = "skipped"


def _turns(graph: GraphView, first_seq: int) -> list[LoggedTurn]:
    said = (node for node in graph.nodes(NodeType.UTTERANCE) if node.stamp.seq > first_seq)
    return [_turn(node, graph.node(reply_id(node.id))) for node in said if is_from_person(node)]


def _turn(question: Node, reply: Node | None) -> LoggedTurn:
    record = UtteranceRecord.of(reply)
    if reply is None or record.interrupted:
        return LoggedTurn(question=question.content)
    return LoggedTurn(
        question=question.content,
        reply=reply.content,
        seconds=round(reply.observed_at - question.observed_at, 3),
        error=record.error,
        omitted=record.omitted,
    )
