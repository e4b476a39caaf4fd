"""The offset from UTC of a recording's clock, and its changes to and from summer time."""

import math
import statistics
from bisect import bisect_left
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

from agent.recordings._source import Source
from agent.recordings._times import Stamp, offset_at

ClockChanges = tuple[tuple[float, int], ...]
"""Seconds into the recording, and the offset from then on."""

_HOUR = 3600
_SHORT_STEP = 300


def with_zones(stamps: Sequence[Stamp | None]) -> list[Stamp | None]:
    """Give each dated stamp a zone: the one last written, else that of the local clock."""
    known = [stamp for stamp in stamps if stamp]
    zones = [stamp.zone for stamp in known if stamp.zone is not None]
    shifts = [0 if zones else _shift(a.seconds, b.seconds) for a, b in pairwise(known)]
    if zones:
        zone = zones[0]
    else:
        count = next((n for n, shift in enumerate(shifts, 1) if shift), len(known))
        middle = statistics.median_low(stamp.seconds for stamp in known[:count])
        zone = max(_offsets(middle, None), default=offset_at(middle) or 0)
    zoned = []
    for stamp, shift in zip(known, [0, *shifts], strict=True):
        zone = zone + shift if stamp.zone is None else stamp.zone
        zoned.append(replace(stamp, zone=zone))
    each = iter(zoned)
    return [stamp and next(each) for stamp in stamps]


def _shift(before: float, after: float) -> int:
    """By how much the clocks were changed between two successive readings without a zone."""
    step = after - before
    if abs(step) < _SHORT_STEP:
        return 0
    if shift := _shift_in(None, before, after):
        return shift
    # The importing machine is often in another zone than the building, or in UTC.
    hour = int(math.copysign(_HOUR, step))
    if 0 < step - hour < _SHORT_STEP and any(_shift_in(z, before, after) == hour for z in _zones()):
        return hour
    return 0


def _shift_in(zone: tzinfo | None, before: float, after: float) -> int:
    old, new = _offsets(before, zone), _offsets(after, zone)
    is_repeated = len(old) > 1 and len(new) > 1 and after < before
    if old and new and (is_repeated or old.isdisjoint(new)):
        return min(new) - max(old)
    return 0


def _offsets(reading: float, zone: tzinfo | None) -> set[int]:
    """None in the hour that spring skips, and two in the one that autumn repeats."""
    offsets, reading = set(), math.floor(reading)
    with suppress(ValueError, OverflowError, OSError):
        written = datetime.fromtimestamp(reading, UTC).replace(tzinfo=zone)
        for fold in (0, 1):
            time = written.replace(fold=fold).timestamp()
            if datetime.fromtimestamp(time, zone) == written:
                offsets.add(round(reading - time))
    return offsets


@cache
def _zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in available_timezones()]


def clock_of(
    stamps: Sequence[Stamp | None], times: Sequence[float], fixed: Collection[int]
) -> tuple[int, ClockChanges]:
    """The first offset and its changes, going by the stamps whose times were not fixed."""
    zoned = [(n, stamp.zone or 0) for n, stamp in enumerate(stamps) if stamp]
    sound = [(times[n], zone) for n, zone in zoned if n not in fixed] or [(0, zoned[0][1])]
    first = offset = sound[0][1]
    changes = []
    for (before, _), (time, zone) in pairwise(sound):
        # A larger difference is another spelling of the time, such as UTC among local times.
        if zone != offset and abs(zone - first) <= _HOUR:
            full_hour = time - (time + zone) % _HOUR
            changes.append(((full_hour if full_hour > before else time) - times[0], zone))
            offset = zone
    return first, tuple(changes)


def local_clock(start: float, end: float) -> tuple[int | None, ClockChanges]:
    """This machine's offset at the start, and its change before the end."""
    first, last = offset_at(start), offset_at(end)
    if first is None or last is None or first == last:
        return first, ()
    seconds = range(math.floor(start), math.ceil(end) + 1)
    change = seconds[bisect_left(seconds, True, key=lambda time: offset_at(time) == last)]
    return first, ((change - start, last),)


def instant(source: Source, reading: float, after: float) -> float:
    """When the recording's clock showed this. In a repeated hour, the first time from `after`."""
    recording = source.recording
    periods = [(-60.0, recording.utc_offset or 0), *recording.clock_changes]
    ends = [*(elapsed for elapsed, _ in recording.clock_changes), source.end - source.start]

    def misfit(period: int) -> tuple[float, bool]:
        since, offset = periods[period]
        elapsed = reading - offset - source.start
        return max(since - elapsed, elapsed - ends[period], 0), reading - offset < after

    return reading - periods[min(range(len(periods)), key=misfit)][1]
