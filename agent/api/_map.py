"""One tour as the console draws it."""

import math
from typing import Any

from agent.api import _replies as replies
from agent.api.evidence import corrected, picture_of, robot_at
from graph_store import GraphView, Memory, NodeType, Place, Sighting, Tour, Visits, node_id
from graph_store.records import MovementRecord, ObjectRecord, PositionRecord
from modules.protocols.alignment import Alignment


def tour_map(graph: GraphView, memory: Memory, tour: Tour, after: float | None) -> replies.TourMap:
    since = None if after is None else math.nextafter(after, math.inf)
    alignment, correction = Alignment.of(graph, tour.id), node_id(NodeType.ALIGNMENT, tour.id)
    pictures = graph.nodes(NodeType.IMAGE, tour=tour.id, since=since)
    # It moves with a new correction or an erasure, after which the earlier path is out of date.
    versions = [node.stamp.serial for node in graph.history(correction)[-1:]]
    return {
        "alignment": max([graph.version([NodeType.ERASURE]), *versions]),
        "path": _path(graph, tour, alignment, since),
        "pictures": [{"id": node.id, "time": node.observed_at} for node in pictures],
        "simplified": _simplified(graph, tour, alignment),
        "visits": [
            {
                "id": visit.id,
                "place": visit.place.id if visit.place else None,
                "name": visit.place.name if visit.place else None,
                "start": visit.start,
                "end": visit.end,
                "metres": visit.metres,
            }
            for visit in tour.visits
        ],
        "places": [
            _place(graph, memory, place, visits)
            for place, visits in Visits.of(tour).by_place().items()
        ],
        "objects": [_object(graph, tour, sighting) for sighting in Visits.of(tour).sightings()],
    }


def _path(graph: GraphView, tour: Tour, alignment: Alignment, since: float | None) -> list[Any]:
    rows = []
    for node in graph.nodes(NodeType.POSITION, tour=tour.id, since=since):
        pose = PositionRecord.of(node)
        raw, frame = (
            (round(pose.x, 3), round(pose.y, 3)),
            hash(pose.frame) % 10**9 if pose.frame else 0,
        )
        rows.append([node.observed_at, *corrected(node, alignment), *raw, frame])
    return rows


def _simplified(graph: GraphView, tour: Tour, alignment: Alignment) -> list[list[float]]:
    legs = []
    for movement in graph.nodes(NodeType.MOVEMENT, tour=tour.id):
        ends = list(filter(None, map(graph.node, movement.derived_from)))
        if MovementRecord.of(movement).to and len(ends) == 2:
            legs.append([value for end in ends for value in corrected(end, alignment)])
    return legs


def _place(graph: GraphView, memory: Memory, place: Place, visits: Visits) -> replies.MapPlace:
    longest = max(visits, key=lambda visit: visit.seconds)
    x, y = robot_at(graph, visits.tour.id, (longest.start + longest.end) / 2) or (None, None)
    others = (id for id, kept in memory.places.items() if kept is place and id != place.id)
    merged: list[replies.PlaceName] = [
        {"id": n.id, "name": n.content} for n in filter(None, map(graph.node, others))
    ]
    return {"id": place.id, "name": place.name, "x": x, "y": y, "merged": merged}


def _object(graph: GraphView, tour: Tour, sighting: Sighting) -> replies.MapObject:
    node, visit = sighting.node, sighting.visit
    position = ObjectRecord.of(node).position
    x, y = (position or robot_at(graph, tour.id, sighting.time) or (None, None))[:2]
    image, box = picture_of(graph, node, sighting.time)
    return {
        "id": node.id,
        "label": sighting.label,
        "probability": node.probability,
        "place": visit.place.id if visit and visit.place else None,
        "time": sighting.time,
        "x": x,
        "y": y,
        "is_located": position is not None,
        "image": image,
        "box": box,
    }
