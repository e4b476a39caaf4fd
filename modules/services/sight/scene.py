"""One tour's geometry: where each picture was taken, and in which place a thing stands."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, lru_cache

import numpy as np

from graph_store import GraphView, Node, NodeType, StoreError
from graph_store.records import ObjectRecord, PositionRecord, VisitRecord
from modules.protocols.alignment import Alignment
from modules.protocols.vision import Array, Regions, unit
from modules.services.sight.detections import Detection, Vantage
from modules.services.sight.merging import Thing

NEARBY_SECONDS = 60.0
"""The path this long before and after a view counts. Further off, odometry has drifted."""
_AHEAD = 1.0
"""Metres. A guide stands before what is shown, so a place reaches further ahead than behind."""
_SOON = 15.0
_UNSEEN_SHARE = 0.3
"""A place from which the thing was never seen may lie behind a wall."""
_MOST_SOURCES = 5
_PICTURES_KEPT = 128


class Scene:
    def __init__(self, graph: GraphView, tour: Node) -> None:
        self.graph, self.tour = graph, tour
        self.alignment = Alignment.of(graph, tour.id)
        self.visits = graph.nodes(NodeType.VISIT, tour=tour.id)
        self._starts = [visit.observed_at for visit in self.visits]
        self._vantage: Callable[[str], Vantage] = cache(
            lambda image: Vantage(graph, image, tour, self.alignment)
        )
        self._path_in: Callable[[int], Array] = cache(self._read_path)
        self.regions: Callable[[str], Regions] = lru_cache(_PICTURES_KEPT)(
            lambda blob: Regions.from_bytes(graph.blob(blob))
        )

    def visit_at(self, time: float) -> Node:
        return self.visits[max(bisect_right(self._starts, time) - 1, 0)]

    def has_boxes(self, regions: Node) -> bool:
        """A damaged or lost blob costs only its own picture. `check` names it."""
        try:
            self.regions(regions.blobs["regions"])
        except (StoreError, KeyError):
            return False
        return True

    def detection(self, regions: Node, index: int, label: str, evidence: float) -> Detection:
        boxes, image = self.regions(regions.blobs["regions"]), regions.derived_from[0]
        row, box, time = boxes.rows[index], boxes.box(index), regions.observed_at
        line = self._vantage(image).sightline(box, float(row["metres"]))
        appearance = unit(row["code"].astype(np.float32))
        location = VisitRecord.of(self.visit_at(time)).location
        return Detection(
            regions.id, image, time, label, index, box, evidence, appearance, location, line
        )

    def visit_of(self, thing: Thing) -> Node:
        """A visit to the place whose path runs longest and closest by the thing."""
        if thing.position is None:
            return self.visit_at(_closest_view(thing).time)
        times = (thing.detections[0].time, thing.best.time, thing.detections[-1].time)
        spans = {int(time // NEARBY_SECONDS) + step for time in times for step in (-1, 0, 1)}
        path = np.concatenate([self._path_in(span) for span in sorted(spans)])
        path = path[path[:, 3] == _frame_code(thing.lines[0].frame)]
        if not len(path):
            return self.visit_at(thing.best.time)
        seen_from = {detection.location for detection in thing.detections}
        starts, locations, codes = self._stays
        visits = (np.searchsorted(starts, path[:, 0], "right") - 1).clip(0)
        places = codes[visits]
        closeness = (np.square(path[:, 1:3] - thing.position[:2]).sum(1) + 0.25) ** -2
        shares = {
            place: 1 if locations[place] in seen_from else _UNSEEN_SHARE
            for place in dict.fromkeys(places.tolist())
        }
        place = max(shares, key=lambda p: closeness[places == p].sum() * shares[p])
        return self.visits[int(visits[np.argmax(closeness * (places == place))])]

    @cached_property
    def _stays(self) -> tuple[Array, list[str | None], Array]:
        """The visits' starts, the locations, and which of them each visit is to."""
        numbers: dict[str | None, int] = {}
        codes = [numbers.setdefault(VisitRecord.of(v).location, len(numbers)) for v in self.visits]
        return np.array(self._starts), list(numbers), np.array(codes)

    def node(self, id: str, type: str, label: str, probability: float, thing: Thing) -> Node:
        """What is known of the thing, as an `object` or a `finding`."""
        best, visit = thing.best, self.visit_of(thing).id
        record = ObjectRecord(
            visit=visit, views=len(thing.images), image=best.image, box=list(best.box)
        )
        sources = tuple(detection.source for detection in thing.ranked[:_MOST_SOURCES])
        node = Node(id, type, label, probability, observed_at=thing.detections[0].time)
        node = replace(node, tour=self.tour.id, attributes=record.attributes, derived_from=sources)
        if thing.spot is None:
            return node
        position, size = ([round(value, 2) for value in each] for each in (thing.spot, thing.size))
        return ObjectRecord.revise(node, position=position, size=size)

    def _read_path(self, span: int) -> Array:
        """Rows of time, x, y and frame, for the spots that the robot faced."""
        since, before = span * NEARBY_SECONDS, (span + 1) * NEARBY_SECONDS
        rows: list[tuple[float, ...]] = []
        for node in self.graph.nodes(
            NodeType.POSITION, tour=self.tour.id, since=since, before=before + _SOON
        ):
            time, pose = node.observed_at, PositionRecord.of(node)
            x, y, yaw = self.alignment.apply(time, pose.x, pose.y, pose.yaw or 0, pose.frame)
            ahead = 0.0 if pose.yaw is None else _AHEAD
            spot = x + ahead * math.cos(yaw), y + ahead * math.sin(yaw)
            # A robot that stands still has not made its place any larger.
            if not rows or math.dist(spot, rows[-1][1:3]) > 0.1:
                rows.append((time, *spot, _frame_code(pose.frame), x, y))
        path = np.array(rows).reshape(-1, 6)
        spots = path[path[:, 0] < before, :4].copy()
        for spot in spots:  # One that it went on to is in the place that it had reached by then.
            later = path[(path[:, 0] >= spot[0]) & (path[:, 0] < spot[0] + _SOON)]
            gaps = np.linalg.norm(later[:, 4:] - spot[1:3], axis=1)
            if gaps.min() < _AHEAD / 2:
                spot[0] = later[gaps.argmin(), 0]
        return spots


def _frame_code(frame: object) -> float:
    return float(hash(frame))


def _closest_view(thing: Thing) -> Detection:
    return max(thing.ranked[:5], key=lambda g: (g.box[2] - g.box[0]) * (g.box[3] - g.box[1]))
