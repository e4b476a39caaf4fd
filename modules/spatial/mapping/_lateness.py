"""Moving each change of place back to its door.

A guide says a name a few steps after the door. The way in and the way out pass the same door, so
going back from both names until the two paths meet tells how late they were.
"""

import statistics
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
import shapely

from modules.services.wayfinding.layout import length_of
from modules.services.wayfinding.lines import line_through
from modules.spatial.mapping._stays import Stay

_DELAYS = np.arange(0, 3.3, 0.2)
"""Metres."""
_DOOR_WIDTH = 0.8
_FREE_OF_DRIFT = 40.0
"""Metres of path over which drift cannot pass for lateness."""


def with_timely_names(stays: list[Stay]) -> list[Stay]:
    delays: dict[int, float | None] = {}
    waiting: dict[tuple[str, str], int] = {}
    walked = list(accumulate(length_of(stay.points) for stay in stays))
    for index, (one, other) in enumerate(pairwise(stays)):
        if other.follows and one.points and other.points:
            delays[index] = None
            entry = waiting.pop((other.place, one.place), None)
            is_recent = entry is not None and walked[index] - walked[entry] < _FREE_OF_DRIFT
            if entry is not None and is_recent and (both := _delays(stays[entry : index + 1])):
                delays[entry], delays[index] = both
            else:
                waiting[one.place, other.place] = index
    usual = statistics.median([delay for delay in delays.values() if delay is not None] or [0.0])
    moved = [replace(stay, points=[*stay.points], times=[*stay.times]) for stay in stays]
    for index, delay in delays.items():
        _hand_over(moved[index], moved[index + 1], usual if delay is None else delay)
    return moved


def _delays(stays: list[Stay]) -> tuple[float, float] | None:
    """Of the names after the first stay and after the last. None if there were two doors."""
    inward, outward = (
        shapely.get_coordinates(
            shapely.line_interpolate_point(line_through(stay.points[::-1]), _DELAYS)
        )
        for stay in (stays[0], stays[-1])
    )
    apart = np.linalg.norm(inward[:, None] - outward[None], axis=2)
    first, second = np.meshgrid(_DELAYS, _DELAYS, indexing="ij")
    # The paths run together through the doorway, so the delays are taken to be short and alike.
    costs = apart + 0.2 * np.abs(first - second) + 0.2 * (first + second)
    # Further back than half of the time inside, the way out would meet its own beginning.
    costs[second > sum(length_of(stay.points) for stay in stays[1:]) / 2] = np.inf
    best = np.unravel_index(costs.argmin(), costs.shape)
    return (float(first[best]), float(second[best])) if apart[best] < _DOOR_WIDTH else None


def _hand_over(one: Stay, other: Stay, metres: float) -> None:
    cut = len(one.points) - 1
    while cut > 1 and length_of(one.points[cut - 1 :]) < metres + 0.15:
        cut -= 1
    other.points[:0], other.times[:0] = one.points[cut:-1], one.times[cut:-1]
    del one.points[cut + 1 :], one.times[cut + 1 :]
