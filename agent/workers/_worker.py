"""A process that takes jobs from the queues."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, AsyncExitStack, nullcontext

from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig

from agent.settings import Settings
from agent.workers._attempt import Attempt
from agent.workers._handlers import Handler, Services, load_handlers
from agent.workers._link import PAUSE
from agent.workers._messages import EXPIRY, JOB, JOBS, ROLL_CALL, parse
from agent.workers._server import Connection, RefusedError, as_unavailable, connect
from graph_store import TourgraphError
from modules.protocols.errors import ServiceUnavailableError

log = logging.getLogger(__name__)

SECONDS_TO_REDELIVERY = 3.0
"""A job goes to another worker when its own has been silent for so long."""
_FETCH_SECONDS = 5.0


class Worker:
    def __init__(
        self,
        settings: Settings,
        services: Services,
        *,
        around_job: Callable[[str], AbstractContextManager[None]] = lambda _: nullcontext(),
    ) -> None:
        """`around_job` gets the service's name. A job's error passes through its block."""
        self._settings, self._services, self._around_job = settings, services, around_job
        self.is_serving = False

    async def run(self) -> None:
        """Until it is cancelled. It raises only if it is refused at first, or cannot load."""
        problem = None
        try:
            await (await connect(self._settings.workers)).close()
        except RefusedError:
            raise
        except ServiceUnavailableError as error:
            log.warning("waiting: %s", problem := str(error))
        async with AsyncExitStack() as stack:
            for service in (self._services.recognizer, self._services.language_model):
                if service:
                    stack.push_async_callback(service.close)
            handlers = await load_handlers(self._services, self._settings)
            while True:
                try:
                    await self._serve(await connect(self._settings.workers), handlers)
                except ServiceUnavailableError as error:
                    if self.is_serving or str(error) != problem:
                        log.warning("waiting: %s", problem := str(error))
                finally:
                    self.is_serving = False
                await asyncio.sleep(PAUSE)

    async def _serve(self, connection: Connection, handlers: list[Handler]) -> None:
        tasks = [asyncio.create_task(connection.lost())]
        try:
            with as_unavailable():
                for handler in handlers:
                    await _open_queue(connection, handler)
                    tasks.append(asyncio.create_task(self._take_jobs(connection, handler)))
                await connection.client.flush()
                self.is_serving = True
                models = {
                    handler.offer.model: None
                    for handler in handlers
                    if handler.offer.lane != "word"
                }
                log.info("Serving %s at %s", ", ".join(models), self._settings.workers.url)
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                if connection.client.is_connected:
                    done.pop().result()
            raise ServiceUnavailableError(f"lost the NATS server at {self._settings.workers.url}")
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await connection.close()

    async def _take_jobs(self, connection: Connection, handler: Handler) -> None:
        queue = await connection.streams.pull_subscribe_bind(handler.offer.queue, JOBS)
        while True:
            try:
                (message,) = await queue.fetch(1, _FETCH_SECONDS)
            except TimeoutError:
                await queue.consumer_info()  # It raises if the queue has been deleted.
                continue
            try:
                job = parse(JOB, message.data)
            except TourgraphError as error:
                log.warning("dropping a job: %s", error)
                await message.ack()
                continue
            await Attempt(connection, message, job).run(handler, self._around_job(handler.service))


async def _open_queue(connection: Connection, handler: Handler) -> None:
    offer = handler.offer

    async def answer(message: Msg) -> None:
        await message.respond(offer.model_dump_json().encode())

    config = ConsumerConfig(
        durable_name=offer.queue,
        filter_subject=offer.jobs_subject,
        ack_wait=SECONDS_TO_REDELIVERY,
        inactive_threshold=2 * EXPIRY,
    )
    await connection.streams.add_consumer(JOBS, config)
    for subject in (offer.presence_subject, ROLL_CALL):
        await connection.client.subscribe(subject, cb=answer)
