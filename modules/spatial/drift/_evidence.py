"""How much of a tour an alignment rests on. Reading this is cheap, and fitting is not."""

from dataclasses import dataclass

from graph_store import GraphView, Node, NodeType
from graph_store.records import PositionRecord, TourRecord, VisitRecord
from modules.spatial.drift._walk import Entry


@dataclass(frozen=True)
class Evidence:
    """All that an alignment depends on, beside the positions up to `until`."""

    entries: tuple[Entry, ...]
    until: float


def read_evidence(graph: GraphView, tour: Node, merges: dict[str, str]) -> Evidence | None:
    """Up to the last return or new frame, or all of an ended tour. None if there is neither."""
    last = graph.nodes(NodeType.POSITION, tour=tour.id, newest_first=True, limit=1)
    if not last:
        return None
    entries = _entries(graph, tour, merges)
    times = [_last_return(entries, last[0].observed_at), _last_frame_start(graph, last[0])]
    latest = max((time for time in times if time is not None), default=None)
    if latest is None:
        return None
    has_ended = TourRecord.of(tour).ended_at is not None
    until = (last[0] if has_ended else _first_position(graph, tour.id, latest)).observed_at
    return Evidence(tuple(entry for entry in entries if entry.time <= until), until)


def _entries(graph: GraphView, tour: Node, merges: dict[str, str]) -> list[Entry]:
    entries: list[Entry] = []
    end = None
    for visit in graph.nodes(NodeType.VISIT, tour=tour.id):
        if end is not None and end < visit.observed_at:
            entries.append(Entry(end, None))  # No door joins the places around an erased one.
        record = VisitRecord.of(visit)
        end, place = record.ended_at, merges.get(record.location or "", record.location)
        if not entries or entries[-1].place != place:
            entries.append(Entry(visit.observed_at, place))
    return entries


def _last_return(entries: list[Entry], until: float) -> float | None:
    first_times = {place: time for time, place in reversed(entries)}
    return max(
        (time for time, place in entries if first_times[place] < time <= until), default=None
    )


def _last_frame_start(graph: GraphView, last: Node) -> float | None:
    """A time whose next position begins the last frame, unless that is also the first frame."""
    frame = PositionRecord.of(last).frame
    first = _first_position(graph, last.tour, None)
    if PositionRecord.of(first).frame == frame:
        return None
    # A frame never comes back, so its start is found by halving, without reading the rest.
    low, high = first.observed_at, last.observed_at
    while high - low > 1e-4:
        middle = (low + high) / 2
        if PositionRecord.of(_first_position(graph, last.tour, middle)).frame == frame:
            high = middle
        else:
            low = middle
    return high


def _first_position(graph: GraphView, tour: str | None, since: float | None) -> Node:
    return graph.nodes(NodeType.POSITION, tour=tour, since=since, limit=1)[0]
