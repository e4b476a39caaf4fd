"""Hands what the robot sends to whoever is listening at the time."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

from agent.robots.pepper._link import Link

T = TypeVar("T")

# Over a minute of sound. A listener that stalls for longer loses the oldest.
_BACKLOG = 1000
_PARTS = 4


class Feed(Generic[T]):
    def __init__(self, link: Link) -> None:
        self._link = link
        self._queues: list[asyncio.Queue[T | None]] = []
        link.broken.add_done_callback(lambda _: self.put(None))

    @property
    def listeners(self) -> int:
        return len(self._queues)

    def put(self, item: T | None) -> None:
        for queue in self._queues:
            if queue.full():
                queue.get_nowait()
            queue.put_nowait(item)

    @contextmanager
    def listen(self) -> Iterator[asyncio.Queue[T | None]]:
        queue: asyncio.Queue[T | None] = asyncio.Queue(_BACKLOG)
        self._queues.append(queue)
        try:
            yield queue
        finally:
            self._queues.remove(queue)

    async def next(self, queue: asyncio.Queue[T | None], within: float | None = None) -> T | None:
        """None if nothing comes in time. Raises once the link is broken."""
        self._link.check()
        item = None
        # In parts, so that a stall of this process cannot use up the whole wait.
        for _ in range(_PARTS):
            with suppress(TimeoutError):
                async with asyncio.timeout(within and within / _PARTS):
                    item = await queue.get()
                break
        self._link.check()
        return item
