"""Where a journey starts or ends."""

import math
from dataclasses import dataclass

from graph_store import GraphView, NodeType, Sighting
from graph_store.records import ObjectRecord, PositionRecord
from modules.protocols.alignment import Alignment
from modules.protocols.driving import Point
from modules.services.wayfinding.layout import rounded
from modules.services.wayfinding.whereabouts import Whereabouts


@dataclass(frozen=True)
class Location:
    """A place, and perhaps a pose in it on one tour's map."""

    place: str
    tour: str | None = None
    point: Point | None = None
    heading: float | None = None

    @classmethod
    def of_robot(cls, whereabouts: Whereabouts | None) -> "Location | None":
        if whereabouts is None or whereabouts.place is None or not whereabouts.is_known:
            return None
        x, y = whereabouts.x, whereabouts.y
        point = None if x is None or y is None else (x, y)
        return cls(whereabouts.place, whereabouts.tour, point, whereabouts.heading)

    @classmethod
    def of_thing(cls, sighting: Sighting, graph: GraphView) -> "Location | None":
        """The covered point in its place that is nearest to it, or from which it was seen best."""
        node, visit = sighting.node, sighting.visit
        if not (visit and visit.place and node.tour):
            return None
        alignment, path = Alignment.of(graph, node.tour), {}
        if visit.metres is not None and not sighting.told_by:
            kind = NodeType.POSITION
            for position in graph.nodes(kind, tour=node.tour, since=visit.start, before=visit.end):
                time, raw = position.observed_at, PositionRecord.of(position)
                path[time] = alignment.apply(time, raw.x, raw.y, frame=raw.frame)[:2]
        if not path:
            return cls(visit.place.id, node.tour)
        if stands_at := ObjectRecord.of(node).position:
            point = min(path.values(), key=lambda point: math.dist(point, stands_at[:2]))
        else:
            best = next(filter(None, map(graph.node, node.derived_from[:1])), node)
            point = path[min(path, key=lambda time: abs(time - best.observed_at))]
        return cls(visit.place.id, node.tour, rounded(point))
