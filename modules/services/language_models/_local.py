"""A blocking engine as an asynchronous language model, with deadlines and cancellation."""

import asyncio
import math
import threading
import time
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import suppress

from graph_store import TourgraphError
from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.protocols.language import ChatRequest
from modules.services.language_models._decoder import Decoder
from modules.services.language_models._engine import Check, Source
from modules.services.language_models._worker import Worker, abandonable, is_exiting

_Work = Callable[[Decoder, Check], Iterable[str] | None]


class LocalModel:
    def __init__(self, spec: str, source: Source) -> None:
        self.spec = spec
        self.has_grammar = source.has_grammar
        self._source = source
        self._worker = Worker()
        self._closed = threading.Event()
        self._decoder: Decoder | None = None

    @property
    def needs_download(self) -> bool:
        return self._decoder is None and self._source.needs_download()

    async def load(self) -> None:
        async for _ in self._call(lambda decoder, check: None, math.inf):
            pass

    async def prepare(self, request: ChatRequest) -> None:
        async for _ in self._call(lambda d, check: d.prepare(request, check), request.deadline):
            pass

    def stream(self, request: ChatRequest) -> AsyncGenerator[str, None]:
        return self._call(lambda d, check: d.reply(request, check), request.deadline)

    async def loss(self, request: ChatRequest, reply: str, *, reuse: bool = True) -> float:
        found: list[float] = []

        def work(decoder: Decoder, check: Check) -> None:
            found.append(decoder.loss(request, reply, reuse, check))

        async for _ in self._call(work, request.deadline):
            pass
        return found[0]

    async def close(self) -> None:
        # Calls made so far hold the old event; a later call loads the model again.
        self._closed.set()
        self._closed = threading.Event()
        loop, freed = asyncio.get_running_loop(), asyncio.Event()

        def free() -> None:
            decoder, self._decoder = self._decoder, None
            if decoder is not None:
                decoder.close()
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(freed.set)

        self._worker.submit(free)
        await freed.wait()

    async def _call(self, work: _Work, seconds: float) -> AsyncGenerator[str, None]:
        loop, end = asyncio.get_running_loop(), time.monotonic() + seconds
        results: asyncio.Queue[str | Exception | None] = asyncio.Queue()
        closed, abandoned = self._closed, threading.Event()
        late = DeadlineError(f"{self.spec} did not finish within {seconds:g} s.")

        def check_open() -> None:
            if closed.is_set() or is_exiting():
                raise ServiceUnavailableError(f"{self.spec} was closed.")

        def check() -> None:
            check_open()
            if abandoned.is_set() or time.monotonic() >= end:
                raise late

        def send(result: str | Exception | None) -> None:
            try:
                loop.call_soon_threadsafe(results.put_nowait, result)
            except RuntimeError:  # The loop has closed.
                abandoned.set()

        def job() -> None:
            try:
                check()
                # Loading outlives the call, or calls with short deadlines would never get a model.
                decoder = self._loaded(check_open)
                check()
                for piece in work(decoder, check) or ():
                    send(piece)
            except TourgraphError as error:
                send(error)
            except Exception as error:
                cause = " ".join(str(error).split()) or type(error).__name__
                failure = ServiceUnavailableError(f"{self.spec} failed: {cause}")
                failure.__cause__ = error
                send(failure)
            else:
                send(None)

        self._worker.submit(job)
        try:
            while True:
                try:
                    async with asyncio.timeout(None if end == math.inf else end - time.monotonic()):
                        result = await results.get()
                except TimeoutError:
                    raise late from None
                if result is None:
                    return
                if isinstance(result, Exception):
                    raise result
                yield result
        finally:
            abandoned.set()

    def _loaded(self, check: Check) -> Decoder:
        if self._decoder is None:
            path = abandonable(self._source.fetch, check)
            check()
            self._decoder = Decoder(self._source.open(path, check))
        return self._decoder
