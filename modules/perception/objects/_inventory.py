"""The objects of one tour, built up in the order in which they were seen."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from graph_store import CERTAIN, Change, Edge, GraphView, Node, NodeType, Relation, node_id
from graph_store.records import EntityRecord, ObjectRecord, ReviewRecord, VisitRecord
from modules.perception.objects._doubles import cells_of, is_outvoted
from modules.services.sight import evidence
from modules.services.sight.detections import Detection
from modules.services.sight.merging import Thing, merge
from modules.services.sight.scene import NEARBY_SECONDS, Scene
from modules.services.sight.search import MAYBE
from modules.services.sight.vocabulary import PERSON, main_name

_LEAST_EVIDENCE = 1.0
_LEAST_LOG_ODDS = math.log(MAYBE / (1 - MAYBE))


class Inventory:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._things: defaultdict[str, list[Thing]] = defaultdict(list)
        self._support: dict[Thing, float] = {}
        """For those that are likely enough to count, like the next two."""
        self._cells: defaultdict[object, set[Thing]] = defaultdict(set)
        self._nodes: dict[Thing, Node | None] = {}
        self._read_until = self._path_until = -math.inf
        stored = scene.graph.nodes(NodeType.OBJECT, tour=scene.tour.id)
        self._stored = {node.id: node for node in stored if not node.by_person}
        reviews = scene.graph.nodes(NodeType.REVIEW, tour=scene.tour.id)
        self._gains = {node.derived_from[0]: ReviewRecord.of(node).gain for node in reviews}
        # Where even the likeliest of a kind lost by a second look, so would the others.
        self._doubts = {
            main_name(node.content): min(ReviewRecord.of(node).gain, 0.0)
            for node in sorted(reviews, key=lambda node: ReviewRecord.of(node).gain)
        }

    def can_go_on(self, scene: Scene, news: Sequence[Node]) -> bool:
        """Whether all that has happened since the last update came after what it has read."""
        before = self._scene
        return (
            (scene.tour.id, scene.alignment) == (before.tour.id, before.alignment)
            and _stays(scene, self._path_until) == _stays(before, self._path_until)
            and all(node.type != NodeType.REVIEW for node in news)
            and not any(
                EntityRecord.of(node).region is not None
                and node.tour == scene.tour.id
                and node.stamp.seq > before.graph.seq
                and node.observed_at <= self._read_until
                for node in news
            )
        )

    def update(self, scene: Scene) -> Change:
        self._scene = scene
        made, gone = self._merge_new_detections()
        support, cells = self._support, self._cells
        gone &= support.keys()
        for thing in gone:
            del support[thing], self._nodes[thing]
            for cell in cells_of(thing):
                cells[cell].discard(thing)
        stale = set()
        for thing in made:
            if (odds := self._log_odds(thing)) > _LEAST_LOG_ODDS:
                support[thing], self._nodes[thing] = odds + _agreement(thing), None
                stale.add(thing)
                for cell in cells_of(thing):
                    cells[cell].add(thing)
        # A thing seen lately may turn out to stand in the next room, or to be something else.
        until = VisitRecord.of(scene.visits[-1]).ended_at
        unsettled = math.inf if until == self._path_until else self._path_until - 2 * NEARBY_SECONDS
        self._path_until = until
        stale.update(thing for thing in support if thing.detections[-1].time >= unsettled)
        near = {cell for thing in stale | gone for cell in cells_of(thing)}
        for thing in stale.union(*(cells[cell] for cell in near)):
            rivals = {other: support[other] for cell in cells_of(thing) for other in cells[cell]}
            known = None if thing in stale else self._nodes[thing]
            self._nodes[thing] = None if is_outvoted(thing, rivals) else known or self._node(thing)
        return self._difference()

    def _merge_new_detections(self) -> tuple[list[Thing], set[Thing]]:
        """The things that are new, and those that have become a part of them."""
        made: list[Thing] = []
        gone: set[Thing] = set()
        for name, detections in self._new_detections().items():
            before = set(self._things[name])
            things = self._things[name] = merge(detections, self._things[name])
            made += [thing for thing in things if thing not in before]
            gone |= before.difference(things)
        return made, gone

    def pictures_of(self, visits: Collection[str]) -> set[str]:
        return {
            detection.image
            for thing, node in self._nodes.items()
            if node and node.probability >= CERTAIN and ObjectRecord.of(node).visit in visits
            for detection in thing.detections
        }

    def _log_odds(self, thing: Thing) -> float:
        better_half = [g.evidence for g in thing.ranked[: -(-len(thing.ranked) // 2)]]
        own = [gain for g in thing.detections if (gain := self._gains.get(g.source)) is not None]
        gain = own[0] if own else self._doubts.get(main_name(thing.best.label), 0.0)
        return (
            sum(better_half) / len(better_half) + _agreement(thing) + gain + evidence.unasked_odds()
        )

    def _new_detections(self) -> dict[str, list[Detection]]:
        scene, since = self._scene, math.nextafter(self._read_until, math.inf)
        detections = defaultdict(list)
        for entity in scene.graph.nodes(NodeType.ENTITY, tour=scene.tour.id, since=since):
            seen = EntityRecord.of(entity)
            if seen.region is None:
                continue
            self._read_until = entity.observed_at
            if seen.evidence >= _LEAST_EVIDENCE and seen.is_best and entity.probability:
                regions = scene.graph.node(entity.derived_from[0])
                if regions and scene.has_boxes(regions):
                    detection = scene.detection(regions, seen.region, entity.content, seen.evidence)
                    detections[main_name(entity.content)].append(
                        replace(detection, source=entity.id)
                    )
        return detections

    def _node(self, thing: Thing) -> Node:
        first, chance = thing.detections[0], evidence.probability(self._log_odds(thing))
        label = PERSON if main_name(first.label) == PERSON else first.label
        id = node_id(NodeType.OBJECT, first.source)
        return self._scene.node(id, NodeType.OBJECT, label, chance, thing)

    def _difference(self) -> Change:
        change, graph = Change(), self._scene.graph
        wanted = {node.id: node for node in self._nodes.values() if node}
        change.retracted_nodes += [node for id, node in self._stored.items() if id not in wanted]
        for id, node in wanted.items():
            if (stored := self._stored.get(id)) is not node and stored != node:
                record = ObjectRecord.of(node)
                edges = [Edge(id, Relation.IN, record.image)]
                visit = graph.node(record.visit)
                if visit and (location := VisitRecord.of(visit).location):
                    edges.append(Edge(id, Relation.IN_LOCATION, location))
                change.revisions.append(node)
                change.edges += edges
                change.retracted_edges += [edge for edge in graph.edges(id) if edge not in edges]
        self._stored = wanted
        return change


def pictures_showing(graph: GraphView, tour: Node, visits: Collection[str]) -> set[str]:
    """The images, wherever taken, of objects that surely stand in these visits' places."""
    objects = graph.nodes(NodeType.OBJECT, tour=tour.id)
    if not any(ObjectRecord.of(node).visit in visits for node in objects):
        return set()
    scene = Scene(graph, tour)
    inventory = Inventory(scene)
    inventory.update(scene)
    return inventory.pictures_of(visits)


def _agreement(thing: Thing) -> float:
    """Views that agree count, but as their square root, since they share their mistakes."""
    return math.log(len(thing.detections)) / 2


def _stays(scene: Scene, until: float) -> list[tuple[str, str | None]]:
    return [(v.id, VisitRecord.of(v).location) for v in scene.visits if v.observed_at <= until]
