"""From a picture's regions to entities."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from graph_store import Change, Edge, GraphView, Node, NodeType, Relation
from graph_store.records import EntityRecord
from modules.perception.detector._labels import read_labels
from modules.protocols.module import Module
from modules.protocols.vision import Detector, Regions
from modules.services.sight import evidence
from modules.services.sight.detections import distinct
from modules.services.sight.index import RegionIndex, is_readable_by
from modules.services.sight.vocabulary import common_things, main_name


class ObjectDetector(Module):
    """Names each box by the best of the labels, and by the best of the common things."""

    name = "detector"
    types = (NodeType.REGIONS,)
    batch_size = 16
    background = True
    timeout = 3600.0

    def __init__(
        self,
        detector: Detector,
        labels: Sequence[str] | None = None,
        *,
        threshold: float = 0.1,
        index: RegionIndex | None = None,
    ) -> None:
        """The `index` is kept up to date, so that no question has to wait for that."""
        self._detector, self._index = detector, index
        self._labels = list(labels or read_labels())
        self._least_logit = math.log(threshold / (1 - threshold))

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        change = Change()
        for node in nodes:
            if is_readable_by(node, self._detector.model):
                regions = Regions.from_bytes(graph.blob(node.blobs["regions"]))
                for entity in self._entities(node, regions):
                    change.nodes.append(entity)
                    change.edges.append(Edge(entity.id, Relation.IN, node.derived_from[0]))
                if self._index and node.tour:
                    self._index.update(graph, node.tour, regions.rows["code"].shape[1])
        return change

    def _entities(self, node: Node, regions: Regions) -> Iterator[Node]:
        listed = len(self._labels)
        words = [*self._labels, *common_things()]
        vectors = [self._detector.words(part) for part in (self._labels, common_things())]
        logits = regions.logits(np.concatenate(vectors))
        named: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for box, row in enumerate(logits):
            label, best = int(row[:listed].argmax()), int(row.argmax())
            is_same = main_name(words[best]) == main_name(words[label])
            for word in {label} if is_same else {label, best}:
                if row[word] >= self._least_logit:
                    named[main_name(words[word])].append((box, word))
        for pairs in named.values():
            pairs.sort(key=lambda pair: -logits[pair])
            for box, word in (pairs[n] for n in distinct([regions.box(box) for box, _ in pairs])):
                one = Regions(regions.rows[[box]])
                features = evidence.first_features(one, [words[word]], self._detector)
                strength = round(evidence.first_evidence(features).item(), 2)
                record = EntityRecord(
                    score=round(float(1 / (1 + np.exp(-logits[box, word]))), 4),
                    box=list(regions.box(box)),
                    model=self._detector.model,
                    region=box,
                    evidence=strength,
                    is_listed=word < listed,
                    is_best=main_name(words[word]) == main_name(words[logits[box].argmax()]),
                )
                entity = record.derive(node, words[word], key=(box, words[word]))
                chance = evidence.probability(strength + evidence.unasked_odds())
                yield replace(entity, probability=chance)
