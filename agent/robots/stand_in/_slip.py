"""How far the wheels' count is from the way that the robot really makes."""

import math
import random

from modules.protocols.robot import Planar

# Standard deviations at level 1. The first two are drawn once, as for worn wheels.
_SCALE = 0.005
_VEER_PER_METRE = math.radians(0.02)
_SHIFT_PER_ROOT_METRE = 0.01
_TURN_PER_ROOT_METRE = math.radians(0.2)
_TURN_PER_ROOT_RADIAN = math.radians(0.5)


class Slip:
    def __init__(self, level: float = 0.0, seed: int = 0) -> None:
        self._level = level
        self._random = random.Random(seed)
        self._scale, self._turn_scale = 1 + self._error(_SCALE), 1 + self._error(_SCALE)
        self._veer = self._error(_VEER_PER_METRE)

    def disturb(self, step: Planar) -> Planar:
        ahead, left, turn = step
        metres = math.hypot(ahead, left)
        shift = _SHIFT_PER_ROOT_METRE * math.sqrt(metres)
        wobble = math.sqrt(_TURN_PER_ROOT_METRE**2 * metres + _TURN_PER_ROOT_RADIAN**2 * abs(turn))
        return (
            ahead * self._scale + self._error(shift),
            left * self._scale + self._error(shift),
            turn * self._turn_scale + self._veer * metres + self._error(wobble),
        )

    def _error(self, deviation: float) -> float:
        return self._random.gauss(0.0, self._level * deviation)
