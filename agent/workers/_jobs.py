"""One job, as the daemon sees it."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress

from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.js.errors import NoStreamResponseError

from agent.workers._messages import ERRORS, EXPIRY, JOBS, Job, Offer, Request
from agent.workers._server import NATS_ERRORS, Connection, as_unavailable
from modules.protocols.errors import ServiceUnavailableError


class Submission:
    """`withdraw` must follow `run`, however that ends.

    If its worker dies, JetStream hands the job to another, so news may come of several attempts.
    """

    def __init__(self, connection: Connection, request: Request, attachment: bytes) -> None:
        self._connection, self._attachment = connection, attachment
        self._job = Job(id=uuid.uuid4().hex, request=request)
        self._news: asyncio.Queue[tuple[str, str, bytes]] = asyncio.Queue()
        self._objects = [self._job.id] if self._job.has_attachment else []
        self._subscription: Subscription | None = None
        self._sending: asyncio.Task[int] | None = None
        self._is_over = False

    async def run(self, offer: Offer, on_piece: Callable[[str], None] | None) -> bytes:
        with as_unavailable():
            self._sending = asyncio.create_task(self._send(offer))
            # An upload that was cut short could not be deleted.
            await asyncio.shield(self._sending)
            written: dict[str, str] = {}
            given = ""
            while True:
                attempt, kind, data = await asyncio.wait_for(self._news.get(), EXPIRY)
                if kind == "piece" and on_piece:
                    text = written[attempt] = written.get(attempt, "") + _text(data)
                    # Decoding is greedy, so a second attempt should repeat what the first gave.
                    if not (text.startswith(given) or given.startswith(text)):
                        raise ServiceUnavailableError("the worker went away in mid-reply")
                    if rest := text[len(given) :]:
                        given = text
                        on_piece(rest)
                elif kind in ("result", "stored", *ERRORS):
                    self._is_over = True
                    if kind in ERRORS:
                        raise ERRORS[kind](_text(data))
                    name = self._job.result_name(attempt)
                    return data if kind == "result" else await self._connection.get(name)

    async def withdraw(self) -> None:
        """A worker stops once it finds that nobody listens."""
        serial = None
        with suppress(*NATS_ERRORS):
            serial = await self._sending if self._sending else None
        with suppress(*NATS_ERRORS):
            if self._subscription:
                await self._subscription.unsubscribe()
            if serial and not self._is_over:
                await self._connection.streams.delete_msg(JOBS, serial)
        for name in self._objects:
            await self._connection.delete(name)

    async def _send(self, offer: Offer) -> int:
        connection, job = self._connection, self._job
        self._subscription = await connection.client.subscribe(f"{job.inbox}.*.*", cb=self._take)
        try:
            if job.has_attachment:
                await connection.put(job.id, self._attachment)
            data = job.model_dump_json().encode()
            return int((await connection.streams.publish(offer.jobs_subject, data)).seq)
        except NoStreamResponseError:
            await connection.close()  # Connecting again makes the stream again.
            raise

    async def _take(self, message: Msg) -> None:
        *_, attempt, kind = message.subject.split(".")
        if kind == "stored":
            self._objects.append(self._job.result_name(attempt))
        await message.respond(b"")
        self._news.put_nowait((attempt, kind, message.data))


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
