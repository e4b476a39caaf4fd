"""Where a tour's names divide its time."""

import math
from dataclasses import dataclass

from graph_store import GraphView, Hole, Node, NodeType, node_id
from graph_store.records import TourRecord, VisitRecord
from modules.protocols.places import location_id
from modules.spatial.places._holes import touching


@dataclass
class Period:
    """The span of one visit. The last of a tour is open, and lasts for ever."""

    visit_id: str
    location: str | None
    source: str
    """The name that began it, or else the tour."""
    start: float
    end: float = math.inf
    name: Node | None = None

    def has_span_of(self, other: "Period") -> bool:
        return (self.location, self.start, self.end) == (other.location, other.start, other.end)


def read_periods(graph: GraphView, tour: Node, holes: list[Hole]) -> list[Period]:
    names = graph.nodes(NodeType.PLACE_NAME, tour=tour.id)
    periods: list[Period] = []
    if not names or names[0].observed_at > tour.observed_at:
        start_id = node_id(NodeType.VISIT, tour.id)
        periods.append(Period(start_id, None, tour.id, tour.observed_at))
    locations = {text: location_id(graph, text) for text in {name.content for name in names}}
    hole_ends = {hole.end for hole in holes}
    for name in names:
        location = locations[name.content]
        if periods and periods[-1].location == location and name.observed_at not in hole_ends:
            continue  # Saying the name again does not leave the room.
        if periods:
            periods[-1].end = name.observed_at
        visit_id = node_id(NodeType.VISIT, name.id)
        periods.append(Period(visit_id, location, name.id, name.observed_at, name=name))
    return [period for period in periods if _trim(period, holes, TourRecord.of(tour).ended_at)]


def _trim(period: Period, holes: list[Hole], tour_end: float | None) -> bool:
    """Cut erased time off both ends, and tell whether any of the period is left."""
    for hole in touching(holes, period.start, period.end):
        reaches_end = period.end <= hole.end or (tour_end is not None and tour_end < hole.end)
        if period.start in hole:
            if reaches_end:
                return False
            period.start = hole.end
        elif period.start < hole.start < period.end and reaches_end:
            period.end = hole.start
    return True


def period_of(visit: Node) -> Period:
    """The span that a stored visit was worked out for."""
    totals = VisitRecord.of(visit)
    end = math.inf if totals.open else totals.ended_at
    return Period(visit.id, totals.location, visit.derived_from[0], visit.observed_at, end)
