"""The tours in a graph, read from the per-visit totals and never from single pictures or poses."""

import threading
from collections import defaultdict
from dataclasses import replace

from graph_store._model import Node
from graph_store._stored_tour import StoredTour
from graph_store._tour_nodes import TourNodes
from graph_store._tours import Memory, Place
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType, Relation
from graph_store.records import LocationRecord

MEMORY_TYPES = (
    NodeType.TOUR,
    NodeType.LOCATION,
    NodeType.VISIT,
    NodeType.SIGHTING,
    NodeType.OBJECT,
    NodeType.MOVEMENT,
    NodeType.GAP,
    NodeType.FACT,
)
_MOST_NEWS = 5000
"""Beyond this many revisions, reading afresh is quicker than catching up."""


class MemoryCache:
    """Reads a part of a tour when it is first used, and after that only what has changed.

    So the store must stay open while a memory from here is in use.
    """

    def __init__(self, *, objects: bool = False) -> None:
        self._objects = objects
        self._lock = threading.Lock()
        self._version = -1
        self._tours: dict[str, StoredTour] = {}
        self._memory = Memory([], {}, [])

    def read(self, graph: GraphView) -> Memory:
        version = graph.version(MEMORY_TYPES)
        with self._lock:
            if version < self._version:
                return MemoryCache(objects=self._objects).read(graph)
            if version > self._version:
                self._catch_up(graph)
                self._version = version
            for tour in self._tours.values():
                tour.nodes.graph = graph
            return self._memory

    def _catch_up(self, graph: GraphView) -> None:
        known, by_tour = self._tours, defaultdict(list)
        types = (*MEMORY_TYPES, NodeType.ERASURE)
        news = graph.written(types, after=self._version, limit=_MOST_NEWS) if known else []
        if len(news) == _MOST_NEWS or any(node.type == NodeType.ERASURE for node in news):
            known = {}
        for node in news:
            by_tour[node.id if node.type == NodeType.TOUR else node.tour].append(node)
        places = read_places(graph)
        if _values(places) == _values(self._memory.places):
            places = self._memory.places  # Places are told apart by identity.

        def current(node: Node) -> StoredTour:
            if (tour := known.get(node.id)) is None:
                return StoredTour(node, TourNodes(graph, node.id, objects=self._objects), places)
            if node.id not in by_tour and places is self._memory.places:
                tour.nodes.graph = graph
                return tour
            return StoredTour(node, tour.nodes.after(graph, by_tour[node.id]), places)

        tours = sorted(map(current, graph.nodes(NodeType.TOUR)), key=lambda tour: tour.began)
        memory = Memory([t for t in tours if t.has_visits], places, graph.nodes(NodeType.FACT))
        self._tours, self._memory = {tour.id: tour for tour in tours}, memory


def read_memory(graph: GraphView, *, objects: bool = False) -> Memory:
    """With `objects`, what the camera saw is given by object, and in the place where it stands.

    Without, it is as in the paper: by label, and in the place that it was seen from.
    """
    memory = MemoryCache(objects=objects).read(graph)
    for tour in memory.tours:
        assert isinstance(tour, StoredTour)
        tour.read_all()
    return memory


def read_places(graph: GraphView) -> dict[str, Place]:
    """By location id. Locations joined by a `same_as` edge are one place."""
    places: dict[str, Place] = {}
    for node in graph.nodes(NodeType.LOCATION):
        record = LocationRecord.of(node)
        places[node.id] = Place(node.id, node.content, tuple(record.former_names), record.named_by)
    for id in places:
        for edge in graph.edges(id, Relation.SAME_AS):
            merged, kept = places[id], places.get(edge.target, places[id])
            names = (merged.name, *merged.former_names, *kept.former_names)
            both = replace(kept, former_names=names)  # The merged place's names still work.
            places = {key: both if p in (merged, kept) else p for key, p in places.items()}
    return places


def _values(places: dict[str, Place]) -> dict[str, object]:
    return {id: vars(place) for id, place in places.items()}
