"""From a picture to entities."""

from collections.abc import Sequence
from dataclasses import replace

from graph_store import Change, Edge, GraphView, Node, NodeType, Relation
from modules.detector._labels import bare, read_labels
from modules.protocols.module import Module
from modules.protocols.vision import Detector
from verbalizer.english import indefinite

EVEN_ODDS_SCORE = 0.2
"""The score from which a thing counts as seen, rather than as maybe seen."""


class ObjectDetector(Module):
    name = "detector"
    types = (NodeType.IMAGE,)
    background = True
    # The first picture waits for a download, and any picture for a person's turn.
    timeout = 1800.0

    def __init__(self, detector: Detector, labels: Sequence[str] | None = None) -> None:
        self._detector = detector
        self._labels = tuple(dict.fromkeys(indefinite(text) for text in labels or read_labels()))

    async def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        change = Change()
        for image in nodes:
            if image.attributes.get("simulated"):
                continue  # A drawing, whose objects come with the tour.
            found = await self._detector.detect(graph.blob(image.blobs["picture"]), self._labels)
            for index, detection in enumerate(found):
                entity = image.derive(
                    NodeType.ENTITY,
                    bare(detection.label),
                    key=index,
                    score=round(detection.score, 4),
                    box=[round(side, 4) for side in detection.box],
                    model=self._detector.model,
                )
                change.nodes.append(replace(entity, probability=probability(detection.score)))
                change.edges.append(Edge(entity.id, Relation.IN, image.id))
        return change


def probability(score: float) -> float:
    """A rising curve that puts scores on the graph's scale. It is not calibrated."""
    odds = (score * (1 - EVEN_ODDS_SCORE)) ** 2
    return round(odds / (odds + ((1 - score) * EVEN_ODDS_SCORE) ** 2), 3)
