"""The stand-in's public port: a relay that can lag, freeze, drop, and demand TLS and a login.

qi's Python binding can neither serve TLS nor check a password, so both happen here.
"""

import asyncio
import re
import ssl
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

from modules.protocols.robot import RobotError

T = TypeVar("T")

HOST = "127.0.0.1"
_USER = "nao"
# A qi message: magic, id, size, version, type, flags, service, object and action.
_HEADER = struct.Struct("<4sIIHBBIII")
_REPLY, _ERROR = 2, 3
# In a reply with a frame, the layers and colour space of RGB follow a flag and the size.
_RGB, _RGB_AT = struct.pack("<ii", 3, 11), _HEADER.size + 9
_GREETING_SECONDS = 10.0


class Gateway:
    def __init__(self, port: int, inner_port: int, password: str | None) -> None:
        self._inner_port = inner_port
        self._password = password
        self._clients: set[asyncio.StreamWriter] = set()
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._one_handshake = asyncio.Lock()
        self._down_until = 0.0
        self.picture_seconds = 0.0
        tls = None if password is None else _self_signed()
        self._loop = asyncio.new_event_loop()
        try:
            starting = asyncio.start_server(self._serve, HOST, port, ssl=tls, limit=2**20)
            self._server = self._loop.run_until_complete(starting)
        except (OSError, OverflowError) as error:
            self._loop.close()
            raise RobotError(f"cannot listen on port {port} ({error}); choose another") from error
        self.url = f"{'tcps' if tls else 'tcp'}://{HOST}:{self._server.sockets[0].getsockname()[1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def connections(self) -> int:
        return len(self._clients)

    def freeze(self, frozen: bool) -> None:
        self._loop.call_soon_threadsafe(self._flowing.clear if frozen else self._flowing.set)

    def drop(self, down_for: float) -> None:
        """Cut every connection, and any new one for this many seconds."""
        self._down_until = time.monotonic() + down_for
        self._run(self._cut())

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._server.close)
        self._run(self._cut())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _cut(self) -> None:
        for client in self._clients:
            client.transport.abort()
        self._flowing.set()
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=1)

    async def _serve(self, reader: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        self._clients.add(client)
        try:
            with suppress(OSError, EOFError):
                if time.monotonic() >= self._down_until:
                    await self._relay(reader, client)
        finally:
            self._clients.discard(client)
            client.close()

    async def _relay(self, reader: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        greeting = await _message(reader)
        if self._password is not None and not (
            _holds(greeting, "auth_user", _USER) and _holds(greeting, "auth_token", self._password)
        ):
            client.write(_refusal(greeting[: _HEADER.size]))
            return
        with ExitStack() as stack:
            # qi's server may never answer again if a client hangs up before its welcome, or if
            # many hang up at once.
            async with self._one_handshake:
                replies, inner = await asyncio.open_connection(HOST, self._inner_port, limit=2**20)
                stack.callback(inner.transport.abort)
                inner.write(greeting)
                welcome = await asyncio.wait_for(_message(replies), _GREETING_SECONDS)
            await self._flowing.wait()
            client.write(welcome)
            await asyncio.gather(self._copy(reader, inner), self._copy(replies, client))

    async def _copy(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError):
            while data := await _message(source, 2**26):
                if _HEADER.unpack_from(data)[4] == _REPLY and data.startswith(_RGB, _RGB_AT):
                    # As on a weak network, all that follows on this connection waits too.
                    began = time.monotonic()
                    while time.monotonic() < began + self.picture_seconds:
                        await asyncio.sleep(0.02)  # In parts, since the time may be set anew.
                        if sink.is_closing():
                            return
                await self._flowing.wait()
                sink.write(data)
                await sink.drain()
        sink.transport.abort()


async def _message(source: asyncio.StreamReader, longest: int = 2**16) -> bytes:
    header = await source.readexactly(_HEADER.size)
    return header + await source.readexactly(min(_HEADER.unpack(header)[2], longest))


def _string(text: str) -> bytes:
    return struct.pack("<I", len(text.encode())) + text.encode()


def _holds(message: bytes, key: str, value: str) -> bool:
    """Whether a qi map has this entry. The value's type comes first: dynamic, then string."""
    name, dynamic, text = map(
        re.escape, (_string(key), _string("m"), _string("s") + _string(value))
    )
    return re.search(b"%b(?:%b)*%b" % (name, dynamic, text), message) is not None


def _refusal(request: bytes) -> bytes:
    magic, number, _, version, _, _, *target = _HEADER.unpack(request)
    body = _string("s") + _string("Authentication failed")
    return _HEADER.pack(magic, number, len(body), version, _ERROR, 0, *target) + body


def _self_signed() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        key, certificate = Path(folder, "key.pem"), Path(folder, "certificate.pem")
        command = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=stand-in -days 30"
        try:
            arguments = [*command.split(), "-keyout", str(key), "-out", str(certificate)]
            subprocess.run(arguments, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise RobotError(
                f"a stand-in with a login needs the openssl command: {error}"
            ) from error
        context.load_cert_chain(certificate, key)
    return context
