"""When each message was measured, on one clock for the whole bag.

A message has two times. Its header stamp is free of the delay on the way to the recorder, but may
be zero, frozen or from a clock that was never set. Its record time shares a clock with all others,
but is zero until a simulation's clock is first heard.
"""

import numpy as np
from numpy.typing import NDArray

from agent.recordings._times import DAY

Floats = NDArray[np.float64]

_DATED = 1_262_304_000.0
"""2010. A clock that reads less was never set, or is a simulation's."""
_LONGEST_DELAY = 10.0
"""Seconds. A topic that is usually later than this is stamped by another clock."""
_LONGEST_STALL = 60.0
_LONGEST_PAUSE = 30 * DAY


class Clock:
    """The stamps of one reference topic, without their steps."""

    def __init__(self, recorded: Floats, stamps: Floats) -> None:
        """Raises ValueError if no message has a time."""
        recorded, stamps = _known(recorded, stamps)
        if np.isnan(stamps).all():
            stamps = recorded
        good = np.isfinite(stamps - recorded)
        recorded, stamps = recorded[good], stamps[good]
        if not good.any():
            raise ValueError("all of its messages are at time zero")
        good = ~_outliers(stamps, recorded)
        recorded, stamps = recorded[good], stamps[good]

        by_stamp, by_record = np.diff(stamps), np.diff(recorded)
        is_step = (by_stamp < -1) | (by_stamp > by_record + _LONGEST_STALL)
        elapsed = np.where(is_step, by_record, by_stamp)
        is_set = elapsed > _LONGEST_PAUSE  # Both clocks at once.
        elapsed[is_set] = 0 if is_set.all() else np.median(elapsed[~is_set])
        shifts = np.concatenate([[0], np.cumsum(elapsed - by_stamp)])
        # Of clocks that stepped, the one with a date that agrees best with the recorder's is right.
        anchor = np.lexsort([abs(recorded - stamps), stamps < _DATED])[0]
        shifts -= shifts[anchor]
        if stamps[anchor] < _DATED <= recorded.max():
            anchor = np.argmax(recorded >= _DATED)
            shifts += recorded[anchor] - stamps[anchor] - shifts[anchor]

        times = stamps + shifts
        order = np.argsort(recorded, kind="stable")
        self._edges = (recorded[order][1:] + recorded[order][:-1]) / 2
        self._shifts, self._leads = shifts[order], _smoothed(times - recorded)[order]
        self._span = times.min(), times.max()
        # A converter writes all messages at once, so that their record times tell nothing.
        self._is_paced = by_record[~is_step].sum() >= 0.05 * by_stamp[~is_step].sum()

    def times(self, recorded: Floats, stamps: Floats) -> Floats:
        """For the messages of any one topic. NaN for those that have no time."""
        recorded, stamps = _known(recorded, stamps)
        nearest = np.searchsorted(self._edges, recorded)
        expected, times = recorded + self._leads[nearest], stamps + self._shifts[nearest]
        good = np.isfinite(times - expected)
        if good.any() and self._is_paced:
            delay = np.median((expected - times)[good])
            is_early = max(delay, np.median((recorded - stamps)[good])) < -0.5
            if abs(delay) > _LONGEST_DELAY or is_early:
                times += delay
            else:
                expected -= delay
        good[good] = ~_outliers(times[good], expected[good])
        middle, half = np.mean(self._span), np.ptp(self._span) / 2
        is_outside = abs(times - middle) > half + _LONGEST_STALL
        good &= ~(is_outside & (abs(times - expected) > _LONGEST_STALL))
        times = np.where(good, times, expected)
        return np.where(abs(times - middle) <= half + DAY, times, np.nan)


def _known(recorded: Floats, stamps: Floats) -> tuple[Floats, Floats]:
    """Both with NaN for what tells no time."""
    given = stamps[stamps > 0]
    is_new = (stamps > 0) & (np.diff(stamps, prepend=0) != 0)
    stamps = np.where(is_new & (2 * len(np.unique(given)) >= len(given)), stamps, np.nan)
    started = recorded > 0
    if not started.any():
        return stamps, stamps
    first = recorded[started].min()
    if first <= 2:  # A simulation that does start at zero.
        return recorded, stamps
    delays = (recorded - stamps)[started & np.isfinite(stamps)]
    guessed = stamps + (delays[0] if len(delays) else np.nan)
    # The stamps of messages at time zero count only if they lead up to the later ones.
    leads_up = (abs(guessed[~started] - first) <= 2).any()
    is_near = leads_up & (abs(guessed - first) <= _LONGEST_STALL)
    return np.where(started, recorded, np.where(is_near, guessed, np.nan)), stamps


def _outliers(times: Floats, others: Floats) -> NDArray[np.bool_]:
    """Times that are both out of order, and unusually far from the other clock."""
    delays = others - times
    return (abs(times - _smoothed(times)) > 1) & (abs(delays - _smoothed(delays)) > 1)


def _smoothed(values: Floats) -> Floats:
    from scipy.ndimage import median_filter

    return np.asarray(median_filter(values, size=31, mode="nearest"))
