"""Asking as a visitor, now and then, whether or not a daemon has the store just now."""

import asyncio
import time
from pathlib import Path

from agent.client._client import DaemonClient
from agent.runtime import Reply, Runtime
from agent.settings import Settings
from graph_store import Store, StoreBusyError

_PATIENCE_SECONDS = 10.0


class Asker:
    """Holds the writer's lock only while it answers, so a daemon can start at any other time."""

    def __init__(self, store: Path, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._turn = asyncio.Lock()
        self._resting: tuple[Runtime, int] | None = None
        """The last runtime, with its models loaded, and the change at which it let go."""

    async def ask(self, text: str, conversation: str) -> Reply:
        async with self._turn:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while True:
                if daemon := DaemonClient.of(self._store, self._settings):
                    self._resting = None
                    return await _last_word(daemon, text, conversation)
                try:
                    return await self._ask_alone(text, conversation)
                except StoreBusyError:
                    # A daemon that starts or stops has the lock for a moment without listening.
                    if time.monotonic() >= deadline:
                        raise
                await asyncio.sleep(0.2)

    async def _ask_alone(self, text: str, conversation: str) -> Reply:
        async with self._runtime() as runtime:
            await runtime.settle()
            reply = await _last_word(runtime, text, conversation)
            await runtime.settle()
            seq = runtime.store.view().seq
        self._resting = runtime, seq
        return reply

    def _runtime(self) -> Runtime:
        """Modules remember what they have read, so theirs is reused only if nobody else wrote."""
        resting, self._resting = self._resting, None
        with Store(self._store) as store:
            if resting and resting[1] == store.view().seq:
                return resting[0]
        return Runtime(self._store, self._settings, sees=False, create=False)


async def _last_word(talker: Runtime | DaemonClient, text: str, conversation: str) -> Reply:
    reply = await talker.ask(text, conversation, is_visitor=True)
    return (reply.has_sequel and await talker.sequel(reply.id)) or reply
