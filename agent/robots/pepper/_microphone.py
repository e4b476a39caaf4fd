"""The front microphone. The robot delivers its sound by calling a service on this host."""

import ast
import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import suppress

from agent.robots.pepper._address import Address
from agent.robots.pepper._chunks import RATE, Chunk, Sequencer
from agent.robots.pepper._feed import Feed
from agent.robots.pepper._link import Link, RefusedError
from modules.protocols.robot import RobotError

SILENT_SECONDS = 3.0
_STRAGGLER_SECONDS = 0.4
_FRONT, _INTERLEAVED = 3, 0


class _Receiver:
    def __init__(self, deliver: Callable[[Chunk], None]) -> None:
        self.__deliver = deliver  # qi publishes every callable that is less private.

    # No declared types, as in Aldebaran's example: that form is known to suit real robots.
    def processRemote(
        self, channels: int, samples: int, stamp: Sequence[int], buffer: str | bytearray
    ) -> None:
        size = 2 * channels * samples
        data = buffer.encode() if isinstance(buffer, str) else bytes(buffer)
        if isinstance(buffer, str) and len(data) != size:
            # Bytes from a Python sender arrive as their repr, unless they are valid UTF-8.
            data = ast.literal_eval(buffer)
        if channels == 1 and isinstance(data, bytes) and len(data) == size > 0:
            self.__deliver(Chunk(stamp[0] + stamp[1] / 1e6, data))


class Microphone:
    def __init__(self, link: Link, listen: Address) -> None:
        self._link = link
        self._listen = listen
        self._name = ""
        self._feed = Feed[Chunk](link)
        self._endpoints: list[str] = []
        self._switching = asyncio.Lock()
        self._subscribed = False

    async def sound(self) -> AsyncGenerator[bytes, None]:
        try:
            with self._feed.listen() as queue:
                await self._start()
                sequencer = Sequencer()
                while True:
                    waiting = sequencer.waiting
                    within = _STRAGGLER_SECONDS if waiting else SILENT_SECONDS
                    chunk = await self._feed.next(queue, within)
                    if chunk is None and not waiting:
                        raise await self._no_call_back(f"no sound came for {within:.0f} s")
                    for samples in sequencer.add(chunk) if chunk else sequencer.flush():
                        yield samples
        finally:
            if not self._feed.listeners:
                await self.close()

    async def close(self) -> None:
        async with self._switching:
            if self._subscribed:
                self._subscribed = False
                with suppress(RobotError):
                    await self._link.call("ALAudioDevice.unsubscribe", self._name, within=2)

    async def _start(self) -> None:
        async with self._switching:
            if not self._endpoints:
                await self._offer()
            if self._subscribed:
                return
            try:
                await self._link.call(
                    "ALAudioDevice.setClientPreferences", self._name, RATE, _FRONT, _INTERLEAVED
                )
                subscribing = self._link.start("ALAudioDevice.subscribe", self._name)
                self._subscribed = True
                try:
                    await self._link.result(subscribing, "ALAudioDevice.subscribe")
                except asyncio.CancelledError:
                    # Otherwise the order to unsubscribe could overtake it.
                    with suppress(RobotError):
                        await self._link.result(subscribing, "ALAudioDevice.subscribe", 1)
                    raise
            except RobotError as error:
                raise await self._no_call_back(str(error)) from error

    async def _offer(self) -> None:
        # The name of a killed process, or of a cancelled attempt, stays taken.
        self._name = f"tourgraph_{secrets.token_hex(4)}"
        receiver = _Receiver(self._link.on_loop(self._feed.put))
        try:
            self._endpoints = await self._link.offer(self._name, receiver, self._listen)
        except RefusedError as error:
            raise RobotError(
                f"cannot listen at {self._listen} for the robot's sound ({error}); "
                "choose an address of this host and a free port"
            ) from error

    async def _no_call_back(self, cause: str) -> RobotError:
        # A link that is down is the likelier cause, and raises its own error here.
        with suppress(RefusedError):
            await self._link.call("ALAudioDevice.ping")
        return RobotError(
            f"the robot cannot call back to {', '.join(self._endpoints)} with its sound ({cause}). "
            "Let it through this host's firewall, on a fixed listening port if need be; "
            "a container needs the host's network. Everything but hearing still works"
        )
