"""What goes, and what must stay although it was derived from something that goes."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from agent.editing.forgetting._cut import INSTANT, SENSED, cut_tour, hole_at, last_moment
from agent.editing.forgetting._links import Links, is_site_fact
from agent.editing.forgetting._mentions import all_names
from agent.editing.forgetting._talk import Talk
from graph_store import Erasure, GraphView, Hole, Node, NodeType, TourgraphError, read_places
from graph_store.records import Mark, SightingRecord, TourRecord, VisitRecord, marked
from modules.perception.objects import pictures_showing
from modules.protocols.places import place_key

# Too many to read, and they hold no words of a person's.
_BULK = (*SENSED, NodeType.REGIONS, NodeType.UNSEEN, NodeType.REVIEW, NodeType.ALIGNMENT)
_BOOKKEEPING = (NodeType.ERASURE, NodeType.TOUR_NUMBER)
_RECORDER = "robot"
_STILL_ARRIVING = 60.0
"""Seconds. An import or a sender that has been silent for longer may never end its tour."""


class Plan:
    def __init__(self, graph: GraphView, first_seq: int) -> None:
        """A tour that was left open by change `first_seq` is not being recorded any more."""
        self._graph, self._first_seq = graph, first_seq
        self._gone: set[str] = set()
        self._changed: set[str] = set()
        """Tours and visits that stay, but lose a part."""
        self._blank: set[str] = set()
        """Visits whose totals and sightings must be worked out again."""
        self._starts: dict[str, float] = {}
        self._gaps: list[Node] = []
        self._is_of_a_place = self._is_of_a_span = False
        self._visits = {visit.id: visit for visit in graph.nodes(NodeType.VISIT)}
        self._places = read_places(graph)

    @cached_property
    def _revisions(self) -> list[Node]:
        return self._graph.revisions(without=(*_BULK, *_BOOKKEEPING))

    def add_tour(self, id: str) -> None:
        if (tour := self._graph.node(id)) and self._is_live(tour):
            raise TourgraphError(
                'the robot is recording that tour now; end it first ("end the tour"), or forget'
                " a span of time"
            )
        self._gone |= {id, *(node.id for node in self._graph.revisions(tour=id))}

    def add_conversation(self, id: str) -> None:
        nodes = self._graph.revisions(conversation=id)
        if not nodes:
            raise TourgraphError(f"there is no conversation {id!r}")
        self._gone.update(node.id for node in nodes)

    def add_place(self, name: str) -> None:
        locations = self._locations_called(name)
        self._is_of_a_place = True
        self._gone |= locations
        by_tour = defaultdict(list)
        for visit in self._visits.values():
            if VisitRecord.of(visit).location in locations:
                by_tour[visit.tour].append(visit)
        for tour in self._graph.nodes(NodeType.TOUR):
            if visits := by_tour.get(tour.id):
                self._add_visits(tour, visits)

    def add_span(self, since: float, until: float) -> None:
        graph, self._is_of_a_span = self._graph, True
        for tour in graph.nodes(NodeType.TOUR):
            if TourRecord.of(tour).utc_offset is None:
                if since <= graph.history(tour.id)[0].stamp.inserted_at < until:
                    self.add_tour(tour.id)
                continue
            hole = Hole(
                max(since, tour.observed_at), min(until, last_moment(graph, tour) + INSTANT)
            )
            is_whole = since <= tour.observed_at and hole.end < until and not self._is_live(tour)
            if is_whole:
                self.add_tour(tour.id)
            elif any(
                graph.nodes(type, tour=tour.id, since=hole.start, before=hole.end, limit=1)
                for type in (*SENSED, NodeType.PLACE_NAME)
            ):
                self._cut(tour, [hole], spares_others=False)
        for node in graph.revisions(since=since, before=until, without=_BOOKKEEPING):
            is_timeless = is_site_fact(node) or node.type in (NodeType.LOCATION, NodeType.TOUR)
            if node.type == NodeType.UTTERANCE or (node.tour is None and not is_timeless):
                self._gone.add(node.id)

    def _is_live(self, tour: Node) -> bool:
        if TourRecord.of(tour).ended_at is not None:
            return False
        if tour.stamp.author == _RECORDER:
            return tour.stamp.seq > self._first_seq
        return any(
            node.stamp.seq > self._first_seq
            and node.stamp.inserted_at > time.time() - _STILL_ARRIVING
            for type in (NodeType.POSITION, NodeType.IMAGE)
            for node in self._graph.nodes(type, tour=tour.id, newest_first=True, limit=1)
        )

    def _locations_called(self, name: str) -> set[str]:
        """A present name outranks a former or misheard one. No name is guessed at."""
        key = place_key(name)
        ids = {id for id, p in self._places.items() if id == name or place_key(p.name) == key} or {
            node.id
            for node in self._revisions
            if node.type == NodeType.LOCATION and key in map(place_key, all_names(node))
        }
        ids = ids or {
            node.id
            for node in self._graph.nodes(NodeType.LOCATION)
            if place_key(node.content) == key
        }
        if not ids:
            raise TourgraphError(f"there is no place called {name!r}; `tourgraph tours` lists them")
        return self._with_merged(ids)

    def _with_merged(self, locations: set[str]) -> set[str]:
        places = {self._places[id] for id in locations if id in self._places}
        return locations | {id for id, place in self._places.items() if place in places}

    def _add_visits(self, tour: Node, visits: list[Node]) -> None:
        if VisitRecord.of(visits[-1]).open and self._is_live(tour):
            raise TourgraphError(
                "the robot is recording in that place now; name the next place, or end the tour"
            )
        end = last_moment(self._graph, tour) + INSTANT
        stays = ((visit.observed_at, VisitRecord.of(visit)) for visit in visits)
        holes = [Hole(start, end if stay.open else stay.ended_at) for start, stay in stays]
        # A picture taken through the door shows the place too, and a search would find its things.
        pictures = pictures_showing(self._graph, tour, {visit.id for visit in visits})
        times = [image.observed_at for image in filter(None, map(self._graph.node, pictures))]
        self._gone |= pictures
        self._cut(tour, holes, spares_others=all(hole_at(holes, time) for time in times))

    def _cut(self, tour: Node, holes: list[Hole], *, spares_others: bool) -> None:
        is_live = self._is_live(tour)
        cut = cut_tour(self._graph, tour, holes, is_live=is_live, spares_others=spares_others)
        if not cut.starts and not is_live:
            self.add_tour(tour.id)
            return
        self._gone |= cut.gone
        self._changed |= {tour.id, *cut.shortened}
        self._blank |= cut.bordering
        self._starts |= cut.starts
        self._gaps += cut.gaps
        for id in cut.starts:
            self._gone -= {id, *self._visits[id].derived_from}

    def erasure(self) -> Erasure:
        if not self._gone:
            return Erasure()
        spared, talk = self._spared(), Talk(self._graph, self._revisions)
        links = Links(self._revisions, self._places, self._gone)
        naming = set(links.naming(talk, everywhere=self._is_of_a_place))
        spared |= self._spared_facts(talk, naming)
        mentions = [(node.id, self._named_in(node)) for node in self._revisions]
        gone: set[str] = set()
        more = self._gone | naming | set(talk.resting_on(self._changed))
        while more := more - gone - spared.keys():
            gone |= self._graph.descendants(more, sparing=spared)
            more = {id for id, named in mentions if not named.isdisjoint(gone)}
            more.update(talk.whole_turns(gone), talk.retelling(gone, self._changed, links.names))
        self._blank.update(
            SightingRecord.of(node).visit or ""
            for node in self._revisions
            if node.id in gone and node.type in (NodeType.SIGHTING, NodeType.OBJECT)
        )
        touched = naming | self._blank | {id for id, named in mentions if named & gone}
        touched.update(n.id for n in self._revisions if not gone.isdisjoint(n.derived_from))
        values = ((node, self._remains_of(node, gone, naming)) for node in spared.values())
        kept = [new for old, new in values if old.id in touched or new != old]
        kept += talk.cleaned(gone, self._changed, links.names)
        return Erasure(gone, kept, self._gaps)

    def _named_in(self, node: Node) -> set[str]:
        """An imported example carries a copy of a graph, which may be of this one."""
        named = set(marked(node, Mark.ID, context=False))
        if node.type == NodeType.EXAMPLE and (copy := node.blobs.get("state")):
            named.update(each["id"] for each in json.loads(self._graph.blob(copy))["nodes"])
        return named

    def _spared_facts(self, talk: Talk, naming: set[str]) -> dict[str, Node]:
        """A note goes if it was chosen or names a place that goes, and never just with its turn."""
        named = set() if self._is_of_a_span else naming | set(talk.whole_turns(naming))
        return {
            fact.id: fact
            for fact in self._graph.nodes(NodeType.FACT)
            if fact.id not in self._gone and named.isdisjoint((fact.id, *fact.derived_from[:1]))
            if self._gone.isdisjoint(fact.derived_from)
        }

    def _spared(self) -> dict[str, Node]:
        """The frame of what remains: tours, visits, their names, and what people corrected.

        A location goes with the last visit to it.
        """
        graph, gone = self._graph, self._gone
        visits = [visit for visit in self._visits.values() if visit.id not in gone]
        used = self._with_merged(_locations_of(visits))
        gone |= _locations_of(self._visits.values()) - used
        gone |= self._with_merged(gone & self._places.keys())
        corrected = [
            node
            for type in (NodeType.SIGHTING, NodeType.OBJECT)
            for node in graph.nodes(type)
            if node.by_person and gone.isdisjoint(marked(node, Mark.ID))
            # What was said goes with its utterance. What an operator pointed at has none.
            if node.conversation is None or gone.isdisjoint(node.derived_from)
        ]
        for node in corrected:
            if node.tour not in gone:
                gone.discard(node.id)  # Only the camera's earlier word on it was chosen.
        lost = {
            place_key(node.content) for node in graph.nodes(NodeType.LOCATION) if node.id in gone
        }
        names = [
            name
            for name in graph.nodes(NodeType.PLACE_NAME)
            if name.id in self._visit_named or place_key(name.content) not in lost
        ]
        frame = [*graph.nodes(NodeType.TOUR), *visits, *names, *corrected]
        frame += filter(None, map(graph.node, used))
        return {node.id: node for node in frame if node.id not in gone}

    @cached_property
    def _visit_named(self) -> dict[str, Node]:
        return {id: visit for visit in self._visits.values() for id in visit.derived_from}

    def _remains_of(self, node: Node, gone: set[str], naming: set[str]) -> Node:
        if node.type == NodeType.VISIT and node.id in self._blank:
            start = self._starts.get(node.id, node.observed_at)
            blank = VisitRecord(
                location=VisitRecord.of(node).location,
                is_blank=True,
                open=False,
                ended_at=start,
                metres=None,
                measured_until=None,
            )
            return replace(node, observed_at=start, attributes=blank.attributes)
        if node.type == NodeType.PLACE_NAME and (visit := self._visit_named.get(node.id)):
            return replace(node, observed_at=self._starts.get(visit.id, node.observed_at))
        if node.type == NodeType.SIGHTING:
            start = self._starts.get(SightingRecord.of(node).visit or "", -math.inf)
            return replace(node, observed_at=max(node.observed_at, start))
        if node.type == NodeType.TOUR and node.id in naming:
            return replace(node, content="tour")
        if node.type == NodeType.LOCATION and not gone.isdisjoint(node.derived_from):
            starts = [
                self._starts.get(visit.id, visit.observed_at)
                for visit in self._visits.values()
                if VisitRecord.of(visit).location == node.id and visit.id not in gone
            ]
            return replace(node, observed_at=min(starts, default=node.observed_at))
        return node


def _locations_of(visits: Iterable[Node]) -> set[str]:
    return {location for visit in visits if (location := VisitRecord.of(visit).location)}
