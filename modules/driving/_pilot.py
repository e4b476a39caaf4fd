"""The only part that moves the robot: it carries out one committed `motion` at a time."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from graph_store import Change, GraphView, MemoryCache, Node, StoreError, TourgraphError
from graph_store.records import ActionRecord, Result
from modules.driving._errors import CannotDriveError, LostError
from modules.driving._reckoning import STILL, Reckoning
from modules.driving._steering import Steering
from modules.driving._stopping import TOLD_TO_STOP
from modules.protocols.channel import Channel
from modules.protocols.driving import DRIVING, HALT_TOPIC, Point
from modules.protocols.plans import new_outcome, speak
from modules.protocols.robot import Planar, RobotError, Wheels
from modules.services.threads import in_thread
from modules.services.wayfinding.ground import WIDTH
from modules.services.wayfinding.ground_poses import compose, effort, step_between
from modules.services.wayfinding.whereabouts import Whereabouts

log = logging.getLogger(__name__)

_WATCH_EVERY = 0.5


class Host(Protocol):
    def view(self) -> GraphView: ...
    async def add(self, change: Change, *, author: str = ...) -> int: ...


@dataclass(frozen=True)
class _Connection:
    wheels: Wheels
    host: Host
    until_said: Callable[[], Awaitable[None]]


class Pilot:
    """It can drive only while `run` runs, which no import or replay does."""

    def __init__(
        self, memory: MemoryCache, channel: Channel, *, is_allowed: bool, speed: float
    ) -> None:
        self.reckoning = Reckoning(memory)
        self.is_allowed = is_allowed
        self.under_way, self.at_rest = asyncio.Event(), asyncio.Event()
        self.at_rest.set()
        self.halted_at = -math.inf
        """What was ordered before this time does not start."""
        self.halted_for = TOLD_TO_STOP
        self._channel = channel
        self._speed = speed
        self._connection: _Connection | None = None
        self._last_begun = 0
        self._motion: asyncio.Task[None] | None = None
        self._steering: asyncio.Task[None] | None = None
        self._cut_short: tuple[Result, str] | None = None

    @property
    def can_drive(self) -> bool:
        return self._connection is not None

    async def run(
        self, wheels: Wheels, host: Host, until_said: Callable[[], Awaitable[None]]
    ) -> None:
        """For as long as one connection lasts. It sets off only after `until_said`."""
        if not self.is_allowed:
            raise TourgraphError("motion is not allowed")
        self._connection = connection = _Connection(wheels, host, until_said)
        try:
            with self._channel.listen(HALT_TOPIC, self.halt):
                await self._watch(connection)
        finally:
            self._connection = None
            await self.end("interrupted", "I lost the link to my wheels.")
            self.reckoning.note_cut()

    def halt(self, reason: str) -> None:
        """It waits for nothing."""
        self.refuse_orders_before(time.time(), reason)
        self._cut("stopped", reason)

    def refuse_orders_before(self, when: float, reason: str = TOLD_TO_STOP) -> None:
        if when > self.halted_at:
            self.halted_at, self.halted_for = when, reason

    def retire(self) -> None:
        self.refuse_orders_before(math.inf)
        self._cut("interrupted", "I was shut down.")

    async def end(self, result: Result, reason: str) -> None:
        """End the present motion, if any, and wait until the robot stands."""
        self._cut(result, reason)
        if self._motion:
            await asyncio.wait([self._motion])

    async def obstacle(self) -> str | None:
        """Sentences that say why it cannot drive now."""
        if not self._connection:
            if self.is_allowed:
                return "I cannot move, because no robot that can drive is connected."
            return "I may not move, because I was started without the option allow motion."
        obstacle = await self._connection.wheels.obstacle_to_driving()
        return obstacle and f"I could not move. {obstacle}"

    async def odometry(self) -> Planar | None:
        if not self._connection:
            return None
        odometry = await self._connection.wheels.odometry()
        self.reckoning.note(odometry, is_own_move=self.under_way.is_set())
        return odometry

    async def whereabouts(self, graph: GraphView) -> Whereabouts | None:
        if (odometry := await self.odometry()) is None:
            return await in_thread(lambda: self.reckoning.written(graph))
        return await in_thread(lambda: self.reckoning.present(graph, odometry))

    def begin(self, motion: Node) -> bool:
        """Whether this stored action is taken on. It then gets an outcome."""
        if motion.stamp.serial <= self._last_begun:
            return True
        if not self._connection or self.under_way.is_set():
            return False
        self._last_begun, self._cut_short = motion.stamp.serial, None
        self.at_rest.clear()
        self.under_way.set()
        self._steering = asyncio.create_task(self._steer(self._connection, motion))
        self._motion = asyncio.create_task(self._finish(self._connection, motion, self._steering))
        if ActionRecord.of(motion).ordered_at < self.halted_at:
            self._cut("stopped", self.halted_for)
        return True

    def _cut(self, result: Result, reason: str) -> None:
        # Only once: a second cancellation would interrupt the braking.
        if self._steering and self._cut_short is None:
            self._cut_short = result, reason
            self._steering.cancel()

    async def _steer(self, connection: _Connection, motion: Node) -> None:
        wheels, order, has_told = connection.wheels, ActionRecord.of(motion), False

        async def tell(text: str) -> None:
            nonlocal has_told
            if not has_told:
                has_told = True
                await connection.host.add(speak(motion, DRIVING, text), author=DRIVING)

        await connection.until_said()
        await wheels.set_driving(True)
        steering = Steering(wheels, self.reckoning, self._speed, tell)
        await steering.look()
        if order.steps:
            for ahead, left, turn in order.steps:
                await steering.step((ahead, left, turn))
            return
        here = await self.whereabouts(connection.host.view())
        if not (here and here.pose and here.odometry and here.tour == order.map):
            raise CannotDriveError("I no longer know where I am.")
        pose, odometry = here.pose, here.odometry
        if math.dist(pose[:2], order.points[0]) > WIDTH:
            raise CannotDriveError("I was moved before I could set off. Please ask me again.")

        def for_wheels(point: Sequence[float]) -> Point:
            return compose(odometry, step_between(pose, (point[0], point[1], 0.0)))[:2]

        await steering.follow(
            [for_wheels(point) for point in order.points[1:]],
            for_wheels(order.face) if order.face else None,
        )

    async def _finish(
        self, connection: _Connection, motion: Node, steering: asyncio.Task[None]
    ) -> None:
        try:
            await asyncio.wait([steering])
            outcome = new_outcome(motion, *self._result(steering))
            with suppress(RobotError):
                await connection.wheels.set_driving(False)
                if self._connection and (here := await self.whereabouts(connection.host.view())):
                    outcome.nodes.append(here.to_node(motion.id))
            await connection.host.add(outcome, author=DRIVING)
        except TourgraphError as error:
            log.error("the end of a drive was not recorded: %s", error)
        finally:
            self._steering = None
            self.under_way.clear()
            self.at_rest.set()

    def _result(self, steering: asyncio.Task[None]) -> tuple[Result, str]:
        if steering.cancelled():
            return self._cut_short or ("interrupted", "I was interrupted.")
        error = steering.exception()
        if isinstance(error, LostError):
            self.reckoning.distrust()
        if error is None or isinstance(error, CannotDriveError):
            return ("failed", str(error)) if error else ("done", "")
        log.error("a drive failed: %s", error)
        if isinstance(error, RobotError):
            return "interrupted", "My wheels did not answer as they should."
        return "failed", "Something went wrong while I was driving."

    async def _watch(self, connection: _Connection) -> None:
        """Write down where it was pushed to, or that it has lost its way."""
        seen: Planar | None = None
        noted: Planar | None = None
        steady_since = None
        while True:
            began = time.time()
            with suppress(RobotError, StoreError):
                if self.at_rest.is_set() and (now := await self.odometry()):
                    is_still = seen and effort(step_between(seen, now)) < STILL
                    is_new = not noted or effort(step_between(noted, now)) > STILL
                    if (is_still and is_new) or steady_since != self.reckoning.steady_since:
                        steady_since = self.reckoning.steady_since
                        await self._write_down(connection.host, now, began)
                        noted = now
                    seen = now
            await asyncio.sleep(_WATCH_EVERY)

    async def _write_down(self, host: Host, odometry: Planar, when: float) -> None:
        graph, reckoning = host.view(), self.reckoning
        last, here = await in_thread(
            lambda: (reckoning.written(graph), reckoning.present(graph, odometry))
        )
        if not last or not here or here == last:
            return
        if (
            here.is_known
            and last.odometry
            and effort(step_between(last.odometry, odometry)) < STILL
        ):
            return
        # Dated a little back, so that a person's word that is on its way to the disk counts more.
        when = max(when - _WATCH_EVERY, last.time + 1e-4)
        await host.add(Change([replace(here, time=when).to_node()]), author=DRIVING)
