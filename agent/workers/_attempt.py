"""One job, as a worker sees it."""

import asyncio
import logging
import secrets
from contextlib import AbstractContextManager, suppress

from nats.aio.msg import Msg
from nats.errors import NoRespondersError

from agent.workers._handlers import Handler
from agent.workers._messages import ERRORS, LARGEST_OBJECT, Job
from agent.workers._server import NATS_ERRORS, Connection, as_unavailable, too_large
from graph_store import TourgraphError

log = logging.getLogger(__name__)

_HEARTBEAT, _ANSWER_SECONDS = 0.5, 10.0
_LARGEST_INLINE = 32_000


class Attempt:
    """The daemon answers all news of its job, so the worker learns when it is no longer wanted."""

    def __init__(self, connection: Connection, message: Msg, job: Job) -> None:
        self._connection, self._message, self._job = connection, message, job
        self._name = secrets.token_hex(4)
        self._objects = [job.id] if job.has_attachment else []

    async def run(self, handler: Handler, around: AbstractContextManager[None]) -> None:
        tasks: list[asyncio.Task[None]] = []
        try:
            tasks.append(asyncio.create_task(self._keep_the_job()))
            await self._tell("working")
            tasks += map(asyncio.create_task, (self._keep_in_touch(), self._work(handler, around)))
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            outcomes = [task.exception() for task in done]
            if error := all(outcomes) and outcomes[0]:
                raise error
        except NoRespondersError:
            for name in self._objects:
                await self._connection.delete(name)
        except (*NATS_ERRORS, asyncio.CancelledError) as error:
            with suppress(*NATS_ERRORS):
                await self._message.nak()  # Another worker gets it at once.
            if isinstance(error, asyncio.CancelledError):
                raise
            return
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        await self._message.ack()

    async def _work(self, handler: Handler, around: AbstractContextManager[None]) -> None:
        try:
            with around:
                result = await self._result(handler)
        except NoRespondersError:
            raise
        except Exception as error:
            if not isinstance(error, TourgraphError):
                log.debug("a job failed", exc_info=error)
                error = TourgraphError(f"a worker failed with {type(error).__name__}: {error}")
            kind = next(name for name, kind in ERRORS.items() if isinstance(error, kind))
            log.warning("a %s job failed: %s", handler.offer.lane, kind)
            await self._tell(kind, str(error)[:2000].encode(errors="replace"))
        else:
            await (self._tell("stored") if result is None else self._tell("result", result))

    async def _result(self, handler: Handler) -> bytes | None:
        """None if it is in the object store."""
        job = self._job
        with as_unavailable():
            attachment = await self._connection.get(job.id) if job.has_attachment else b""
        result = await handler.answer(job.request, attachment, self._send_piece)
        if len(result) <= _LARGEST_INLINE:
            return result
        if len(result) > LARGEST_OBJECT:
            raise too_large()
        self._objects.append(name := job.result_name(self._name))
        with as_unavailable():
            await self._connection.put(name, result)
        return None

    async def _send_piece(self, piece: str) -> None:
        await self._tell("piece", piece.encode(errors="replace"))

    async def _keep_the_job(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT)
            await self._message.in_progress()

    async def _keep_in_touch(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT)
            await self._tell("working")

    async def _tell(self, kind: str, data: bytes = b"") -> None:
        subject = f"{self._job.inbox}.{self._name}.{kind}"
        await self._connection.client.request(subject, data, timeout=_ANSWER_SECONDS)
