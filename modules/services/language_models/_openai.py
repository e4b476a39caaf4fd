"""A model behind any OpenAI-compatible server."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any

from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models._markers import Defuser
from modules.services.language_models._openai_client import Server, connect, explain

_Send = Callable[[str], None]


class OpenAIModel:
    # Servers ignore the forms of `response_format` that they do not know, so none is relied on.
    has_grammar = False
    needs_download = False

    def __init__(self, spec: str, model: str) -> None:
        self.spec = spec
        self._model = model
        self._defuser = Defuser()
        self._server: Server | None = None
        self._lock = asyncio.Lock()
        self._calls: set[asyncio.Task[None]] = set()
        self._refused: set[str] = set()

    async def load(self) -> None:
        async def nothing(server: Server, send: _Send) -> None:
            """Every call connects first."""

        if self._server is None:
            async for _ in self._call(nothing, None):
                pass

    async def prepare(self, request: ChatRequest) -> None:
        messages = request.messages
        if not messages or messages[-1].role != "user":
            messages = (*messages, Message("user", "?"))

        async def warm(server: Server, send: _Send) -> None:
            # Elsewhere this would cost money, and send the tour away before anyone has asked.
            if server.is_loopback:
                await self._whole(server, ChatRequest(messages, max_tokens=1))

        async for _ in self._call(warm, request.deadline):
            pass

    async def stream(self, request: ChatRequest) -> AsyncGenerator[str, None]:
        call = self._call(lambda server, send: self._reply(server, request, send), request.deadline)
        async with aclosing(call) as pieces:
            async for piece in pieces:
                yield piece

    async def close(self) -> None:
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        server, self._server = self._server, None
        if server is not None:
            await server.client.close()

    async def _call(
        self, work: Callable[[Server, _Send], Awaitable[None]], seconds: float | None
    ) -> AsyncGenerator[str, None]:
        """Work in a task of its own, so that a reader who pauses holds neither lock nor timer."""
        pieces: asyncio.Queue[str | None] = asyncio.Queue()

        async def run() -> None:
            try:
                async with asyncio.timeout(seconds), self._lock:
                    self._server = self._server or await asyncio.to_thread(connect)
                    await work(self._server, pieces.put_nowait)
            except TimeoutError:
                raise DeadlineError(f"{self.spec} did not finish within {seconds:g} s.") from None
            except Exception as error:  # A wrong server can break the client in any way.
                raise explain(self.spec, self._server, error) from error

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

    async def _reply(self, server: Server, request: ChatRequest, send: _Send) -> None:
        started = finished = False
        async with await self._post(server, request, stream=True) as chunks:
            try:
                async for chunk in chunks:
                    for choice in chunk.choices or ():
                        if choice.delta and choice.delta.content:
                            started = True
                            send(choice.delta.content)
                        finished = finished or bool(choice.finish_reason)
            except Exception as error:
                if not finished and (started or getattr(error, "body", None)):
                    raise
        if finished:
            return
        if started:
            raise ValueError("the reply broke off before its end")
        # llama-cpp-python's server just drops a stream whose prompt is too long. Asked without
        # streaming, it says why.
        if text := await self._whole(server, request):
            send(text)

    async def _whole(self, server: Server, request: ChatRequest) -> str:
        reply = await self._post(server, request, stream=False)
        if not getattr(reply, "choices", None) or not reply.choices[0].finish_reason:
            raise ValueError("the reply is no finished chat completion; check OPENAI_BASE_URL")
        return str(reply.choices[0].message.content or "")

    async def _post(self, server: Server, request: ChatRequest, *, stream: bool) -> Any:
        import openai

        messages = self._defuser.messages(request.messages)
        while True:
            # Local servers may know only `max_tokens`; OpenAI's reasoning models refuse it, and
            # a temperature too.
            limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
            options = {limit: request.max_tokens}
            if "temperature" not in self._refused:
                options["temperature"] = 0
            try:
                return await server.client.chat.completions.create(
                    model=self._model, messages=messages, stream=stream, **options
                )
            except openai.BadRequestError as error:
                unsupported = str(error.code).startswith("unsupported_")
                if not unsupported or error.param not in options.keys() - self._refused:
                    raise
                self._refused.add(error.param)
