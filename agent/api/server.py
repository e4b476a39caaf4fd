"""Serving a daemon until a signal ends it."""

import asyncio
import json
import logging
import os
import signal
import socket
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any
from urllib.parse import quote

import uvicorn

from agent.api.access import Access, new_token
from agent.api.app import make_app
from agent.api.certificate import fingerprint, own_certificate
from agent.client import ADDRESS_FILE
from agent.daemon import Daemon, is_loopback
from agent.monitoring import logs, systemd
from agent.settings import TOKEN_VARIABLE, ConsoleSettings
from graph_store import TourgraphError, write_private
from modules.services.threads import closing_task

log = logging.getLogger(__name__)

_LOOPBACK, _ANY = "127.0.0.1", "0.0.0.0"
_SHORTEST_TOKEN = 16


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
    async with serving(daemon) as links, closing_task(_announce(daemon, links)):
        await stop.wait()
        systemd.notify("STOPPING=1")


@asynccontextmanager
async def serving(daemon: Daemon) -> AsyncIterator[list[str]]:
    """Runs the daemon with its servers, and gives the console's links: this machine's first."""
    console = daemon.settings.console
    is_shared = console.host not in (_LOOPBACK, "localhost")
    access = Access(_token(is_printed=is_shared), is_shared)
    async with AsyncExitStack() as stack:
        first = _ANY if console.host == _ANY else _LOOPBACK
        plain = [stack.enter_context(_listen(first, daemon.settings.port))]
        port = plain[0].getsockname()[1]
        if is_shared and console.host != _ANY:
            plain.append(stack.enter_context(_listen(console.host, port)))
        links = [f"http://{_LOOPBACK}:{port}"]
        listeners: list[tuple[list[socket.socket], dict[str, Any]]] = [(plain, {})]
        if is_shared:
            secure_port = port + 1 if daemon.settings.port else 0
            secure = stack.enter_context(_listen(console.host, secure_port))
            hosts = [*console.names, *_addresses(console.host)]
            listeners.append(([secure], _tls(console, hosts)))
            # A token that the user chose is a lasting secret, and stays out of the log.
            secret = "TOKEN" if os.environ.get(TOKEN_VARIABLE) else quote(access.token)
            shown = (f"[{host}]" if ":" in host else host for host in hosts)
            links += [f"https://{h}:{secure.getsockname()[1]}/?token={secret}" for h in shown]
        await stack.enter_async_context(daemon)
        app = make_app(daemon, access)
        for sockets, options in listeners:
            await stack.enter_async_context(_running(app, sockets, options))
        if daemon.link:
            stack.push_async_callback(daemon.link.speaker.interrupt)
        stack.callback(daemon.wind_down)
        address = daemon.runtime.store.folder / ADDRESS_FILE
        stack.callback(address.unlink, missing_ok=True)
        found_at = {"port": port, "token": access.token, "owner_token": access.owner_token}
        write_private(address, json.dumps(found_at).encode())
        daemon.serves_pages_at(port)
        yield links


@asynccontextmanager
async def _running(
    app: Any, sockets: list[socket.socket], options: dict[str, Any]
) -> AsyncIterator[None]:
    server = _Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
            **options,
        )
    )
    async with closing_task(server.serve(sockets)) as running:
        try:
            yield
        finally:
            server.should_exit = True
            # An event stream never ends by itself.
            for connection in list(server.server_state.connections):
                connection.transport.close()
            await running


async def _announce(daemon: Daemon, links: list[str]) -> None:
    await daemon.ready.wait()
    log.info("Ready at %s", links[0])
    for link in links[1:]:
        log.info("From other devices: %s", link)
    systemd.notify("READY=1")
    await systemd.feed_watchdog()


def _token(*, is_printed: bool) -> str:
    if is_printed and logs.wants_json() and not os.environ.get(TOKEN_VARIABLE):
        raise TourgraphError(f"set {TOKEN_VARIABLE}: JSON logs would give a new token away")
    token = os.environ.get(TOKEN_VARIABLE) or new_token()
    if len(token) < _SHORTEST_TOKEN:
        raise TourgraphError(f"{TOKEN_VARIABLE} needs at least {_SHORTEST_TOKEN} characters")
    return token


def _tls(console: ConsoleSettings, hosts: list[str]) -> dict[str, Any]:
    certificate = console.certificate or own_certificate(hosts)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, console.key)
    except OSError as error:
        cause = "it needs a certificate and its key in PEM form"
        cause = cause if isinstance(error, ssl.SSLError) else str(error.strerror)
        raise TourgraphError(f"cannot use {certificate}: {cause}") from error
    if not console.certificate:
        log.info("The self-signed certificate's SHA-256 is %s", fingerprint(certificate))
    return {"ssl_certfile": certificate, "ssl_keyfile": console.key}


def _addresses(host: str) -> list[str]:
    """Those at which other devices may reach a listener on this host."""
    if host != _ANY:
        return [host]
    import ifaddr

    found = [address.ip for adapter in ifaddr.get_adapters() for address in adapter.ips]
    return [ip for ip in found if isinstance(ip, str) and not is_loopback(ip)]


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with suppress(OverflowError):
        try:
            return socket.create_server((host, port), family=family)
        except OSError as error:
            cause = (error.strerror or "").partition(" (")[0].lower()
            raise TourgraphError(
                f"cannot listen on port {port} of {host}: {cause}; choose another"
            ) from error
    raise TourgraphError(f"there is no port {port}; choose a lower one")
