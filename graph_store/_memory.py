"""The tours in a graph, read from the per-visit totals and never from single pictures or poses."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace

from graph_store._model import Node
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType, Relation

CERTAIN = 0.5
"""From this probability up a thing was seen. Below it, it may have been."""
_PEOPLE = ("man", "woman", "men", "women")
"""A detector's guess at who someone is. Only the paper's modes repeat it."""


@dataclass(frozen=True, eq=False)
class Place:
    id: str
    name: str
    former_names: tuple[str, ...] = ()
    named_by: str | None = None
    """Who gave it its present name, if it was renamed."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """One kind of thing during one visit, or one object in the place where it stands."""

    node: Node
    visit: "Visit | None"
    """None when a person said that it was there, but not where."""

    @property
    def label(self) -> str:
        return self.node.content

    @property
    def time(self) -> float:
        return self.node.observed_at

    @property
    def is_certain(self) -> bool:
        return self.node.probability >= CERTAIN

    @property
    def told_by(self) -> str | None:
        """Whose word it rests on, if not on the camera's."""
        return self.node.attributes.get("told_by")


@dataclass(frozen=True)
class Turn:
    id: str
    time: float
    degrees: float
    """Positive to the left."""


@dataclass(frozen=True)
class Move:
    id: str
    time: float
    metres: float


@dataclass(eq=False)
class Visit:
    id: str
    place: Place | None
    """None before the first name of a tour."""
    start: float
    end: float
    metres: float | None
    """None where there is no odometry to trust."""
    sightings: list[Sighting] = field(default_factory=list)
    denied: list[Sighting] = field(default_factory=list)
    """What a person said was not there."""
    turns: list[Turn] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    forgotten: float = 0.0
    """Seconds that were erased from the middle of it."""

    @property
    def seconds(self) -> float:
        return self.end - self.start - self.forgotten


@dataclass(eq=False)
class Tour:
    node: Node
    visits: list[Visit] = field(default_factory=list)
    unplaced: list[Sighting] = field(default_factory=list)
    gaps: list[Node] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.node.id

    @property
    def start(self) -> float:
        return self.node.observed_at

    @property
    def utc_offset(self) -> int | None:
        """None if its times are not times of day."""
        return self.node.attributes.get("utc_offset")

    @property
    def is_over(self) -> bool:
        return self.node.attributes.get("ended_at") is not None

    def visit_at(self, time: float) -> Visit | None:
        index = bisect_right(self.visits, time, key=lambda visit: visit.start)
        return self.visits[index - 1] if index else None


@dataclass(frozen=True, eq=False)
class Memory:
    tours: list[Tour]
    """Oldest first. A tour without a clock counts from when it was stored."""
    places: dict[str, Place]
    facts: list[Node]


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


class MemoryCache:
    """Reads the memory again only when a node that it rests on has changed."""

    def __init__(self, *, objects: bool = False) -> None:
        self._objects = objects
        self._cached: tuple[int, Memory] | None = None

    def read(self, graph: GraphView) -> Memory:
        version, cached = graph.version(MEMORY_TYPES), self._cached
        if cached is None or cached[0] != version:
            cached = self._cached = version, read_memory(graph, objects=self._objects)
        return cached[1]


def read_memory(graph: GraphView, *, objects: bool = False) -> Memory:
    """With `objects`, what the camera saw is given by object, and in the place where it stands.

    Without, it is as in the paper: by label, and in the place that it was seen from.
    """
    places = read_places(graph)
    nodes = sorted(
        graph.nodes(NodeType.TOUR),
        key=lambda node: (
            graph.history(node.id)[0].stamp.inserted_at
            if node.attributes.get("utc_offset") is None
            else node.observed_at
        ),
    )
    tours = [_read_tour(graph, node, places, objects) for node in nodes]
    return Memory([tour for tour in tours if tour.visits], places, graph.nodes(NodeType.FACT))


def read_places(graph: GraphView) -> dict[str, Place]:
    """By location id. Locations joined by a `same_as` edge are one place."""
    places = {
        node.id: Place(
            node.id,
            node.content,
            tuple(node.attributes.get("former_names", ())),
            node.attributes.get("named_by"),
        )
        for node in graph.nodes(NodeType.LOCATION)
    }
    for id in places:
        for edge in graph.edges(id, Relation.SAME_AS):
            merged, kept = places[id], places.get(edge.target, places[id])
            names = (merged.name, *merged.former_names, *kept.former_names)
            both = replace(kept, former_names=names)  # The merged place's names still work.
            places = {key: both if p in (merged, kept) else p for key, p in places.items()}
    return places


def _read_tour(graph: GraphView, node: Node, places: dict[str, Place], objects: bool) -> Tour:
    tour = Tour(node, gaps=graph.nodes(NodeType.GAP, tour=node.id))
    for stay in graph.nodes(NodeType.VISIT, tour=node.id):
        totals = stay.attributes
        place = places.get(totals["location"])
        span, forgotten = (stay.observed_at, totals["ended_at"]), totals.get("forgotten", 0.0)
        tour.visits.append(Visit(stay.id, place, *span, totals["metres"], forgotten=forgotten))
    visits = {visit.id: visit for visit in tour.visits}
    sightings = graph.nodes(NodeType.SIGHTING, tour=node.id)
    if objects:
        sightings = _with_objects(sightings, graph.nodes(NodeType.OBJECT, tour=node.id), visits)
    for seen in sorted(sightings, key=lambda n: (n.observed_at, -n.probability, n.content)):
        visit = visits.get(seen.attributes.get("visit", ""))
        if visit:
            (visit.sightings if seen.probability else visit.denied).append(Sighting(seen, visit))
        elif seen.probability:
            tour.unplaced.append(Sighting(seen, None))
    for movement in graph.nodes(NodeType.MOVEMENT, tour=node.id):
        id, time, size = movement.id, movement.observed_at, movement.attributes
        if visit := tour.visit_at(time):
            if "degrees" in size:
                visit.turns.append(Turn(id, time, size["degrees"]))
            else:
                visit.moves.append(Move(id, time, size["metres"]))
    return tour


def _with_objects(
    sightings: list[Node], objects: list[Node], visits: dict[str, Visit]
) -> list[Node]:
    def key(node: Node) -> tuple[Place | None, str]:
        visit = visits.get(node.attributes.get("visit", ""))
        return visit.place if visit else None, node.content.casefold()

    denied = {key(node) for node in sightings if not node.probability}
    kept = [node for node in sightings if not node.attributes.get("has_regions")]
    guesses = {n.id for n in kept if not n.by_person and n.content.casefold() in _PEOPLE}
    seen = [replace(node, content="person") for node in kept if node.id in guesses]
    seen += [node for node in objects if node.attributes["visit"] in visits]
    return [*(n for n in kept if n.id not in guesses), *(n for n in seen if key(n) not in denied)]
