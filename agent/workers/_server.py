"""The connection to the NATS server, and the two streams on it."""

import asyncio
import logging
import os
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from nats import errors
from nats.aio.client import Client
from nats.js import JetStreamContext, api
from nats.js import errors as js_errors
from nats.js.object_store import ObjectStore

from agent.settings import WORKERS_PASSWORD_VARIABLE, WorkersSettings
from agent.workers._messages import BUCKET, EXPIRY, JOBS, LARGEST_JOB, LARGEST_OBJECT
from graph_store import TourgraphError
from modules.protocols.errors import ServiceUnavailableError

log = logging.getLogger(__name__)
# nats-py's way of starting TLS makes asyncio warn of this at the end of every connection.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received()" not in str(record.msg))

NATS_ERRORS = (errors.Error, TimeoutError, OSError)
_MEGABYTE = 2**20
_JOBS_ROOM, _BUCKET_ROOM = 32 * _MEGABYTE, 256 * _MEGABYTE
_CONNECT_SECONDS, _TRANSFER_SECONDS = 2, 60.0


class RefusedError(ServiceUnavailableError):
    """Waiting will not help: the settings, here or on the server, have to change."""


class _HungUpError(Exception):
    """The server greeted us, and closed the connection during the login."""


@dataclass(frozen=True)
class Connection:
    client: Client
    streams: JetStreamContext
    objects: ObjectStore

    async def put(self, name: str, data: bytes) -> None:
        await self.objects.put(name, data)

    async def get(self, name: str) -> bytes:
        async with asyncio.timeout(_TRANSFER_SECONDS):
            info = await self.objects.get_info(name)
            if (info.size or 0) > LARGEST_OBJECT or info.is_link():
                raise too_large()
            return bytes((await self.objects.get(name)).data or b"")

    async def delete(self, name: str) -> None:
        """What cannot be deleted now will expire."""
        with suppress(*NATS_ERRORS):
            await self.objects.delete(name)

    async def lost(self) -> None:
        # The client's own callback never comes while it has unsent data for a dead server.
        while self.client.is_connected:  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    async def close(self) -> None:
        await _close(self.client)


def too_large() -> TourgraphError:
    return TourgraphError(f"workers take and give at most {LARGEST_OBJECT // 10**6} MB at a time")


@contextmanager
def as_unavailable() -> Iterator[None]:
    try:
        yield
    except NATS_ERRORS as error:
        raise ServiceUnavailableError(f"the NATS server failed: {_cause(error)}") from None


async def connect(settings: WorkersSettings) -> Connection:
    """It never reconnects by itself, since a server that has restarted lacks the streams."""
    # A refusal may come as a bare hang-up, but so may a server's end. Only a refusal repeats.
    for _ in range(3):
        with suppress(_HungUpError):
            return await _connect(settings)
    raise _login_refused(settings)


async def _connect(settings: WorkersSettings) -> Connection:
    client, url = Client(), str(settings.url)
    problems: list[Exception] = []

    async def note(error: Exception) -> None:
        problems[:] = [error]
        if "permissions violation" in str(error):
            log.warning("the NATS server at %s reports a %s", url, _cause(error))

    try:
        await client.connect(
            url,
            name="tourgraph",
            tls=_tls(settings),
            user=settings.user,
            password=_password(settings),
            user_credentials=_credentials(settings.credentials),
            error_cb=note,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            connect_timeout=_CONNECT_SECONDS,
            ping_interval=5,
        )
        if not client.is_connected:
            raise _HungUpError
        streams = client.jetstream()
        await _declare(streams)
        return Connection(client, streams, await streams.object_store(BUCKET))
    except BaseException as error:
        # Closing reports errors of its own, which would hide the cause.
        cause, was_greeted = next(iter(problems), None), client.client_id is not None
        await _close(client)
        if isinstance(error, TourgraphError | _HungUpError) or not isinstance(error, Exception):
            raise
        if was_greeted and isinstance(error, ConnectionError):
            raise _HungUpError from None
        raise _explained(cause or error, settings) from None


