"""A Kalman filter that tells which anchors are the same landmark, given one odometer."""

import cmath
import math
from collections import defaultdict

import numpy as np
from scipy.linalg.blas import dgemm

from modules.spatial.drift._anchors import DIRECTION_SPREAD, Anchor
from modules.spatial.drift._odometers import (
    LATENESS_SPREAD,
    RESTART_METRES,
    RESTART_RADIANS,
    Odometer,
)
from modules.spatial.drift._track import Reals, Track

_X, _Y, _TURN, _VEER, _TURN_SHARE, _LATENESS, _ROBOT = range(7)
"""The state begins with these, and goes on with x, y and direction for each landmark."""
_OTHER_DOOR = 10.0
"""Metres: the scale of the distance between two doors that join the same places."""
_ASKEW = 0.2
"""The share of doors that are gone through in no telling direction."""
_PRIOR_MATCHES, _PRIOR_MISSES = 2.0, 0.5
_MOST_DOORS, _MOST_LANDMARKS = 12, 150
"""Between two places, and in all. Under a wrong odometer every passage looks like a new door."""


class Filter:
    def __init__(self, track: Track, odometer: Odometer) -> None:
        self.odometer = odometer
        self.score = odometer.log_prior
        """The log probability of the odometer and the anchors so far."""
        self.groups: list[list[Anchor]] = []
        """Each landmark's anchors."""
        self._anchors: dict[int, list[Anchor]] = {}
        """The same for those in the state, by their index in it."""
        self._track = track
        self._station = 0
        self._state = np.array([0.0, 0.0, 0.0, odometer.veer, 0.0, 0.0])
        spreads = [0.0, 0.0, 0.0, odometer.veer_spread, odometer.turn_spread, LATENESS_SPREAD]
        self._covariance = np.diag(np.square(spreads))
        restarts = track.is_restart
        self._wander = odometer.heading_variances(track) + restarts * RESTART_RADIANS**2
        self._slip = odometer.position_variances(track) + restarts * RESTART_METRES**2
        self._known: defaultdict[frozenset[str], list[int]] = defaultdict(list)
        self._matches, self._misses = _PRIOR_MATCHES, _PRIOR_MISSES

    @property
    def veer(self) -> float:
        return float(self._state[_VEER])

    def see(self, anchor: Anchor) -> None:
        self._walk_to(anchor.station)
        spot, slopes = self._spot(anchor)
        known = self._known[anchor.places]
        if known:
            # Where names have seldom been said at the same spot, one more miss proves little.
            trust = self._matches / (self._matches + self._misses)
            odds = [self._densities(anchor, spot, slopes, landmark) for landmark in known]
            same, other = np.transpose(odds) * [[trust], [1 - trust]] / len(known)
            self.score += math.log(same.sum() + other.sum())
            if same.max() > other.sum():
                self._matches += 1
                self._update(anchor, spot, slopes, known[int(same.argmax())])
                return
            self._misses += 1
        if anchor.can_be_new:
            if len(known) >= _MOST_DOORS or (known and len(self._anchors) >= _MOST_LANDMARKS):
                landmark = min(known, key=lambda index: self._anchors[index][-1].station)
            else:
                known.append(landmark := self._make_room())
            self._put(anchor, spot, slopes, landmark)

    def _walk_to(self, station: int) -> None:
        span = slice(self._station + 1, station + 1)
        self._station = station
        metres, turns = self._track.metres[span], self._track.turns[span]
        if not len(metres):
            return
        state, covariance = self._state, self._covariance
        walked, turned = np.cumsum(metres) - metres / 2, np.cumsum(turns) - turns / 2
        angles = state[_TURN] + state[_VEER] * walked + state[_TURN_SHARE] * turned
        steps = self._track.steps[span] * np.exp(1j * angles)
        motion = np.eye(_ROBOT)
        swings = 1j * np.array([steps.sum(), steps @ walked, steps @ turned])
        motion[_X, _TURN:_LATENESS], motion[_Y, _TURN:_LATENESS] = swings.real, swings.imag
        motion[_TURN, _VEER:_LATENESS] = metres.sum(), turns.sum()
        state[:_TURN] += steps.sum().real, steps.sum().imag
        state[_TURN] = motion[_TURN] @ state[:_ROBOT]
        covariance[:_ROBOT] = motion @ covariance[:_ROBOT]
        covariance[:, :_ROBOT] = covariance[:, :_ROBOT] @ motion.T
        # An error of heading swings all the way that is still to go.
        levers = 1j * np.cumsum(steps[::-1])[::-1]
        effects = np.array([levers.real, levers.imag, np.ones(len(levers))])
        covariance[:3, :3] += (effects * self._wander[span]) @ effects.T
        covariance[:2, :2] += np.eye(2) * self._slip[span].sum()

    def _spot(self, anchor: Anchor) -> tuple[Reals, Reals]:
        """Where the anchor puts its landmark, and how that depends on the robot's state."""
        x, y, turn, *_, lateness = self._state[:_ROBOT]
        back = -anchor.travel * cmath.exp(1j * turn)
        slopes = np.eye(3, _ROBOT)
        slopes[:2, _LATENESS] = back.real, back.imag
        spot = [x + lateness * back.real, y + lateness * back.imag, anchor.direction + turn]
        return np.array(spot), slopes

    def _gap(
        self, anchor: Anchor, spot: Reals, slopes: Reals, landmark: int
    ) -> tuple[Reals, Reals, Reals]:
        """The gap to a landmark, its covariance, and its covariance with the state."""
        gap = self._state[landmark : landmark + 3] - spot
        gap[2] = math.remainder(gap[2], math.tau)
        own = slice(landmark, landmark + 3)
        shared = slopes @ self._covariance[:_ROBOT] - self._covariance[own]
        return gap, shared[:, :_ROBOT] @ slopes.T - shared[:, own] + _noise(anchor), shared

    def _densities(
        self, anchor: Anchor, spot: Reals, slopes: Reals, landmark: int
    ) -> tuple[float, float]:
        """How likely the anchor is if it is at this landmark, and if it is at another."""
        gap, covariance, _ = self._gap(anchor, spot, slopes, landmark)
        near = _normal(gap[:2], covariance[:2, :2])
        if self._has_direction(anchor, landmark):
            near = _ASKEW * near + (1 - _ASKEW) * math.tau * _normal(gap, covariance)
        reach = _OTHER_DOOR**2 + (covariance[0, 0] + covariance[1, 1]) / 2
        return near, float((1 + gap[:2] @ gap[:2] / reach) ** -1.5 / (math.tau * reach))

    def _has_direction(self, anchor: Anchor, landmark: int) -> bool:
        return bool(anchor.travel and self._anchors[landmark][0].travel)

    def _update(self, anchor: Anchor, spot: Reals, slopes: Reals, landmark: int) -> None:
        gap, covariance, shared = self._gap(anchor, spot, slopes, landmark)
        is_square = self._has_direction(anchor, landmark) and gap[2] ** 2 < 4 * covariance[2, 2]
        size = 3 if is_square else 2
        whitening = np.linalg.inv(np.linalg.cholesky(covariance[:size, :size]))
        root = whitening @ shared[:size]
        self._state += whitening @ gap[:size] @ root
        # In place, as a copy would cost more than the product. It stays symmetric.
        self._covariance = dgemm(-1, root.T, root, 1, self._covariance.T, overwrite_c=True).T
        self._anchors[landmark].append(anchor)

    def _make_room(self) -> int:
        landmark = len(self._state)
        self._state = np.concatenate([self._state, np.zeros(3)])
        self._covariance, known = np.zeros((landmark + 3, landmark + 3)), self._covariance
        self._covariance[:landmark, :landmark] = known
        return landmark

    def _put(self, anchor: Anchor, spot: Reals, slopes: Reals, landmark: int) -> None:
        own, shared = slice(landmark, landmark + 3), slopes @ self._covariance[:_ROBOT]
        self._state[own] = spot
        self._covariance[own], self._covariance[:, own] = shared, shared.T
        self._covariance[own, own] = shared[:, :_ROBOT] @ slopes.T + _noise(anchor)
        self._anchors[landmark] = [anchor]
        self.groups.append(self._anchors[landmark])


def _noise(anchor: Anchor) -> Reals:
    return np.diag([anchor.spread**2, anchor.spread**2, DIRECTION_SPREAD**2])


def _normal(gap: Reals, covariance: Reals) -> float:
    distance = gap @ np.linalg.solve(covariance, gap)
    return math.exp(-distance / 2) / math.sqrt(np.linalg.det(math.tau * covariance))
