"""The time, distance and sightings of one visit."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

from graph_store import GraphView, Hole, Node, NodeType
from graph_store.records import (
    EntityRecord,
    GapRecord,
    PositionRecord,
    SightingRecord,
    TourRecord,
    VisitRecord,
)
from modules.protocols.places import sighting_id
from modules.spatial.places._holes import OdometryFailures, seconds_within, touching
from modules.spatial.places._periods import Period
from modules.spatial.places._timeline import Timeline

OBSERVATIONS = (NodeType.POSITION, NodeType.IMAGE, NodeType.ENTITY)


class Totals:
    def __init__(self, graph: GraphView, tour: Node, timeline: Timeline) -> None:
        self._graph, self._tour, self._timeline = graph, tour, timeline
        self._failures = OdometryFailures(graph, tour.id)

    def visit_node(self, period: Period, holes: list[Hole], known: Node | None = None) -> Node:
        """Adds to the totals of `known`, where there is one, rather than starting again."""
        is_open = period.end == math.inf
        end = max(period.start, _last_time(self._graph, self._tour)) if is_open else period.end
        metres, odometer, measured_until = _distance(self._timeline, period, holes, known)
        totals = VisitRecord(
            location=period.location,
            open=is_open,
            ended_at=end,
            metres=None if self._failures.overlap(period.start, period.end) else metres,
            odometer=odometer,
            measured_until=measured_until,
        )
        node = Node(
            period.visit_id,
            NodeType.VISIT,
            observed_at=period.start,
            tour=self._tour.id,
            attributes=totals.attributes,
            derived_from=(period.source,),
        )
        forgotten = seconds_within(holes, period.start, end)
        return VisitRecord.revise(node, forgotten=forgotten) if forgotten else node


def _last_time(graph: GraphView, tour: Node) -> float:
    latest = (graph.nodes(type, tour=tour.id, newest_first=True, limit=1) for type in OBSERVATIONS)
    times = [nodes[0].observed_at for nodes in latest if nodes]
    return float(max(TourRecord.of(tour).ended_at or tour.observed_at, *times, -math.inf))


def _distance(
    timeline: Timeline, period: Period, holes: list[Hole], known: Node | None
) -> tuple[float | None, float, float | None]:
    """The metres, the odometer, and when it was read. A step belongs to the visit it starts in."""
    before, since, odometer = VisitRecord.of(known), period.start, 0.0
    if before.measured_until is not None:
        since, odometer = before.measured_until, before.odometer
    positions = timeline.nodes(NodeType.POSITION, since, period.end)
    if not positions:
        return None, 0.0, None
    if period.end < math.inf:
        positions += timeline.nodes(NodeType.POSITION, period.end, limit=1)
    poses = [(node.observed_at, PositionRecord.of(node)) for node in positions]
    for (start, one), (end, other) in pairwise(poses):
        if one.frame == other.frame and not (holes and _beginning(holes, start, end)):
            odometer += math.hypot(other.x - one.x, other.y - one.y)
    # The step into a hole has lost its end, so the gap keeps its length.
    gaps = (hole.gap for hole in _beginning(holes, period.start, period.end) if hole.gap)
    metres = odometer + sum(GapRecord.of(gap).step_before for gap in gaps)
    return round(metres, 3), odometer, positions[-1].observed_at


def _beginning(holes: list[Hole], after: float, until: float) -> list[Hole]:
    return [hole for hole in touching(holes, after, until) if hole.start > after]


def sighting_nodes(
    graph: GraphView, period: Period, entities: Iterable[Node], *, add_to_known: bool
) -> Iterator[Node]:
    """For each label: when it was first seen, and its likeliest entity."""
    by_id: dict[str, list[Node]] = {}
    for entity in entities:
        if EntityRecord.of(entity).is_listed:
            by_id.setdefault(sighting_id(period.visit_id, entity.content), []).append(entity)
    for id, group in by_id.items():
        first = min(entity.observed_at for entity in group)
        if add_to_known and (known := graph.node(id)):
            if known.by_person:
                continue
            first = min(first, known.observed_at)
            group += filter(None, map(graph.node, known.derived_from))
        best = min(group, key=lambda entity: (-entity.probability, entity.observed_at, entity.id))
        record = SightingRecord(visit=period.visit_id)
        if EntityRecord.of(best).region is not None:
            record = SightingRecord(visit=period.visit_id, has_regions=True)
        yield Node(
            id,
            NodeType.SIGHTING,
            best.content,
            best.probability,
            observed_at=first,
            tour=best.tour,
            attributes=record.attributes,
            derived_from=(best.id,),
        )
