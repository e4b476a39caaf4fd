"""Keeping visits, and the links to their locations, in step with what was observed."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from graph_store import Change, Edge, GraphView, Node, NodeType, Relation, read_holes
from modules.protocols.module import Module
from modules.spatial.places._holes import refilled
from modules.spatial.places._stays import Stay, read_stays, stay_of
from modules.spatial.places._timeline import Timeline
from modules.spatial.places._totals import OBSERVATIONS, Totals, sighting_nodes


class Places(Module):
    """All goes by observed time, so a name that comes late has the effect of one that did not."""

    name = "places"
    types = (*OBSERVATIONS, NodeType.PLACE_NAME, NodeType.GAP, NodeType.TOUR, NodeType.ERASURE)
    revisions = True
    waits_for_lull = True
    batch_size = 200_000
    timeout = 600.0

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        by_tour: defaultdict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            if node.tour:
                by_tour[node.tour].append(node)
        if any(node.type == NodeType.ERASURE for node in nodes):
            for visit in graph.nodes(NodeType.VISIT):
                if visit.tour and visit.attributes.get("is_blank"):
                    by_tour[visit.tour].append(visit)
        change = Change()
        for id, news in by_tour.items():
            if tour := graph.node(id):
                _TourUpdate(graph, tour, change).run(news)
        return change


class _TourUpdate:
    def __init__(self, graph: GraphView, tour: Node, change: Change) -> None:
        self._graph = graph
        self._tour = tour
        self._change = change
        self._holes = read_holes(graph, tour.id)
        self._timeline = Timeline(graph, tour.id)
        self._totals = Totals(graph, tour, self._timeline)
        self._locations = {node.id for node in change.revisions if node.type == NodeType.LOCATION}
        """Those that are known to exist once the change is made."""

    def run(self, news: list[Node]) -> None:
        observations = [node for node in news if node.type in OBSERVATIONS]
        if filled := refilled(self._holes, observations):
            self._change.retracted_nodes += [hole.gap for hole in filled if hole.gap]
            starts = {hole.start for hole in filled}
            self._holes = [hole for hole in self._holes if hole.start not in starts]
            self._reconcile(observations, has_gap=True)
            return
        latest = self._graph.nodes(NodeType.VISIT, tour=self._tour.id, newest_first=True, limit=1)
        is_open = latest and latest[0].attributes["open"]
        if is_open and len(observations) == len(news):
            # The common case while touring. A visit's first position also ends the one before.
            last, is_measured = stay_of(latest[0]), latest[0].attributes["measured_until"]
            if all(node.observed_at >= last.start for node in news) and (
                is_measured is not None or not _position_times(news)
            ):
                self._update(last, latest[0], news)
                return
        self._reconcile(observations, has_gap=any(node.type == NodeType.GAP for node in news))

    def _reconcile(self, observations: list[Node], *, has_gap: bool) -> None:
        stays = read_stays(self._graph, self._tour, self._holes)
        known = {visit.id: visit for visit in self._graph.nodes(NodeType.VISIT, tour=self._tour.id)}
        unused = {visit.attributes["location"] for visit in known.values()}
        starts, moved_at = [stay.start for stay in stays], _position_times(observations)
        news: defaultdict[int, list[Node]] = defaultdict(list)
        for node in observations:
            news[bisect_right(starts, node.observed_at) - 1].append(node)
        for index, stay in enumerate(stays):
            self._add_location(stay)
            unused.discard(stay.location)
            visit = known.pop(stay.visit_id, None)
            if not visit or "is_blank" in visit.attributes or not stay.has_span_of(stay_of(visit)):
                self._rebuild(stay)
            elif stay.end == math.inf:
                self._update(stay, visit, news[index], afresh=has_gap)
            else:
                if has_gap or _changes_distance(stay, visit, moved_at):
                    self._total(stay)
                self._attach(stay, news[index])
            is_next = index and stays[index - 1].end == stay.start
            before = stays[index - 1].visit_id if is_next else None
            self._link(stay.visit_id, Relation.FOLLOWS, before)
        for visit in known.values():
            self._change.retracted_nodes += [visit, *self._graph.sources(Relation.IN, visit.id)]
        if unused := unused - {None}:
            self._retire(unused)

    def _update(self, stay: Stay, visit: Node, news: list[Node], *, afresh: bool = False) -> None:
        """Carry the open visit's totals on, unless a position has come out of order."""
        measured_until = visit.attributes["measured_until"]
        is_late = measured_until is not None and any(
            time <= measured_until for time in _position_times(news)
        )
        self._total(stay, None if is_late or afresh else visit)
        self._attach(stay, news)

    def _total(self, stay: Stay, known: Node | None = None) -> None:
        self._change.revisions.append(self._totals.visit_node(stay, self._holes, known))

    def _rebuild(self, stay: Stay) -> None:
        self._total(stay)
        self._link(stay.visit_id, Relation.IN_LOCATION, stay.location)
        self._attach_all(stay)

    def _attach(self, stay: Stay, news: list[Node]) -> None:
        if any(node.stamp.revision > 1 for node in news):
            self._attach_all(stay)
        else:
            self._place(stay, news, add_to_known=True)

    def _attach_all(self, stay: Stay) -> None:
        observations = [
            node
            for type in OBSERVATIONS
            for node in self._timeline.nodes(type, stay.start, stay.end)
        ]
        kept = self._place(stay, observations, add_to_known=False)
        self._change.retracted_nodes += [
            node
            for node in self._graph.sources(Relation.IN, stay.visit_id)
            if node.id not in kept and not node.by_person
        ]

    def _place(self, stay: Stay, observations: list[Node], *, add_to_known: bool) -> set[str]:
        """Link observations to the stay's location, and return the ids of their sightings."""
        entities = []
        for node in observations:
            if node.type == NodeType.ENTITY:
                # Of a lagging batch, only what still stands counts.
                if add_to_known and (current := self._graph.node(node.id)) != node:
                    if current is None or current.observed_at != node.observed_at:
                        continue
                    node = current
                entities.append(node)
                if "box" in node.attributes:
                    continue  # Its picture is in the location.
            self._link(node.id, Relation.IN_LOCATION, stay.location)
        sightings = list(sighting_nodes(self._graph, stay, entities, add_to_known=add_to_known))
        self._change.revisions += sightings
        self._change.edges += [Edge(node.id, Relation.IN, stay.visit_id) for node in sightings]
        return {node.id for node in sightings}

    def _link(self, source: str, relation: str, target: str | None) -> None:
        """Make this the source's only edge of the relation."""
        edges = self._graph.edges(source, relation)
        self._change.retracted_edges += [edge for edge in edges if edge.target != target]
        if target and all(edge.target != target for edge in edges):
            self._change.edges.append(Edge(source, relation, target))

    def _add_location(self, stay: Stay) -> None:
        name, id = stay.name, stay.location
        if not name or not id or id in self._locations:
            return
        self._locations.add(id)
        if not self._graph.node(id):
            self._change.revisions.append(
                Node(
                    id,
                    NodeType.LOCATION,
                    name.content,
                    observed_at=name.observed_at,
                    derived_from=(name.id,),
                )
            )

    def _retire(self, locations: set[str]) -> None:
        """A misheard name that was mended leaves no place behind."""
        visits = self._graph.nodes(NodeType.VISIT)
        used = {visit.attributes["location"] for visit in visits if visit.tour != self._tour.id}
        used.update(edge.target for edge in self._change.edges)
        self._change.retracted_nodes += filter(
            None, map(self._graph.node, sorted(locations - used))
        )


def _position_times(nodes: list[Node]) -> list[float]:
    return sorted(node.observed_at for node in nodes if node.type == NodeType.POSITION)


def _changes_distance(stay: Stay, visit: Node, times: list[float]) -> bool:
    """A closed visit's last step ends at the first position after it."""
    measured_until = visit.attributes["measured_until"]
    if (index := bisect_left(times, stay.start)) == len(times):
        return False
    if measured_until is None:
        return times[index] < stay.end
    return bool(measured_until < stay.end or times[index] <= measured_until)
