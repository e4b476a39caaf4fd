"""Commands that hold a conversation."""

import asyncio
import json
import sys
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from agent.cli import _options as options
from agent.cli._terminal import complain, errors, printable, show
from agent.client import DaemonClient
from agent.client.requests import Question, batch_lines, read_request, reply_fields
from agent.runtime import Reply, Runtime
from agent.settings import Settings
from graph_store import TourgraphError
from modules.services.threads import closing_task, in_thread


@options.with_dialogue_options
def ask(
    settings_with: Callable[..., Settings],
    store: options.StoreFolder,
    question: Annotated[str | None, Argument(help="What to say to the robot.")] = None,
    batch: Annotated[bool, Option("--batch", help="JSON lines in, JSON lines out.")] = False,
    conversation: Annotated[
        str | None, Option(metavar="NAME", help="Turns with the same name follow each other.")
    ] = None,
) -> None:
    """Ask one question, or a batch."""
    if batch == (question is not None):
        raise TourgraphError("give either a question or --batch")
    chosen = settings_with()

    async def run() -> None:
        async with _talker(store, chosen, prepare=batch) as talker:
            if question is None:
                lines = batch_lines(sys.stdin.buffer)
                while line := await in_thread(lambda: next(lines, b"")):
                    print(json.dumps(await _answer_line(talker, line, conversation)), flush=True)
                return
            reply = await talker.ask(question, conversation)
            show(reply.text)
            if reply.has_sequel and (deferred := await talker.sequel(reply.id)):
                show(deferred.text)
            if reply.error:
                raise TourgraphError(reply.error)

    asyncio.run(run())


@options.with_dialogue_options
def chat(settings_with: Callable[..., Settings], store: options.StoreFolder) -> None:
    """Talk with the robot in the terminal."""
    asyncio.run(_chat(store, settings_with()))


@asynccontextmanager
async def _talker(
    store: Path, settings: Settings, *, prepare: bool = True
) -> AsyncIterator[Runtime | DaemonClient]:
    if daemon := DaemonClient.of(store, settings):
        if own := sorted(settings.model_fields_set & {"llm", "site", "reword", "planner"}):
            complain(f"warning: a daemon has this store, and uses its own {' and '.join(own)}")
        yield daemon
        return
    async with Runtime(store, settings, sees=False, create=False) as runtime:
        await runtime.settle()
        if prepare or settings.mode != "grounded":
            with errors.status("Getting ready") if errors.is_terminal else nullcontext():
                await runtime.prepare()
        yield runtime
        await runtime.settle()


async def _answer_line(
    talker: Runtime | DaemonClient, line: bytes, conversation: str | None
) -> dict[str, Any]:
    try:
        question = read_request(Question, line)
        reply = await talker.ask(
            question.text,
            question.conversation_name or conversation,
            mode=question.mode,
            parameters=question.parameters,
            prompts=question.prompts,
            is_visitor=question.is_visitor,
        )
    except TourgraphError as error:
        return {"error": str(error)}
    return reply_fields(reply)


async def _chat(store: Path, settings: Settings) -> None:
    async with _talker(store, settings) as talker:
        await hold_chat(talker)


async def hold_chat(talker: Runtime | DaemonClient, suggestions: tuple[str, ...] = ()) -> None:
    conversation, is_typed = uuid.uuid4().hex, sys.stdin.isatty()
    for text in suggestions:
        show(f"You: {text}")
        await _turn(talker, text, conversation)
    complain("Ask about the tour. Type quit, or press Ctrl-D, to end.")
    async with AsyncExitStack() as pending:
        while True:
            if is_typed:
                print("You: ", end="", flush=True)
            line = await in_thread(sys.stdin.buffer.readline)
            text = line.decode(errors="replace").strip()
            if not line or text.lower() in ("quit", "exit"):
                return
            if text and (reply := await _turn(talker, text, conversation)).has_sequel:
                showing = closing_task(_show_deferred(talker, reply, is_typed))
                task = await pending.enter_async_context(showing)
                if not is_typed:  # A script's next line is about the steps.
                    await task


async def _show_deferred(talker: Runtime | DaemonClient, reply: Reply, is_typed: bool) -> None:
    if deferred := await talker.sequel(reply.id):
        text = printable(f"Robot: {deferred.text}\n")
        print(f"\n{text}You: " if is_typed else text, end="", flush=True)


async def _turn(talker: Runtime | DaemonClient, text: str, conversation: str) -> Reply:
    pieces: list[str] = []

    def stream(piece: str) -> None:
        pieces.append(piece)
        print(printable(piece), end="", flush=True)

    print("Robot: ", end="", flush=True)
    reply = await talker.ask(text, conversation, on_piece=stream if sys.stdout.isatty() else None)
    written = "".join(pieces).strip()
    show(reply.text[len(written) :] if reply.text.startswith(written) else f"\nRobot: {reply.text}")
    if reply.error:
        complain(f"warning: {reply.error}")
    return reply
