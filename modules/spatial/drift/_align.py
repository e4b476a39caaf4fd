"""From odometry and the names of places to an alignment."""

import cmath
from collections.abc import Sequence

import numpy as np

from modules.protocols.alignment import Alignment, Knot
from modules.spatial.drift._anchors import Anchor, entry_indexes, find_anchors
from modules.spatial.drift._filter import Filter
from modules.spatial.drift._fit import fit
from modules.spatial.drift._odometers import DRIFTING, PERFECT
from modules.spatial.drift._track import Points, Reals, Track
from modules.spatial.drift._walk import Entry, Fix

_HOPELESS = 20.0
"""How far an odometer's log probability may fall behind before it is given up."""
_KNOT_SPACING, _MOST_KNOTS = 3.0, 200


def align(fixes: Sequence[Fix], entries: Sequence[Entry]) -> Alignment:
    """The identity, unless the odometry restarted or drift explains the doors best."""
    if len(fixes) < 2:
        return Alignment()
    track = Track.of(fixes, set(entry_indexes(fixes, entries)))
    best = _likeliest(track, find_anchors(track, entries))
    if best.odometer == PERFECT and not track.is_restart.any():
        return Alignment()
    groups = [group for group in best.groups if len(group) > 1]
    return _alignment(track, *fit(track, best.odometer, best.veer, groups))


def _likeliest(track: Track, anchors: Sequence[Anchor]) -> Filter:
    perfect = Filter(track, PERFECT)
    drifting = [Filter(track, odometer) for odometer in DRIFTING]
    for anchor in anchors:
        for filter in (perfect, *drifting):
            filter.see(anchor)
        lead = max(filter.score for filter in drifting)
        drifting = [filter for filter in drifting if filter.score > lead - _HOPELESS]
    return max(perfect, *drifting, key=lambda filter: filter.score)


def _alignment(track: Track, points: Points, turns: Reals) -> Alignment:
    walked = np.cumsum(track.metres)
    stretches = walked // max(_KNOT_SPACING, walked[-1] / _MOST_KNOTS)
    fixes, knots = track.fixes, []
    for index, fix in enumerate(fixes):
        if (
            index in (0, len(fixes) - 1)
            or stretches[index] != stretches[index - 1]
            or not fixes[index - 1].frame == fix.frame == fixes[index + 1].frame
            or track.is_restart[index : index + 2].any()
        ):
            # Rounded before the shift is worked out, as the odometry's origin may be far off.
            turn = round(float(turns[index] + track.joining_turns[index]), 4)
            shift = complex(points[index]) - complex(fix.x, fix.y) * cmath.exp(1j * turn)
            knots.append(
                Knot(fix.time, round(shift.real, 3), round(shift.imag, 3), turn, fix.frame)
            )
    return Alignment(tuple(knots))
