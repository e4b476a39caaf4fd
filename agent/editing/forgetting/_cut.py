"""Cutting stretches of time out of one tour."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field

from graph_store import FORGOTTEN, GraphView, Hole, Node, NodeType, node_id, read_holes
from graph_store.records import GapRecord, PositionRecord, TourRecord, VisitRecord

INSTANT = 1e-4
"""Seconds. A hole ends this long after a tour's last moment, so as to include it."""
SENSED = (NodeType.POSITION, NodeType.IMAGE, NodeType.ENTITY)


@dataclass
class Cut:
    gone: set[str] = field(default_factory=set)
    starts: dict[str, float] = field(default_factory=dict)
    """When each visit that remains now begins."""
    shortened: set[str] = field(default_factory=set)
    bordering: set[str] = field(default_factory=set)
    gaps: list[Node] = field(default_factory=list)


def last_moment(graph: GraphView, tour: Node) -> float:
    types = (*SENSED, NodeType.PLACE_NAME)
    latest = [n for t in types for n in graph.nodes(t, tour=tour.id, newest_first=True, limit=1)]
    end = TourRecord.of(tour).ended_at or tour.observed_at
    return float(max([end, *(node.observed_at for node in latest)]))


def cut_tour(
    graph: GraphView, tour: Node, stretches: list[Hole], *, is_live: bool, spares_others: bool
) -> Cut:
    """With `spares_others`, the places that remain lose nothing."""
    cut, earlier = Cut(), read_holes(graph, tour.id)
    holes, stretches = _joined([*earlier, *stretches]), _joined(stretches)
    for visit in graph.nodes(NodeType.VISIT, tour=tour.id):
        start, end = visit.observed_at, VisitRecord.of(visit).ended_at
        if VisitRecord.of(visit).open:
            end = math.inf if is_live else end + INSTANT
        within = hole_at(holes, start)
        if within and within.end >= end:
            cut.gone.add(visit.id)
            continue
        cut.starts[visit.id] = within.end if within else start
        if any(start < hole.end and hole.start < end for hole in _touching(stretches, start, end)):
            cut.shortened.add(visit.id)
        if _touching(holes, start, end):
            cut.bordering.add(visit.id)
    for node in graph.revisions(tour=tour.id, since=holes[0].start, before=holes[-1].end):
        within = hole_at(holes, node.observed_at)
        if within and not _outlasts(node, within):
            cut.gone.add(node.id)
    cut.gone.add(node_id(NodeType.ALIGNMENT, tour.id))
    for hole in holes:
        # The last leg before a hole may run right through it.
        legs = graph.nodes(
            NodeType.MOVEMENT, tour=tour.id, before=hole.start, newest_first=True, limit=1
        )
        cut.gone.update(node.id for node in legs)
        parts = [part.gap for part in _touching(earlier, hole.start, hole.end) if part.gap]
        is_new = bool(_touching(stretches, hole.start, hole.end))
        cut.gaps.append(_gap(graph, tour, hole, parts, spares_others or not is_new))
    return cut


def hole_at(holes: list[Hole], time: float) -> Hole | None:
    """The holes are in order, and do not overlap."""
    index = bisect_right(holes, time, key=lambda hole: hole.start)
    return holes[index - 1] if index and time in holes[index - 1] else None


def _touching(holes: list[Hole], start: float, end: float) -> list[Hole]:
    first = bisect_left(holes, start, key=lambda hole: hole.end)
    return holes[first : bisect_right(holes, end, key=lambda hole: hole.start)]


def _outlasts(node: Node, hole: Hole) -> bool:
    """Its time is in the hole, but it speaks of more than that moment."""
    if node.type == NodeType.GAP:
        return (GapRecord.of(node).ended_at or math.inf) > hole.end
    return node.type == NodeType.TOUR or (node.type == NodeType.SIGHTING and node.by_person)


def _joined(holes: Iterable[Hole]) -> list[Hole]:
    joined: list[Hole] = []
    for hole in sorted(holes, key=lambda hole: hole.start):
        if joined and hole.start <= joined[-1].end:
            joined[-1] = Hole(joined[-1].start, max(joined[-1].end, hole.end))
        else:
            joined.append(hole)
    return joined


def _gap(graph: GraphView, tour: Node, hole: Hole, parts: list[Node], spares_others: bool) -> Node:
    """It replaces the gaps in `parts`."""
    if parts and parts[0].observed_at == hole.start:
        step = GapRecord.of(parts[0]).step_before
    else:
        step = _step_into(graph, tour, hole)
    spares = spares_others and all(GapRecord.of(part).spares_others for part in parts)
    return Node(
        node_id(NodeType.GAP, tour.id, FORGOTTEN, hole.start, graph.seq),
        NodeType.GAP,
        FORGOTTEN,
        observed_at=hole.start,
        tour=tour.id,
        attributes=GapRecord(ended_at=hole.end, step_before=step, spares_others=spares).attributes,
    )


def _step_into(graph: GraphView, tour: Node, hole: Hole) -> float:
    """Metres that belong to the visit before the hole."""
    type = NodeType.POSITION
    ends = graph.nodes(type, tour=tour.id, before=hole.start, newest_first=True, limit=1)
    ends += graph.nodes(type, tour=tour.id, since=hole.start, limit=1)
    poses = [PositionRecord.of(node) for node in ends]
    if len(poses) < 2 or poses[0].frame != poses[1].frame:
        return 0.0
    return math.dist(*((pose.x, pose.y) for pose in poses))
