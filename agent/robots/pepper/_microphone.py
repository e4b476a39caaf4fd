"""The front microphone. The robot delivers its sound by calling a service on this host."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress

from agent.robots._qi import load_qi
from agent.robots.pepper._address import Address, towards
from agent.robots.pepper._chunks import RATE, Chunk, Sequencer
from agent.robots.pepper._feed import Feed
from agent.robots.pepper._link import Link, RefusedError
from modules.protocols.robot import RobotError

SILENT_SECONDS = 3.0
_STRAGGLER_SECONDS = 0.4
_FRONT, _INTERLEAVED = 3, 0


def receiver(deliver: Callable[[Chunk], None]) -> object:
    """qi publishes every callable attribute, however private, so `deliver` must not be one."""

    class Receiver:
        def processRemote(self, channels: int, samples: int, stamp: object, data: object) -> None:
            match channels, stamp, data:
                case 1, [int(seconds), int(micros)], bytearray(sound) if (
                    len(sound) == 2 * samples > 0
                ):
                    deliver(Chunk(seconds + micros / 1e6, bytes(sound)))

    # Declared as raw, the sound arrives as bytes from any sender, and never as text.
    qi = load_qi()
    qi.bind(qi.Void, [qi.Int32, qi.Int32, qi.Dynamic, qi.Buffer])(Receiver.processRemote)
    return Receiver()


class Microphone:
    def __init__(self, link: Link, listen: Address, robot: Address) -> None:
        self._link = link
        self._listen = listen
        self._robot = robot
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
        service, address = receiver(self._link.on_loop(self._feed.put)), self._listen
        try:
            address = await towards(self._robot, address)
            self._endpoints = await self._link.offer(self._name, service, address)
        except (RefusedError, OSError) as error:
            raise RobotError(
                f"cannot listen at {address} for the robot's sound ({error}); "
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
