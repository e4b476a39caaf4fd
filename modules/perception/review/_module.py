"""From objects to reviews."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator, Sequence

from graph_store import CERTAIN, Change, GraphView, Node, NodeType, StoreError
from graph_store.records import EntityRecord, ObjectRecord, ReviewRecord, TourRecord, VisitRecord
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.module import Module
from modules.protocols.vision import Checker, Detector, Regions
from modules.services.sight import evidence
from modules.services.sight.vocabulary import main_name

_log = logging.getLogger(__name__)

_PICTURES_FOR_A_LOOK, _MOST_LOOKS = 3, 600
"""So that the review costs a small share of what the pictures did."""


class Review(Module):
    name = "review"
    types = (NodeType.OBJECT,)
    revisions = tour_ends = background = waits_until_idle = True
    after = ("regions", "detector", "places", "drift", "objects")
    batch_size = 100_000
    timeout = 3600.0

    def __init__(
        self,
        detector: Detector,
        checker: Checker,
        may_run: threading.Event | None = None,
        *,
        waits: bool = False,
    ) -> None:
        """With `waits`, a checker that is unavailable is expected back."""
        self._detector, self._checker, self._may_run = detector, checker, may_run
        self._waits = waits

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        change = Change()
        for tour in filter(None, map(graph.node, {node.tour for node in nodes if node.tour})):
            is_reviewed = graph.nodes(NodeType.REVIEW, tour=tour.id, limit=1)
            if TourRecord.of(tour).ended_at is not None and not is_reviewed:
                try:
                    change.nodes += self._reviews(graph, tour)
                except ServiceUnavailableError as error:
                    if self._waits:
                        raise
                    _log.warning("going without a second look: %s", error)
        return change

    def _reviews(self, graph: GraphView, tour: Node) -> Iterator[Node]:
        pictures = len(graph.nodes(NodeType.REGIONS, tour=tour.id))
        looks = min(-(-pictures // _PICTURES_FOR_A_LOOK), _MOST_LOOKS)
        for thing in _most_spoken_of(graph, tour)[:looks]:
            entity = graph.node(thing.derived_from[0])
            regions = entity and graph.node(entity.derived_from[0])
            image, seen = graph.node(ObjectRecord.of(thing).image), EntityRecord.of(entity)
            if entity and regions and image and seen.model == self._detector.model:
                if self._may_run:
                    self._may_run.wait()
                try:
                    rows = Regions.from_bytes(graph.blob(regions.blobs["regions"])).rows
                    picture = graph.blob(image.blobs["picture"])
                except (StoreError, KeyError):
                    continue  # A file that is damaged or lost costs only its own picture.
                box, word = Regions(rows[[seen.region or 0]]), entity.content
                look = self._checker.look(picture, box.box(0))
                both = evidence.second_evidence(
                    evidence.first_features(box, [word], self._detector)[0, 0],
                    evidence.second_features(look, word, self._checker),
                )
                gain = round(both - seen.evidence, 2)
                yield ReviewRecord(gain=gain).derive(entity, word)


def _most_spoken_of(graph: GraphView, tour: Node) -> list[Node]:
    """The likeliest of each kind first, then the likeliest of each kind in each other place."""
    places = {v.id: VisitRecord.of(v).location for v in graph.nodes(NodeType.VISIT, tour=tour.id)}
    objects = [n for n in graph.nodes(NodeType.OBJECT, tour=tour.id) if not n.by_person]
    best: dict[tuple[str, str | None], Node] = {}
    for node in sorted(objects, key=lambda node: -node.probability):
        best.setdefault((main_name(node.content), places.get(ObjectRecord.of(node).visit)), node)
    turns: Counter[str] = Counter()
    order = {}
    for (name, _), node in best.items():
        order[node.id] = node.probability < CERTAIN, turns[name]
        turns[name] += 1
    return sorted(best.values(), key=lambda node: order[node.id])
