"""Turns the readings of an unreliable clock into strictly increasing times."""

import math
import statistics
from collections.abc import Sequence
from itertools import groupby, pairwise

_GLITCH_ROWS = 5
_NUDGE = 1e-3
_YEAR = 365 * 86_400


def fix_times(readings: Sequence[float | None]) -> tuple[list[float], dict[int, str]]:
    """A time for every row, in the rows' own order, and what was done to which of them.

    Rows without a reading are spread between their neighbours; at least one must have one.
    """
    known = {index: time for index, time in enumerate(readings) if time is not None}
    steps = [b - a for a, b in pairwise(known.values()) if b > a]
    step = statistics.median_low(steps) if steps else 1.0
    indexes, times = list(known), list(known.values())
    notes: dict[int, str] = {}

    # A glitch in the first or last row need not step back, yet would add years to the tour.
    for edge, inner in ((0, 1), (-1, -2)):
        if len(times) > 2 and abs(times[edge] - times[inner]) > _YEAR > step:
            others = times[1:] if edge == 0 else times[:-1]
            if min(abs(times[edge] - other) for other in others) > _YEAR:
                notes[indexes.pop(edge)] = "the time is years off; put next to its neighbour"
                times.pop(edge)

    kept: list[tuple[int, float]] = []
    shift, at = 0.0, 0
    while at < len(times):
        last = kept[-1][1] if kept else -math.inf
        if times[at] > last:
            shift = 0.0  # The clock has been put right again.
        time = times[at] + shift
        if time >= last:
            kept.append((indexes[at], time))
            at += 1
            continue
        back = f"the clock steps back by {last - time:.6g} s"
        coming = times[at : at + _GLITCH_ROWS + 1]
        behind = next((n for n, t in enumerate(coming) if t + shift > last), None)
        ahead = _rows_ahead(kept, time, step, len(times) - at)
        if ahead and (behind is None or ahead < behind):
            for index, _ in kept[-ahead:]:
                notes[index] = "the clock jumps ahead and steps back; time taken from nearby rows"
            del kept[-ahead:]
        elif behind:
            notes[indexes[at]] = f"{back}; time taken from nearby rows"
            at += behind
        else:
            notes[indexes[at]] = f"{back}; times from here on are moved forward"
            shift += last - time + step
            kept.append((indexes[at], times[at] + shift))
            at += 1
    return _nudged(_filled(kept, len(readings), step)), notes


def _rows_ahead(kept: Sequence[tuple[int, float]], time: float, step: float, left: int) -> int:
    """How many of the last rows leapt ahead of `time`; 0 if they are not to blame."""
    recent = [t for _, t in kept[-_GLITCH_ROWS - 1 :]]
    count = sum(t > time for t in recent)
    if count == len(recent):
        return 1 if count == 1 < left else 0
    return count if recent[-count] - recent[-count - 1] > 3 * step else 0


def _filled(kept: Sequence[tuple[int, float]], count: int, step: float) -> list[float]:
    first, start = kept[0]
    times = [start - (first - index) * step for index in range(first)]
    for (i, a), (j, b) in pairwise(kept):
        times += [a + (b - a) * n / (j - i) for n in range(j - i)]
    last, end = kept[-1]
    return times + [end + n * step for n in range(count - last)]


def _nudged(times: Sequence[float]) -> list[float]:
    runs = [(time, len(list(equal))) for time, equal in groupby(times)]
    result: list[float] = []
    for (time, count), (following, _) in pairwise([*runs, (math.inf, 0)]):
        nudge = min(_NUDGE, (following - time) / count)
        for n in range(count):
            floor = math.nextafter(result[-1], math.inf) if result else -math.inf
            result.append(max(time + n * nudge, floor))
    return result