async def _declare(streams: JetStreamContext) -> None:
    """In memory only: what reached the server's disk would be out of reach of `forget`."""
    memory = api.StorageType.MEMORY
    async with _unless_declared(streams, JOBS):
        await streams.add_stream(
            name=JOBS,
            subjects=["tourgraph.jobs.*"],
            retention=api.RetentionPolicy.WORK_QUEUE,
            discard=api.DiscardPolicy.NEW,
            storage=memory,
            max_age=EXPIRY,
            max_bytes=_JOBS_ROOM,
            max_msg_size=LARGEST_JOB,
        )
    async with _unless_declared(streams, f"OBJ_{BUCKET}"):
        await streams.create_object_store(
            BUCKET, storage=memory, ttl=EXPIRY, max_bytes=_BUCKET_ROOM
        )


@asynccontextmanager
async def _unless_declared(streams: JetStreamContext, name: str) -> AsyncIterator[None]:
    """Declaring a stream again fails if it has other limits, or would not fit twice."""
    try:
        yield
    except js_errors.APIError as error:
        try:
            await streams.stream_info(name)
        except js_errors.NotFoundError:
            raise error from None


async def _close(client: Client) -> None:
    with suppress(Exception):  # A client that never connected fails in many ways.
        async with asyncio.timeout(1):
            await client.close()


def _tls(settings: WorkersSettings) -> ssl.SSLContext | None:
    """With a context, the client refuses a server without TLS."""
    if not (settings.ca or settings.certificate or settings.key):
        return None
    file = settings.ca
    try:
        context = ssl.create_default_context(cafile=file)
        if file := settings.certificate or settings.key:
            context.load_cert_chain(file, settings.key, password="")
    except ssl.SSLError:
        key = "" if file == settings.ca else " with a key that needs no password"
        raise RefusedError(f"{file} is not a PEM certificate{key}") from None
    except OSError as error:
        named = file if file == settings.ca or not settings.key else f"{file} or {settings.key}"
        raise RefusedError(f"cannot read {named}: {error.strerror}") from None
    return context


def _password(settings: WorkersSettings) -> str | None:
    password = os.environ.get(WORKERS_PASSWORD_VARIABLE) or None
    if bool(settings.user) != bool(password):
        raise RefusedError(f"workers.user and {WORKERS_PASSWORD_VARIABLE} must be set together")
    return password


def _credentials(file: Path | None) -> Path | None:
    if file is None:
        return None
    try:
        text = file.read_bytes()
    except OSError as error:
        raise RefusedError(f"cannot read {file}: {error.strerror}") from None
    if b"BEGIN NATS USER JWT" not in text or b"BEGIN USER NKEY SEED" not in text:
        raise RefusedError(f"{file} is not a NATS credentials file")
    if not find_spec("nkeys"):
        raise RefusedError("a credentials file needs the package nkeys; install it with pip")
    return file


def _explained(error: Exception, settings: WorkersSettings) -> ServiceUnavailableError:
    server, cause = f"the NATS server at {settings.url}", _cause(error)
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = error.verify_message
        return RefusedError(f"{server} is not trusted ({cause}); check workers.ca and the host")
    if isinstance(error, errors.SecureConnWantedError):
        return RefusedError(f"{server} offers no TLS")
    wants_certificate = isinstance(error, ssl.SSLError) and "CERTIFICATE" in str(error.reason)
    if wants_certificate or "authorization violation" in cause.lower():
        return _login_refused(settings)
    if "permissions violation" in cause:
        return RefusedError(f"{server} reports a {cause}")
    if isinstance(error, errors.NoRespondersError | js_errors.ServiceUnavailableError):
        return RefusedError(f"{server} has no JetStream; start it with --jetstream")
    if isinstance(error, js_errors.APIError):
        room = (_JOBS_ROOM + _BUCKET_ROOM) // _MEGABYTE
        return RefusedError(f"{server} cannot make streams of {room} MB in memory: {cause}")
    if not isinstance(error, NATS_ERRORS) and settings.credentials:
        return RefusedError(f"{settings.credentials} is damaged")
    return ServiceUnavailableError(f"cannot reach {server}: {cause}")


def _login_refused(settings: WorkersSettings) -> RefusedError:
    return RefusedError(
        f"the NATS server at {settings.url} refused the login; check workers.user and "
        f"{WORKERS_PASSWORD_VARIABLE}, workers.credentials, or workers.certificate"
    )


def _cause(error: Exception) -> str:
    if isinstance(error, js_errors.APIError) and error.description:
        return error.description
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    return str(error).removeprefix("nats: ") or "it does not answer"
