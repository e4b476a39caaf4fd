"""Where a tour's names divide its time."""

import math
from dataclasses import dataclass

from graph_store import GraphView, Hole, Node, NodeType, node_id
from modules.protocols.places import location_id
from modules.spatial.places._holes import touching


@dataclass
class Stay:
    """The span of one visit. The last of a tour is open, and lasts for ever."""

    visit_id: str
    location: str | None
    source: str
    """The name that began it, or else the tour."""
    start: float
    end: float = math.inf
    name: Node | None = None

    def has_span_of(self, other: "Stay") -> bool:
        return (self.location, self.start, self.end) == (other.location, other.start, other.end)


def read_stays(graph: GraphView, tour: Node, holes: list[Hole]) -> list[Stay]:
    names = graph.nodes(NodeType.PLACE_NAME, tour=tour.id)
    stays: list[Stay] = []
    if not names or names[0].observed_at > tour.observed_at:
        start_id = node_id(NodeType.VISIT, tour.id)
        stays.append(Stay(start_id, None, tour.id, tour.observed_at))
    locations = {text: location_id(graph, text) for text in {name.content for name in names}}
    hole_ends = {hole.end for hole in holes}
    for name in names:
        location = locations[name.content]
        if stays and stays[-1].location == location and name.observed_at not in hole_ends:
            continue  # Saying the name again does not leave the room.
        if stays:
            stays[-1].end = name.observed_at
        visit_id = node_id(NodeType.VISIT, name.id)
        stays.append(Stay(visit_id, location, name.id, name.observed_at, name=name))
    return [stay for stay in stays if _trim(stay, holes, tour.attributes.get("ended_at"))]


def _trim(stay: Stay, holes: list[Hole], tour_end: float | None) -> bool:
    """Cut erased time off both ends, and tell whether any of the stay is left."""
    for hole in touching(holes, stay.start, stay.end):
        reaches_end = stay.end <= hole.end or (tour_end is not None and tour_end < hole.end)
        if stay.start in hole:
            if reaches_end:
                return False
            stay.start = hole.end
        elif stay.start < hole.start < stay.end and reaches_end:
            stay.end = hole.start
    return True


def stay_of(visit: Node) -> Stay:
    """The span that a stored visit was worked out for."""
    totals = visit.attributes
    end = math.inf if totals["open"] else totals["ended_at"]
    return Stay(visit.id, totals["location"], visit.derived_from[0], visit.observed_at, end)
