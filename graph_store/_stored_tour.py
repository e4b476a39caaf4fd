"""A tour whose parts are read from the graph when they are first used."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial

from graph_store._model import Node
from graph_store._numbers import began, has_visits, tour_number
from graph_store._tour_nodes import TourNodes
from graph_store._tours import Move, Place, Sighting, Tour, Turn, Visit
from graph_store._vocabulary import NodeType
from graph_store.records import MovementRecord, ObjectRecord, SightingRecord, VisitRecord

_PEOPLE = ("man", "woman", "men", "women")
"""A detector's guess at who someone is. Only the paper's modes repeat it."""

Seen = defaultdict[str | None, list[Sighting]]
"""By the visit's id."""


class StoredVisit(Visit):
    def __init__(self, node: Node, place: Place | None, tour: "StoredTour") -> None:
        totals = VisitRecord.of(node)
        self.id, self.place, self._tour = node.id, place, tour
        self.start, self.end = node.observed_at, totals.ended_at
        self.metres, self.forgotten = totals.metres, totals.forgotten

    @cached_property
    def sightings(self) -> list[Sighting]:  # type: ignore[override]
        return [each for each in self._tour.seen[self.id] if each.node.probability]

    @cached_property
    def denied(self) -> list[Sighting]:  # type: ignore[override]
        return [each for each in self._tour.seen[self.id] if not each.node.probability]

    @cached_property
    def turns(self) -> list[Turn]:  # type: ignore[override]
        angles = ((node, MovementRecord.of(node).degrees) for node in self._tour.movements[self.id])
        return [Turn(n.id, n.observed_at, degrees) for n, degrees in angles if degrees is not None]

    @cached_property
    def moves(self) -> list[Move]:  # type: ignore[override]
        lengths = ((node, MovementRecord.of(node).metres) for node in self._tour.movements[self.id])
        return [Move(n.id, n.observed_at, metres) for n, metres in lengths if metres is not None]


class StoredTour(Tour):
    def __init__(self, node: Node, nodes: TourNodes, places: dict[str, Place]) -> None:
        self.node, self.nodes, self._places = node, nodes, places

    def read_all(self) -> None:
        """After this, the store may be closed."""
        _ = self.gaps, self.seen, self.movements, self.number

    @cached_property
    def has_visits(self) -> bool:
        return has_visits(self.nodes.graph, self.id)

    @cached_property
    def began(self) -> float:
        return began(self.nodes.graph, self.node)

    @cached_property
    def number(self) -> int:  # type: ignore[override]
        return tour_number(self.nodes.graph, self.id)

    @cached_property
    def visits(self) -> list[Visit]:  # type: ignore[override]
        return [
            StoredVisit(node, self._places.get(VisitRecord.of(node).location or ""), self)
            for node in self.nodes.of_type(NodeType.VISIT)
        ]

    @cached_property
    def gaps(self) -> list[Node]:  # type: ignore[override]
        return self.nodes.of_type(NodeType.GAP)

    @cached_property
    def unplaced(self) -> list[Sighting]:  # type: ignore[override]
        return [each for each in self.seen[None] if each.node.probability]

    @cached_property
    def seen(self) -> Seen:
        return self._by_visit(self.nodes.of_type)

    @cached_property
    def movements(self) -> defaultdict[str, list[Node]]:
        by_visit = defaultdict(list)
        for node in self.nodes.of_type(NodeType.MOVEMENT):
            if visit := self.visit_at(node.observed_at):
                by_visit[visit.id].append(node)
        return by_visit

    @property
    def labels(self) -> tuple[str, ...]:
        if "seen" in vars(self):
            return super().labels
        return tuple(sorted({label for _, label in self._contents}))

    def sightings_of(self, labels: Collection[str]) -> list[Sighting]:
        if "seen" in vars(self):
            return super().sightings_of(labels)
        if not (contents := {content for content, label in self._contents if label in labels}):
            return []
        seen = self._by_visit(partial(self.nodes.with_content, contents=contents))
        groups = (seen[id] for id in (*(visit.id for visit in self.visits), None))
        return [s for group in groups for s in group if s.node.probability and s.label in labels]

    @cached_property
    def _contents(self) -> set[tuple[str, str]]:
        """What the nodes say, each with the label that it gives."""
        nodes = self.nodes
        sightings = {
            (content, "person" if nodes.objects and _is_a_guess(content, by_person) else content)
            for content, by_person in nodes.contents(NodeType.SIGHTING)
        }
        objects = nodes.contents(NodeType.OBJECT) if nodes.objects else ()
        return sightings | {(content, content) for content, _ in objects}

    def _by_visit(self, read: Callable[[str], list[Node]]) -> Seen:
        visits = {visit.id: visit for visit in self.visits}
        nodes = read(NodeType.SIGHTING)
        if self.nodes.objects:
            nodes = _with_objects(nodes, read(NodeType.OBJECT), visits)
        seen: Seen = defaultdict(list)
        for node in sorted(nodes, key=lambda n: (n.observed_at, -n.probability, n.content)):
            visit = visits.get(SightingRecord.of(node).visit or "")
            seen[visit.id if visit else None].append(Sighting(node, visit))
        return seen


def _is_a_guess(label: str, by_person: bool) -> bool:
    return not by_person and label.casefold() in _PEOPLE


def _with_objects(
    sightings: list[Node], objects: list[Node], visits: dict[str, Visit]
) -> list[Node]:
    def key(node: Node) -> tuple[Place | None, str]:
        visit = visits.get(SightingRecord.of(node).visit or "")
        return visit.place if visit else None, node.content.casefold()

    denied = {key(node) for node in sightings if not node.probability}
    kept = [node for node in sightings if not SightingRecord.of(node).has_regions]
    guesses = {n.id for n in kept if _is_a_guess(n.content, n.by_person)}
    seen = [replace(node, content="person") for node in kept if node.id in guesses]
    seen += [node for node in objects if ObjectRecord.of(node).visit in visits]
    return [*(n for n in kept if n.id not in guesses), *(n for n in seen if key(n) not in denied)]
