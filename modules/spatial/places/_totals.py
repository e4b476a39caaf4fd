"""The time, distance and sightings of one visit."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from graph_store import GraphView, Hole, Node, NodeType
from modules.protocols.places import sighting_id
from modules.spatial.places._holes import OdometryFailures, seconds_within, touching
from modules.spatial.places._stays import Stay
from modules.spatial.places._timeline import Timeline

OBSERVATIONS = (NodeType.POSITION, NodeType.IMAGE, NodeType.ENTITY)


class Totals:
    def __init__(self, graph: GraphView, tour: Node, timeline: Timeline) -> None:
        self._graph, self._tour, self._timeline = graph, tour, timeline
        self._failures = OdometryFailures(graph, tour.id)

    def visit_node(self, stay: Stay, holes: list[Hole], known: Node | None = None) -> Node:
        """Adds to the totals of `known`, where there is one, rather than starting again."""
        is_open = stay.end == math.inf
        end = max(stay.start, _last_time(self._graph, self._tour)) if is_open else stay.end
        totals = {
            "location": stay.location,
            "open": is_open,
            "ended_at": end,
            **_distance(self._timeline, stay, holes, known),
        }
        if self._failures.overlap(stay.start, stay.end):
            totals["metres"] = None
        if forgotten := seconds_within(holes, stay.start, end):
            totals["forgotten"] = forgotten
        return Node(
            stay.visit_id,
            NodeType.VISIT,
            observed_at=stay.start,
            tour=self._tour.id,
            attributes=totals,
            derived_from=(stay.source,),
        )


def _last_time(graph: GraphView, tour: Node) -> float:
    latest = (graph.nodes(type, tour=tour.id, newest_first=True, limit=1) for type in OBSERVATIONS)
    times = [nodes[0].observed_at for nodes in latest if nodes]
    return float(max(tour.attributes.get("ended_at") or tour.observed_at, *times, -math.inf))


def _distance(
    timeline: Timeline, stay: Stay, holes: list[Hole], known: Node | None
) -> dict[str, Any]:
    """A step belongs to the visit in which it starts."""
    before = known.attributes if known and known.attributes["measured_until"] is not None else None
    since = before["measured_until"] if before else stay.start
    positions = timeline.nodes(NodeType.POSITION, since, stay.end)
    if not positions:
        return {"metres": None, "odometer": 0.0, "measured_until": None}
    if stay.end < math.inf:
        positions += timeline.nodes(NodeType.POSITION, stay.end, limit=1)
    odometer = before["odometer"] if before else 0.0
    for one, other in pairwise(positions):
        first, second = one.attributes, other.attributes
        is_erased = holes and _beginning(holes, one.observed_at, other.observed_at)
        if first.get("frame") == second.get("frame") and not is_erased:
            odometer += math.hypot(second["x"] - first["x"], second["y"] - first["y"])
    # The step into a hole has lost its end, so the gap keeps its length.
    gaps = (hole.gap for hole in _beginning(holes, stay.start, stay.end) if hole.gap)
    metres = odometer + sum(gap.attributes["step_before"] for gap in gaps)
    return {
        "metres": round(metres, 3),
        "odometer": odometer,
        "measured_until": positions[-1].observed_at,
    }


def _beginning(holes: list[Hole], after: float, until: float) -> list[Hole]:
    return [hole for hole in touching(holes, after, until) if hole.start > after]


def sighting_nodes(
    graph: GraphView, stay: Stay, entities: Iterable[Node], *, add_to_known: bool
) -> Iterator[Node]:
    """For each label: when it was first seen, and its likeliest entity."""
    by_id: dict[str, list[Node]] = {}
    for entity in entities:
        if entity.attributes.get("is_listed", True):
            by_id.setdefault(sighting_id(stay.visit_id, entity.content), []).append(entity)
    for id, group in by_id.items():
        first = min(entity.observed_at for entity in group)
        if add_to_known and (known := graph.node(id)):
            if known.by_person:
                continue
            first = min(first, known.observed_at)
            group += filter(None, map(graph.node, known.derived_from))
        best = min(group, key=lambda entity: (-entity.probability, entity.observed_at, entity.id))
        marks = {"has_regions": True} if "region" in best.attributes else {}
        yield Node(
            id,
            NodeType.SIGHTING,
            best.content,
            best.probability,
            observed_at=first,
            tour=best.tour,
            attributes={"visit": stay.visit_id, **marks},
            derived_from=(best.id,),
        )
