"""Bending the track as little as brings each landmark's anchors together."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.sparse import csr_array

from modules.spatial.drift._anchors import DIRECTION_SPREAD, Anchor
from modules.spatial.drift._odometers import (
    LATENESS_SPREAD,
    RESTART_METRES,
    RESTART_RADIANS,
    Odometer,
)
from modules.spatial.drift._track import Points, Reals, Track, wrapped

_MOST_BENDS, _MOST_SLIPS, _MOST_RESTARTS, _SHORTEST_BEND = 120, 30, 60, 3.0
_OUTLIER = 2.0
"""Standard deviations, beyond which a gap pulls no harder."""


def fit(
    track: Track, odometer: Odometer, veer: float, groups: Sequence[Sequence[Anchor]]
) -> tuple[Points, Reals]:
    """Each station's corrected point, and the turn that corrects its heading."""
    problem = _Problem(track, odometer, veer, groups)
    errors = np.zeros(problem.size)
    if groups:
        errors = least_squares(
            problem.residuals, errors, problem.jacobian, loss=problem.loss, ftol=1e-4, max_nfev=30
        ).x
    return problem.points(errors), problem.turns(errors)


class _Problem:
    """The unknowns are the odometer's errors in standard deviations, and last the lateness."""

    def __init__(
        self, track: Track, odometer: Odometer, veer: float, groups: Sequence[Sequence[Anchor]]
    ) -> None:
        self._track = track
        walked, turned = np.cumsum(track.metres), np.cumsum(track.turns)
        pieces = int(walked[-1] / _SHORTEST_BEND) + 1
        jumps = track.is_restart.astype(float)
        restarts = _random_walk(jumps, min(int(jumps.sum()), _MOST_RESTARTS))
        bends = np.column_stack(
            [
                odometer.veer_spread * walked,
                odometer.turn_spread * turned,
                _random_walk(odometer.heading_variances(track), min(pieces, _MOST_BENDS)),
                RESTART_RADIANS * restarts,
            ]
        )
        slips = _random_walk(odometer.position_variances(track), min(pieces, _MOST_SLIPS))
        slips = np.hstack([slips, RESTART_METRES * restarts])
        self.size = bends.shape[1] + 2 * slips.shape[1] + 1
        self._veering = veer * walked
        self._bends = np.pad(bends, ((0, 0), (0, self.size - bends.shape[1])))
        self._slips = np.pad(np.hstack([slips, 1j * slips]), ((0, 0), (bends.shape[1], 1)))

        anchors = [anchor for group in groups for anchor in group]
        self._stations = np.array([anchor.station for anchor in anchors], dtype=int)
        self._travels = np.array([anchor.travel for anchor in anchors])
        self._directions = np.array([anchor.direction for anchor in anchors])
        landmarks = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._from_spot = _from_mean(landmarks, np.array([1 / anchor.spread for anchor in anchors]))
        self._from_direction = _from_mean(landmarks, abs(self._travels) / DIRECTION_SPREAD)
        by_travel = np.lexsort((-abs(self._travels), landmarks))
        self._leaders = by_travel[np.searchsorted(landmarks, landmarks)]

    def turns(self, errors: Reals) -> Reals:
        return np.asarray(self._veering + self._bends @ errors)

    def points(self, errors: Reals) -> Points:
        walked = np.cumsum(self._steps(errors))
        return np.asarray(self._track.points[0] + walked + self._slips @ errors)

    def residuals(self, errors: Reals) -> Reals:
        turns = self.turns(errors)[self._stations]
        late = LATENESS_SPREAD * errors[-1] * self._travels * np.exp(1j * turns)
        gaps = self._from_spot(self.points(errors)[self._stations] - late)
        directions = self._directions + turns
        twists = self._from_direction(wrapped(directions - directions[self._leaders]))
        return np.concatenate([errors, gaps.real, gaps.imag, twists])

    def jacobian(self, errors: Reals) -> Reals:
        swings = np.cumsum(1j * self._steps(errors)[:, None] * _halfway(self._bends), axis=0)
        bends = self._bends[self._stations]
        late = LATENESS_SPREAD * self._travels * np.exp(1j * self.turns(errors)[self._stations])
        spots = (swings + self._slips)[self._stations] - 1j * errors[-1] * late[:, None] * bends
        spots[:, -1] = -late
        gaps = (self._from_spot(part) for part in (spots.real, spots.imag))
        return np.vstack([np.eye(self.size), *gaps, self._from_direction(bends)])

    def loss(self, squares: Reals) -> Reals:
        """Soft L1 for the gaps, which may be mistaken, and plain squares for the errors."""
        soft = 1 + squares / _OUTLIER**2
        loss = np.array(
            [2 * _OUTLIER**2 * (soft**0.5 - 1), soft**-0.5, -0.5 * soft**-1.5 / _OUTLIER**2]
        )
        loss[0, : self.size] = squares[: self.size]
        loss[1:, : self.size] = [[1.0], [0.0]]
        return loss

    def _steps(self, errors: Reals) -> Points:
        return np.asarray(self._track.steps * np.exp(1j * _halfway(self.turns(errors))))


def _halfway(values: Reals) -> Reals:
    """For each step, the mean of the values at its two ends."""
    return np.asarray((values + np.concatenate([values[:1], values[:-1]])) / 2)


def _random_walk(variances: Reals, pieces: int) -> Reals:
    """Ramps, one a column, whose sum with standard normal weights is the walk."""
    total = np.cumsum(variances)
    if not total[-1]:
        return np.zeros((len(total), 0))
    each = total[-1] / pieces
    return np.asarray(np.clip(total[:, None] / each - np.arange(pieces), 0, 1) * np.sqrt(each))


def _from_mean(groups: NDArray[np.int_], weights: Reals) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """The function that gives each row's weighted distance from the mean of its group."""
    totals, rows = np.bincount(groups, weights**2), np.arange(len(groups))
    shares = weights**2 / np.maximum(totals[groups], 1e-12)
    means = csr_array((shares, (groups, rows)), shape=(len(totals), len(rows)))
    return lambda values: (weights * (values - (means @ values)[groups]).T).T
