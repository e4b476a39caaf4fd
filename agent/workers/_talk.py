"""The recogniser and the language model, run by workers."""

import asyncio
import math
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, suppress
from dataclasses import replace

from agent.workers._fallback import note_fallback
from agent.workers._link import Link
from agent.workers._messages import (
    CHAT,
    HYPOTHESES,
    LARGEST_OBJECT,
    LONGEST_DEADLINE,
    LONGEST_WORD,
    MOST_WORDS,
    Chat,
    Recognize,
    parse,
)
from agent.workers._presence import Wish
from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.protocols.language import ChatRequest, LanguageModel
from modules.protocols.speech import Hypothesis, Recognizer
from modules.services import speech

_SECONDS_TO_RECOGNIZE = 15.0


class RemoteRecognizer:
    def __init__(self, link: Link, wish: Wish, local: Recognizer) -> None:
        self.spec = local.spec
        self._link, self._wish, self._local = link, wish, local

    async def load(self) -> None:
        try:
            await self._link.awaited(lambda session: session.find(self._wish))
        except ServiceUnavailableError as error:
            await self._instead(error).load()

    async def recognize(
        self, audio: AsyncIterator[bytes], hints: tuple[str, ...] = ()
    ) -> list[Hypothesis]:
        heard = bytearray()
        async for chunk in audio:
            heard += chunk[: LARGEST_OBJECT - len(heard)]
            if len(heard) == LARGEST_OBJECT:
                break
        request = Recognize(hints=[hint[:LONGEST_WORD] for hint in hints[:MOST_WORDS]])
        try:
            result = await self._link.awaited(
                lambda s: s.call(self._wish, request, bytes(heard), deadline=_SECONDS_TO_RECOGNIZE)
            )
        except (ServiceUnavailableError, DeadlineError) as error:
            return await self._instead(error).recognize(in_chunks(bytes(heard)), hints)
        return parse(HYPOTHESES, result)

    async def close(self) -> None:
        await self._local.close()

    def _instead(self, error: Exception) -> Recognizer:
        if not (self._link.settings.fall_back and speech.is_downloaded(self.spec)):
            raise error
        note_fallback(self.spec, error)
        return self._local


async def in_chunks(audio: bytes, size: int = 32_000) -> AsyncIterator[bytes]:
    for start in range(0, len(audio), size):
        yield audio[start : start + size]


class RemoteLanguageModel:
    def __init__(self, link: Link, wish: Wish, local: LanguageModel) -> None:
        self.spec, self.has_grammar = local.spec, local.has_grammar
        self._link, self._wish, self._local = link, wish, local

    @property
    def needs_download(self) -> bool:
        """True while it can be had neither there nor here, so that nothing waits for it."""
        return bool(self._link.problem(self._wish)) and not self._can_fall_back

    async def until_offered(self) -> None:
        """Or until the server refuses us."""
        with suppress(ServiceUnavailableError):
            await self._link.awaited(lambda session: session.find(self._wish, math.inf))

    async def load(self) -> None:
        try:
            await self._link.awaited(lambda session: session.find(self._wish))
        except ServiceUnavailableError as error:
            await self._instead(error).load()

    async def prepare(self, request: ChatRequest) -> None:
        try:
            await self._call(Chat(method="prepare"), request)
        except ServiceUnavailableError as error:
            await self._instead(error).prepare(request)

    async def stream(self, request: ChatRequest) -> AsyncGenerator[str, None]:
        loop = asyncio.get_running_loop()
        pieces: asyncio.Queue[str | None] = asyncio.Queue()

        def pass_on(piece: str) -> None:
            loop.call_soon_threadsafe(pieces.put_nowait, piece)

        call = asyncio.create_task(self._call(Chat(method="stream"), request, pass_on))
        call.add_done_callback(lambda _: pieces.put_nowait(None))
        has_begun = False
        try:
            while (piece := await pieces.get()) is not None:
                has_begun = True
                yield piece
            call.result()
        except ServiceUnavailableError as error:
            if has_begun:
                raise
            async with aclosing(self._instead(error).stream(request)) as own:
                async for piece in own:
                    yield piece
        finally:
            call.cancel()
            await asyncio.gather(call, return_exceptions=True)

    async def close(self) -> None:
        await self._local.close()

    async def _call(
        self, chat: Chat, request: ChatRequest, on_piece: Callable[[str], None] | None = None
    ) -> None:
        deadline = min(request.deadline, LONGEST_DEADLINE)
        prompt = CHAT.dump_json(replace(request, deadline=deadline))
        await self._link.awaited(
            lambda s: s.call(self._wish, chat, prompt, deadline=deadline, on_piece=on_piece)
        )

    @property
    def _can_fall_back(self) -> bool:
        return self._link.settings.fall_back and not self._local.needs_download

    def _instead(self, error: Exception) -> LanguageModel:
        if not self._can_fall_back:
            raise error
        note_fallback(self.spec, error)
        return self._local
