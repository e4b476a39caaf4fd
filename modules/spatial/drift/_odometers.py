"""The ways in which odometry may err. The tour's doors choose among them."""

import math
from dataclasses import dataclass

from modules.spatial.drift._track import Reals, Track

RESTART_METRES, RESTART_RADIANS = 3.0, 0.5
"""How far the robot may have moved and turned while its odometry restarted."""
LATENESS_SPREAD = 0.7
"""Metres past the door at which this guide says a name, on average."""
_DRIFT_ODDS = 0.1
"""A second door can pass for drift, so the map is only bent on strong evidence."""


@dataclass(frozen=True)
class Odometer:
    """Errors as standard deviations. Without arguments, a perfect one."""

    log_prior: float = 0.0
    veer: float = 0.0
    """Radians to add for each metre, as unequal wheels need."""
    veer_spread: float = 0.0
    turn_spread: float = 0.0
    """The share by which all turns are misjudged."""
    wander: float = 0.0
    """Random radians, after one metre or one radian."""
    slip: float = 0.0
    """Random metres, after one metre."""

    def heading_variances(self, track: Track) -> Reals:
        return self.wander**2 * (track.metres + abs(track.turns))

    def position_variances(self, track: Track) -> Reals:
        return self.slip**2 * track.metres


def _drifting() -> list[Odometer]:
    """A filter is only sound near its veer, so the range is shared out among many."""
    step, usual = 0.01, 0.01
    veers = [step * n for n in range(-10, 11)]
    weights = [1 / (1 + (veer / usual) ** 2) for veer in veers]
    grades = [(0.005, 0.01, 0.02), (0.02, 0.03, 0.05)]  # Good wheels, and poor ones.
    share = _DRIFT_ODDS / sum(weights) / len(grades)
    return [
        Odometer(math.log(share * weight), veer, step / 2, turn_spread, wander, slip)
        for veer, weight in zip(veers, weights, strict=True)
        for wander, turn_spread, slip in grades
    ]


PERFECT = Odometer()
DRIFTING = _drifting()
