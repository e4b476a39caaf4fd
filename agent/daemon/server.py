"""Serving a daemon on loopback until a signal ends it."""

import asyncio
import json
import logging
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from agent.client import ADDRESS_FILE
from agent.daemon._daemon import Daemon
from agent.daemon.api import make_app
from graph_store import TourgraphError
from modules.services.threads import closing_task

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn would raise the signal again, before the robot has been put back.


async def serve(daemon: Daemon, stop: asyncio.Event | None = None) -> None:
    """Until `stop` is set, or without one until SIGINT, SIGTERM or SIGHUP."""
    if stop is None:
        stop = asyncio.Event()
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            asyncio.get_running_loop().add_signal_handler(getattr(signal, name), stop.set)
    with _listen(daemon.settings.port) as listener:
        async with daemon:
            port, address = listener.getsockname()[1], daemon.runtime.store.folder / ADDRESS_FILE
            config = uvicorn.Config(
                make_app(daemon), log_config=None, lifespan="off", timeout_graceful_shutdown=1
            )
            server = _Server(config)
            async with closing_task(server.serve([listener])) as serving:
                try:
                    address.write_text(json.dumps({"port": port}))
                    async with closing_task(_announce(daemon, port)):
                        await stop.wait()
                finally:
                    address.unlink(missing_ok=True)
                if daemon.link:
                    await daemon.link.speaker.interrupt()
                server.should_exit = True
                await serving


async def _announce(daemon: Daemon, port: int) -> None:
    await daemon.ready.wait()
    log.info("Ready at http://127.0.0.1:%d", port)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise TourgraphError(f"cannot listen on port {port}: {cause}; choose another") from error
