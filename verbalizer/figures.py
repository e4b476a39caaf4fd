"""Times and distances as they are spoken."""

import math
from datetime import UTC, datetime

from graph_store import Tour, Turn
from graph_store.records import TourRecord
from verbalizer.english import counted


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "hour"), (minutes, "minute"), (0 if hours else rest, "second")]
    return " ".join(counted(*part) for part in parts if part[0]) or "0 seconds"


def distance(metres: float, *, precise: bool) -> str:
    if precise:
        return f"{metres:.1f} meters"
    return "less than 1 meter" if metres < 0.5 else f"about {counted(round(metres), 'meter')}"


def local_time(tour: Tour, time: float) -> datetime | None:
    """None if the tour has no clock."""
    if tour.utc_offset is None:
        return None
    offsets = [offset for since, offset in _clock_changes(tour) if since <= time]
    return datetime.fromtimestamp(time + (offsets[-1] if offsets else tour.utc_offset), UTC)


def time_at(tour: Tour, clock: float, period: int = 86_400) -> float:
    """When the tour's clock first shows so many seconds past midnight, from its first minute on."""
    since, offset = tour.start - 59.999, tour.utc_offset or 0
    for until, following in [*_clock_changes(tour), (math.inf, 0)]:
        time = clock - offset + period * math.ceil((since + offset - clock) / period)
        if time < until:
            break
        since, offset = until, following
    return time


def _clock_changes(tour: Tour) -> list[tuple[float, int]]:
    changes = TourRecord.of(tour.node).clock_changes or ()
    return [(tour.start + elapsed, int(offset)) for elapsed, offset in changes]


def moment(tour: Tour, time: float) -> str:
    """ "at 08:41", or "35 seconds into the tour" if there is no clock."""
    if local := local_time(tour, time):
        return f"at {local:%H:%M}"
    elapsed = time - tour.start
    return f"{duration(elapsed)} into the tour" if elapsed >= 0.5 else "at the start"


def day(tour: Tour) -> str | None:
    local = local_time(tour, tour.start)
    return f"{local.day} {local:%B %Y}" if local else None


def rotation(turn: Turn, *, with_angle: bool) -> str:
    side = "left" if turn.degrees > 0 else "right"
    return f"{side} {abs(turn.degrees):.0f} degrees" if with_angle else side


def clock_data(tour: Tour, time: float) -> dict[str, str | int]:
    """What `moment` says, as a reply's value."""
    local = local_time(tour, time)
    return {"clock": f"{local:%H:%M}"} if local else {"seconds": round(time - tour.start)}
