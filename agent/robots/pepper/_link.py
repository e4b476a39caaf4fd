"""One qi session as seen from asyncio: calls with deadlines, a heartbeat and a safe end."""

import asyncio
import atexit
import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from agent.robots._qi import load_qi
from agent.robots.pepper._address import Address, Login, advice
from modules.protocols.robot import RobotError
from modules.services.threads import in_thread

CONNECT_SECONDS = 6.0
CALL_SECONDS = 6.0
HEARTBEAT_SECONDS = 1.0
FROZEN_SECONDS = 4.0
_SETTLE_SECONDS = 0.2

_SERVICES = (
    "ALAnimatedSpeech",
    "ALAudioDevice",
    "ALAutonomousLife",
    "ALBasicAwareness",
    "ALLeds",
    "ALMemory",
    "ALMotion",
    "ALTabletService",
    "ALTextToSpeech",
    "ALVideoDevice",
)


class RefusedError(RobotError):
    """The robot answered, with an error."""


class Link:
    """Used for one connection only, because qi's proxies do not survive a reconnection."""

    def __init__(self, wanted: Collection[str] = _SERVICES) -> None:
        self._wanted = wanted
        self._loop = asyncio.get_running_loop()
        self._session = load_qi().Session()
        self._services: dict[str, Any] = {}
        self._signals: list[tuple[Any, Any, int]] = []
        self._offered: list[int] = []
        self._heartbeat: asyncio.Task[None] | None = None
        self.broken: asyncio.Future[str] = self._loop.create_future()
        """Done, with the cause, once no call can get through."""
        self.lost: asyncio.Future[str] = self._loop.create_future()
        """Done, with the cause, once it is broken or only a new link could use all the robot."""
        # A callback that arrives while Python shuts down aborts the process.
        atexit.register(self._shut)

    async def open(self, address: Address, login: Login | None) -> None:
        if login:
            self._session.setClientAuthenticatorFactory(login)
        try:
            connecting = self._session.connect(str(address), _async=True)
            await self.result(connecting, "connecting", CONNECT_SECONDS)
        except (RobotError, RuntimeError) as error:
            cause = _explain(str(error), address, login)
            self._break(cause)
            raise RobotError(cause) from None

        session = self._session
        self._watch(session, session.disconnected, lambda *_: self._break("the link was closed"))
        self._watch(session, session.serviceRegistered, self._service_came)
        self._watch(session, session.serviceUnregistered, self._service_went)
        await asyncio.gather(*map(self._fetch, self._wanted))
        self.check()

    def watch_over(self, other: "Link") -> None:
        """Start the heartbeat, which stands for `other` too. If either breaks, both do."""
        if not self._services:
            self._break("the robot offers none of NAOqi's services; it may still be starting")
        self.check()
        self.broken.add_done_callback(lambda cause: other._break(cause.result()))
        other.broken.add_done_callback(lambda cause: self._break(cause.result()))
        self._heartbeat = asyncio.create_task(self._beat())

    def renew(self, cause: str) -> None:
        """Ask for a new connection, because what the robot can do has changed."""
        if not self.lost.done():
            self.lost.set_result(cause)

    async def close(self) -> None:
        self._break("the connection was closed")
        if self._heartbeat:
            self._heartbeat.cancel()
            await asyncio.wait([self._heartbeat])
        with suppress(TimeoutError):
            await asyncio.wait_for(in_thread(self._shut), 2)

    def has(self, service: str) -> bool:
        return service in self._services

    def check(self) -> None:
        if self.broken.done():
            raise RobotError(f"the robot is not connected: {self.broken.result()}")

    async def call(self, name: str, *arguments: object, within: float = CALL_SECONDS) -> Any:
        """Call a method that is named as in `ALMotion.stopMove`."""
        return await self.result(self.start(name, *arguments), name, within)

    def start(self, name: str, *arguments: object) -> Any:
        """Send a call, and return qi's future for it."""
        self.check()
        service, method = name.split(".")
        if not self.has(service):
            raise RefusedError(f"the robot has no {service} service")
        try:
            return getattr(self._services[service], method)(*arguments, _async=True)
        except (AttributeError, RuntimeError) as error:
            raise RefusedError(f"{name} failed: {error}") from error

    async def result(self, future: Any, what: str, within: float = CALL_SECONDS) -> Any:
        finished: asyncio.Future[Any] = self._loop.create_future()
        notify = self.on_loop(finished.set_result)
        future.addCallback(lambda _: notify(None))
        await asyncio.wait(
            [finished, self.broken], timeout=within, return_when=asyncio.FIRST_COMPLETED
        )
        self.check()
        # qi's own word counts, so that a stalled event loop is not taken for a frozen robot.
        if not future.isFinished():
            raise RobotError(f"{what} got no answer within {within:.0f} s")
        try:
            return future.value()
        except RuntimeError as error:
            raise RefusedError(f"{what} failed: {' '.join(str(error).split())}") from error

    async def stop(self, running: Any, method: str, within: float) -> None:
        """End a call with `method`. Cancelling qi's future leaves the robot talking or rolling."""
        with suppress(RobotError, TimeoutError):
            async with asyncio.timeout(within):
                # Repeated, because it can overtake the call that it is meant to stop.
                while running is not None and not running.isFinished():
                    await self.call(method)
                    with suppress(RobotError):
                        await self.result(running, method, 0.1)

    def on_loop(self, callback: Callable[..., object]) -> Callable[..., None]:
        """A function for qi's threads that has the event loop run `callback`."""

        def forward(*arguments: object) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(callback, *arguments)

        return forward

    async def subscribe(self, event: str, callback: Callable[[Any], None]) -> None:
        """`callback` gets the event's values, on qi's threads."""
        subscriber = await self.call("ALMemory.subscriber", event)
        try:
            signal = subscriber.signal
            connecting = signal.connect(callback, _async=True)
        except (AttributeError, RuntimeError) as error:
            raise RefusedError(f"watching {event} failed: {error}") from error
        number = await self.result(connecting, f"watching {event}")
        # Delivery ends silently if the subscriber is dropped.
        self._signals.append((subscriber, signal, number))

    async def offer(self, name: str, service: object, address: Address) -> list[str]:
        """Let the robot call `service`, and return the addresses that it is told to use."""
        try:
            # Without this, qi would listen on loopback, out of the robot's reach.
            if not self._session.endpoints():
                await self.result(self._session.listen(str(address), _async=True), "listening")
            registering = self._session.registerService(name, service, _async=True)
        except RuntimeError as error:
            raise RefusedError(str(error)) from error
        self._offered.append(await self.result(registering, "registering"))
        return [str(endpoint) for endpoint in self._session.endpoints()]

    def _watch(self, owner: Any, signal: Any, callback: Callable[..., object]) -> None:
        self._signals.append((owner, signal, signal.connect(self.on_loop(callback))))

    async def _fetch(self, name: str) -> None:
        with suppress(RobotError):
            self._services[name] = await self.result(self._session.service(name, _async=True), name)

    def _service_came(self, _number: int, name: str) -> None:
        # A robot that is starting accepts connections before its services are up.
        if name in self._wanted:
            self.renew(f"the robot's {name} service has just started")

    def _service_went(self, _number: int, name: str) -> None:
        self._services.pop(name, None)

    def _break(self, cause: str) -> None:
        for future in (self.broken, self.lost):
            if not future.done():
                future.set_result(cause)

    async def _beat(self) -> None:
        """To qi, a frozen robot looks connected for half a minute."""
        while not self.broken.done():
            await asyncio.sleep(HEARTBEAT_SECONDS)
            try:
                if self.has("ALMemory"):
                    await self.call("ALMemory.ping", within=FROZEN_SECONDS)
                else:
                    await self.result(self._session.services(_async=True), "ping", FROZEN_SECONDS)
            except RefusedError:
                pass  # An error is an answer too.
            except (RobotError, RuntimeError):
                self._break(f"the link is frozen: no answer for {FROZEN_SECONDS:.0f} s")

    def _shut(self) -> None:
        """Each step and the pause are needed for the process to exit without a crash."""
        atexit.unregister(self._shut)
        pending = []
        for _, signal, number in self._signals:
            with suppress(RuntimeError):
                pending.append(signal.disconnect(number, _async=True))
        for number in self._offered:
            with suppress(RuntimeError):
                pending.append(self._session.unregisterService(number, _async=True))
        deadline = time.monotonic() + 0.5
        for future in pending:
            future.wait(max(1, round((deadline - time.monotonic()) * 1000)))
        with suppress(RuntimeError):
            self._session.close()
        time.sleep(_SETTLE_SECONDS)
        self._signals.clear()
        self._services.clear()


def _explain(cause: str, address: Address, login: Login | None) -> str:
    # qi mostly reports a refused login as a bare "disconnected".
    if address.scheme == "tcps" and re.search("disconnected|authenticat", cause, re.IGNORECASE):
        why = f"the password for {login.user} is wrong" if login else "it is given no password"
        return (
            f"the robot at {address} hung up, as it does when {why}; "
            f"put its password in TOURGRAPH_ROBOT_PASSWORD. {advice(address)}"
        )
    return f"cannot reach the robot at {address}: {cause.rstrip('.')}. {advice(address)}"
