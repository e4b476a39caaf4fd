"""Naming a place after the tour."""

import datetime

from graph_store import Change, GraphView, Tour, TourgraphError, read_memory
from modules.protocols.places import place_key, place_name
from verbalizer import figures

_SAME_MOMENT = 0.1
"""Seconds. Listed times are rounded, and typing one back must hit the same visit."""


def name_change(graph: GraphView, name: str, at: str, tour_number: int | None = None) -> Change:
    """`at` is seconds into the tour or a time of day. A name given for that time is replaced."""
    if not place_key(name):
        raise TourgraphError("the name is empty")
    tour = read_memory(graph).tour(tour_number)
    time, length = tour.start + _seconds_into(tour, at), tour.visits[-1].end - tour.start
    if not tour.start <= time <= tour.start + length + _SAME_MOMENT:
        raise TourgraphError(f"{at} is outside the tour, which lasts {length:.0f} seconds")
    time = next((v.start for v in tour.visits if abs(v.start - time) < _SAME_MOMENT), time)
    return Change(revisions=[place_name(tour.id, name, time)])


def _seconds_into(tour: Tour, at: str) -> float:
    try:
        if ":" not in at:
            return float(at.replace(",", "."))
        clock = datetime.time.fromisoformat(at if at[2:3] == ":" else f"0{at}")
    except ValueError:
        raise TourgraphError(f"{at!r} is neither seconds nor a time such as 08:41:30") from None
    if tour.utc_offset is None:
        raise TourgraphError("this tour has no clock, so give seconds into the tour")
    seconds = clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6
    return max(0.0, figures.time_at(tour, seconds) - tour.start)
