"""The odometry, thinned to stations and joined up where it restarted."""

import cmath
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from modules.services.wayfinding.leaps import is_leap
from modules.spatial.drift._walk import Fix

Reals = NDArray[np.float64]
Points = NDArray[np.complex128]
"""x + iy, so that to turn is to multiply."""

_SPACING, _MOST_STATIONS = 0.7, 1500
_FASTEST, _SLACK = 5.0, 2.0
"""Metres a second, and metres. Nobody pushes a robot faster."""


@dataclass(frozen=True)
class Track:
    """Arrays have one item for each station, and a step is the one that arrives there."""

    fixes: list[Fix]
    points: Points
    steps: Points
    metres: Reals
    turns: Reals
    is_restart: NDArray[np.bool_]
    joining_turns: Reals
    """How far each station's frame was turned to follow on from the one before."""

    @classmethod
    def of(cls, fixes: Sequence[Fix], needed: Collection[int]) -> "Track":
        """The `needed` indexes become stations, however close together they are."""
        kept = _thin(fixes, needed)
        is_restart = np.array([False, *(_restarts(fixes, index) for index in kept[1:])])
        stations = [fixes[index] for index in kept]
        raw = np.array([_point(fix) for fix in stations])
        steps = np.where(is_restart, 0, np.diff(raw, prepend=raw[0]))
        yaws = _yaws(fixes)
        if yaws is None:
            turns, joining_turns = _bends(steps), np.zeros(len(kept))
        else:
            turns = np.diff(yaws[kept], prepend=yaws[0])
            joining_turns = -np.cumsum(turns * is_restart)
        steps = steps * np.exp(1j * joining_turns)
        points = raw[0] + np.cumsum(steps)
        return cls(
            stations, points, steps, abs(steps), turns * ~is_restart, is_restart, joining_turns
        )


def wrapped(angles: Reals) -> Reals:
    return np.asarray((angles + math.pi) % math.tau - math.pi)


def _point(fix: Fix) -> complex:
    return complex(fix.x, fix.y)


def _thin(fixes: Sequence[Fix], needed: Collection[int]) -> list[int]:
    """Thinning also keeps the jitter of a standing robot from counting as distance."""
    is_joined = [a.frame == b.frame and not _is_leap(a, b) for a, b in pairwise(fixes)]
    length = sum(abs(_point(b) - _point(a)) for a, b in compress(pairwise(fixes), is_joined))
    spacing = max(_SPACING, length / _MOST_STATIONS)
    kept = [0]
    for index in range(1, len(fixes)):
        fix = fixes[index]
        if (
            index in needed
            or index == len(fixes) - 1
            or not (is_joined[index - 1] and is_joined[index])
            or abs(_point(fix) - _point(fixes[kept[-1]])) >= spacing
        ):
            kept.append(index)
    return kept


def _restarts(fixes: Sequence[Fix], index: int) -> bool:
    """A pause also begins a new frame, but the odometry counts on through it."""
    before, after = fixes[index - 1], fixes[index]
    step = abs(_point(after) - _point(before))
    is_too_fast = step > _FASTEST * (after.time - before.time) + _SLACK
    if before.frame == after.frame:
        return _is_leap(before, after)
    return is_too_fast or abs(_point(after)) < min(step, 1.0)


def _is_leap(before: Fix, after: Fix) -> bool:
    return is_leap((before.x, before.y), (after.x, after.y), after.time - before.time)


def _yaws(fixes: Sequence[Fix]) -> Reals | None:
    if any(fix.yaw is None for fix in fixes):
        return None
    return np.unwrap(np.array([fix.yaw for fix in fixes], dtype=float))


def _bends(steps: Points) -> Reals:
    """Turns as the path shows them, for a recording without yaw."""
    pairs = pairwise(steps)
    return np.array([0.0, *(cmath.phase(b / a) if abs(a * b) > 0.1 else 0.0 for a, b in pairs)])
