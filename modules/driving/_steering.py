"""Making the wheels reach poses in the odometry's frame, with a check after each move."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence

from modules.driving._errors import CannotDriveError, LostError
from modules.driving._moves import spoken_length
from modules.driving._reckoning import LONGEST_MOVE, Reckoning
from modules.protocols.driving import Point
from modules.protocols.robot import Planar, Wheels
from modules.services.wayfinding.ground_poses import bearing, compose, effort, step_between

PATIENCE = 1.5
"""Seconds for whoever is in the way to step aside."""
_LARGEST_TURN = math.pi / 2
_TURN_ON_THE_WAY = 0.2
_CLOSE_ENOUGH, _STILL, _ASTRAY = 0.08, 0.02, 0.5
_MOST_TRIES, _MOST_IN_VAIN = 12, 3
_IN_THE_WAY = "Something is in my way, and I cannot get past it."


class Steering:
    def __init__(
        self,
        wheels: Wheels,
        reckoning: Reckoning,
        speed: float,
        tell: Callable[[str], Awaitable[None]],
    ) -> None:
        self._wheels = wheels
        self._speed = speed
        self._tell = tell
        self._reckoning = reckoning
        self._at: Planar = (0.0, 0.0, 0.0)

    async def look(self) -> None:
        self._at = await self._wheels.odometry()
        self._reckoning.note(self._at, is_own_move=True)

    async def follow(self, corners: Sequence[Point], face: Point | None) -> None:
        for corner in corners:
            if math.dist(self._at[:2], corner) > _CLOSE_ENOUGH:
                heading = bearing(self._at[:2], corner)
                if abs(math.remainder(heading - self._at[2], math.tau)) > _TURN_ON_THE_WAY:
                    await self._face(corner)
                await self._line((*corner, heading))
        if face and math.dist(self._at[:2], face) > _CLOSE_ENOUGH:
            await self._face(face)

    async def step(self, step: Planar) -> None:
        if step[0] or step[1]:
            await self._line(compose(self._at, (step[0], step[1], 0.0)))
        start, count = self._at, math.ceil(abs(step[2]) / _LARGEST_TURN)
        for part in range(1, count + 1):
            await self._reach(compose(start, (0.0, 0.0, step[2] * part / count)))

    async def _face(self, point: Point) -> None:
        turn = math.remainder(bearing(self._at[:2], point) - self._at[2], math.tau)
        await self.step((0.0, 0.0, turn))

    async def _line(self, end: Planar) -> None:
        x, y, _ = self._at
        count = math.ceil(math.dist((x, y), end[:2]) / LONGEST_MOVE - 1e-6)
        for share in (part / count for part in range(1, count + 1)):
            await self._reach((x + share * (end[0] - x), y + share * (end[1] - y), end[2]))

    async def _reach(self, target: Planar) -> None:
        """Each try is planned afresh from where the last one ended."""
        in_vain = 0
        for _ in range(_MOST_TRIES):
            await self._check_wheels()
            before, step = self._at, step_between(self._at, target)
            arrived = await self._wheels.move(step, self._speed)
            await self.look()
            made, left = step_between(before, self._at), step_between(self._at, target)
            if max(math.hypot(*made[:2]), math.hypot(*left[:2])) > math.hypot(*step[:2]) + _ASTRAY:
                raise LostError("I did not end up where I steered, so I have lost my way.")
            if effort(left) <= _CLOSE_ENOUGH:
                return
            if effort(made) > _STILL:
                in_vain, metres = 0, math.hypot(*made[:2])
                after = f" after {spoken_length(metres)}" if metres > _STILL else ""
                await self._tell(f"I was held up{after}. I will try again from here.")
                continue
            await self._check_wheels()
            if arrived is not False:
                # It may be rolling blind, so another try is not safe.
                raise LostError("I tried to move, but my wheels report that I did not.")
            if (in_vain := in_vain + 1) == _MOST_IN_VAIN:
                break
            await self._tell("Something is in my way. I will try again.")
            await asyncio.sleep(PATIENCE)
        raise CannotDriveError(_IN_THE_WAY)

    async def _check_wheels(self) -> None:
        if obstacle := await self._wheels.obstacle_to_driving():
            raise CannotDriveError(f"I could not move. {obstacle}")
