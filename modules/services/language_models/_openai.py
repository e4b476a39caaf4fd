"""A model behind any OpenAI-compatible server."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable

from modules.protocols.errors import (
    DeadlineError,
    ServiceUnavailableError,
)
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models._openai_chat import Chat
from modules.services.language_models._openai_client import connect, explain

_Send = Callable[[str], None]


class OpenAIModel:
    # Servers ignore the forms of `response_format` that they do not know, so none is relied on.
    has_grammar = False
    needs_download = False

    def __init__(self, spec: str, model: str) -> None:
        self.spec = spec
        self._model = model
        self._chat: Chat | None = None
        self._lock = asyncio.Lock()
        self._calls: set[asyncio.Task[None]] = set()

    async def load(self) -> None:
        async def nothing(chat: Chat, send: _Send) -> None:
            """Every call connects first."""

        if self._chat is None:
            async for _ in self._call(nothing, None):
                pass

    async def prepare(self, request: ChatRequest) -> None:
        messages = request.messages
        if not messages or messages[-1].role != "user":
            messages = (*messages, Message("user", "?"))

        async def warm(chat: Chat, send: _Send) -> None:
            # Elsewhere this would cost money, and send the tour away before anyone has asked.
            if chat.server.is_loopback:
                await chat.prepare(messages)

        async for _ in self._call(warm, request.deadline):
            pass

    def stream(self, request: ChatRequest) -> AsyncGenerator[str, None]:
        return self._call(lambda chat, send: chat.reply(request, send), request.deadline)

    async def close(self) -> None:
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        chat, self._chat = self._chat, None
        if chat is not None:
            await chat.server.client.close()

    async def _call(
        self, work: Callable[[Chat, _Send], Awaitable[None]], seconds: float | None
    ) -> AsyncGenerator[str, None]:
        """Work in a task of its own, so that a reader who pauses holds neither lock nor timer."""
        pieces: asyncio.Queue[str | None] = asyncio.Queue()

        async def run() -> None:
            try:
                async with asyncio.timeout(seconds), self._lock:
                    if self._chat is None:
                        self._chat = Chat(await asyncio.to_thread(connect), self.spec, self._model)
                    await work(self._chat, pieces.put_nowait)
            except TimeoutError:
                raise DeadlineError(f"{self.spec} did not finish within {seconds:g} s.") from None
            except Exception as error:  # A wrong server can break the client in any way.
                server = self._chat.server if self._chat else None
                raise explain(self.spec, server, error) from error

        def finish(task: asyncio.Task[None]) -> None:
            self._calls.discard(task)
            pieces.put_nowait(None)
            if not task.cancelled():
                task.exception()  # Marks it as seen, in case the reader has gone.

        task = asyncio.create_task(run())
        self._calls.add(task)
        task.add_done_callback(finish)
        try:
            while (piece := await pieces.get()) is not None:
                yield piece
            if task.cancelled():
                raise ServiceUnavailableError(f"{self.spec} was closed.")
            task.result()
        finally:
            task.cancel()
