"""The command for a machine that runs models for others."""

import asyncio
import signal
from contextlib import ExitStack, suppress
from typing import Annotated

from typer import Option

from agent.cli import _options as options
from agent.cli._host import RecognizerSpec
from graph_store import TourgraphError


def worker(
    nats: Annotated[
        str | None, Option(metavar="URL", help="The server: nats://HOST:4222, or tls://HOST:4222.")
    ] = None,
    service: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="detector, speech or language; repeat it.  [default: all]"),
    ] = None,
    recognizer: RecognizerSpec = None,
    llm: options.Llm = None,
    metrics: Annotated[
        str | None, Option(metavar="[HOST:]PORT", help="Serve Prometheus metrics there.")
    ] = None,
    settings: options.SettingsFile = None,
) -> None:
    """Run models for daemons on other machines. It serves those that name the same models."""
    from agent.monitoring.worker import WorkerMetrics
    from agent.workers import Services, Worker, open_services

    chosen = options.settings_from(
        settings,
        workers__url=nats,
        workers__services=",".join(service) if service else None,
        hearing__recognizer=recognizer,
        llm=llm,
    )
    if chosen.workers.url is None:
        raise TourgraphError("a worker needs a NATS server; give one with --nats URL")
    if (services := open_services(chosen, chosen.workers.services)) == Services():
        raise TourgraphError(
            "there is nothing to run; give a --service, or an --llm that is not none"
        )
    counters = WorkerMetrics()
    running = Worker(chosen, services, around_job=counters.request)
    counters.connected.set_function(lambda: running.is_serving)

    async def until_signalled() -> None:
        work = asyncio.create_task(running.run())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, work.cancel)
        with suppress(asyncio.CancelledError):
            await work

    with ExitStack() as stack:
        if metrics:
            stack.enter_context(counters.served(metrics))
        asyncio.run(until_signalled())
