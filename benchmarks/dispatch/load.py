"""The load that every contestant gets. It needs only the standard library, as the peers use it."""

import asyncio
import gc
import itertools
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path

STAGES = ("first", "second", "third")
_WARM_UP_EVENTS = 10

Send = Callable[[str], Awaitable[str]]
"""Puts a text in, and returns it when it has come out of the last stage."""
Contestant = Callable[[Path], AbstractAsyncContextManager[Send]]


@dataclass(frozen=True)
class Trial:
    latencies: list[float]
    seconds: float
    cpu_seconds: float


def measure(contestant: Contestant, in_flight: int, seconds: float, folder: str) -> Trial:
    async def trial(scratch: Path) -> Trial:
        async with contestant(scratch) as send:
            for number in range(_WARM_UP_EVENTS):
                await send(f"warm-up {number}")
            # Nobody pays the garbage collector for what was imported.
            gc.collect()
            gc.freeze()
            try:
                return await _keep_in_flight(send, in_flight, seconds)
            finally:
                gc.unfreeze()

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        return asyncio.run(trial(Path(scratch)))


async def _keep_in_flight(send: Send, in_flight: int, seconds: float) -> Trial:
    """Each sender sends its next event when its last is finished. The last ones are waited for."""
    latencies: list[float] = []
    numbers = itertools.count()

    async def sender() -> None:
        while True:
            text, sent = f"event {next(numbers)}", time.perf_counter()
            if (received := await send(text)) != text:
                raise RuntimeError(f"{text!r} came out as {received!r}")
            finished = time.perf_counter()
            latencies.append(finished - sent)
            if finished - started > seconds:
                return

    started, cpu = time.perf_counter(), time.process_time()
    await asyncio.gather(*(sender() for _ in range(in_flight)))
    return Trial(latencies, time.perf_counter() - started, time.process_time() - cpu)
