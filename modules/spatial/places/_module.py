"""Keeping visits, and the links to their locations, in step with what was observed."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from graph_store import Change, Edge, GraphView, Node, NodeType, Relation, read_holes
from graph_store.records import EntityRecord, VisitRecord
from modules.protocols.module import Module
from modules.spatial.places._holes import refilled
from modules.spatial.places._periods import Period, period_of, read_periods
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
                if visit.tour and VisitRecord.of(visit).is_blank:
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
        is_open = latest and VisitRecord.of(latest[0]).open
        if is_open and len(observations) == len(news):
            # The common case while touring. A visit's first position also ends the one before.
            last, measured_until = period_of(latest[0]), VisitRecord.of(latest[0]).measured_until
            if all(node.observed_at >= last.start for node in news) and (
                measured_until is not None or not _position_times(news)
            ):
                self._update(last, latest[0], news)
                return
        self._reconcile(observations, has_gap=any(node.type == NodeType.GAP for node in news))

    def _reconcile(self, observations: list[Node], *, has_gap: bool) -> None:
        periods = read_periods(self._graph, self._tour, self._holes)
        known = {visit.id: visit for visit in self._graph.nodes(NodeType.VISIT, tour=self._tour.id)}
        unused = {VisitRecord.of(visit).location for visit in known.values()}
        starts, moved_at = [period.start for period in periods], _position_times(observations)
        news: defaultdict[int, list[Node]] = defaultdict(list)
        for node in observations:
            news[bisect_right(starts, node.observed_at) - 1].append(node)
        for index, period in enumerate(periods):
            self._add_location(period)
            unused.discard(period.location)
            visit = known.pop(period.visit_id, None)
            if (
                not visit
                or VisitRecord.of(visit).is_blank
                or not period.has_span_of(period_of(visit))
            ):
                self._rebuild(period)
            elif period.end == math.inf:
                self._update(period, visit, news[index], afresh=has_gap)
            else:
                if has_gap or _changes_distance(period, visit, moved_at):
                    self._total(period)
                self._attach(period, news[index])
            is_next = index and periods[index - 1].end == period.start
            before = periods[index - 1].visit_id if is_next else None
            self._link(period.visit_id, Relation.FOLLOWS, before)
        for visit in known.values():
            self._change.retracted_nodes += [visit, *self._graph.sources(Relation.IN, visit.id)]
        if retired := set(filter(None, unused)):
            self._retire(retired)

    def _update(
        self, period: Period, visit: Node, news: list[Node], *, afresh: bool = False
    ) -> None:
        """Carry the open visit's totals on, unless a position has come out of order."""
        measured_until = VisitRecord.of(visit).measured_until
        is_late = measured_until is not None and any(
            time <= measured_until for time in _position_times(news)
        )
        self._total(period, None if is_late or afresh else visit)
        self._attach(period, news)

    def _total(self, period: Period, known: Node | None = None) -> None:
        self._change.revisions.append(self._totals.visit_node(period, self._holes, known))

    def _rebuild(self, period: Period) -> None:
        self._total(period)
        self._link(period.visit_id, Relation.IN_LOCATION, period.location)
        self._attach_all(period)

    def _attach(self, period: Period, news: list[Node]) -> None:
        if any(node.stamp.revision > 1 for node in news):
            self._attach_all(period)
        else:
            self._place(period, news, add_to_known=True)

    def _attach_all(self, period: Period) -> None:
        observations = [
            node
            for type in OBSERVATIONS
            for node in self._timeline.nodes(type, period.start, period.end)
        ]
        kept = self._place(period, observations, add_to_known=False)
        self._change.retracted_nodes += [
            node
            for node in self._graph.sources(Relation.IN, period.visit_id)
            if node.id not in kept and not node.by_person
        ]

    def _place(self, period: Period, observations: list[Node], *, add_to_known: bool) -> set[str]:
        """Link observations to the period's location, and return the ids of their sightings."""
        entities = []
        for node in observations:
            if node.type == NodeType.ENTITY:
                # Of a lagging batch, only what still stands counts.
                if add_to_known and (current := self._graph.node(node.id)) != node:
                    if current is None or current.observed_at != node.observed_at:
                        continue
                    node = current
                entities.append(node)
                if EntityRecord.of(node).box:
                    continue  # Its picture is in the location.
            self._link(node.id, Relation.IN_LOCATION, period.location)
        sightings = list(sighting_nodes(self._graph, period, entities, add_to_known=add_to_known))
        self._change.revisions += sightings
        self._change.edges += [Edge(node.id, Relation.IN, period.visit_id) for node in sightings]
        return {node.id for node in sightings}

    def _link(self, source: str, relation: str, target: str | None) -> None:
        """Make this the source's only edge of the relation."""
        edges = self._graph.edges(source, relation)
        self._change.retracted_edges += [edge for edge in edges if edge.target != target]
        if target and all(edge.target != target for edge in edges):
            self._change.edges.append(Edge(source, relation, target))

    def _add_location(self, period: Period) -> None:
        name, id = period.name, period.location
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
        """A misheard name that was corrected leaves no place behind."""
        visits = self._graph.nodes(NodeType.VISIT)
        used = {VisitRecord.of(visit).location for visit in visits if visit.tour != self._tour.id}
        used.update(edge.target for edge in self._change.edges)
        unused = sorted(locations - used)
        self._change.retracted_nodes += filter(None, map(self._graph.node, unused))


def _position_times(nodes: list[Node]) -> list[float]:
    return sorted(node.observed_at for node in nodes if node.type == NodeType.POSITION)


def _changes_distance(period: Period, visit: Node, times: list[float]) -> bool:
    """A closed visit's last step ends at the first position after it."""
    measured_until = VisitRecord.of(visit).measured_until
    if (index := bisect_left(times, period.start)) == len(times):
        return False
    if measured_until is None:
        return times[index] < period.end
    return measured_until < period.end or times[index] <= measured_until
