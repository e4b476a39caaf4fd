"""From a picture to its regions."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graph_store import Change, GraphView, Node, NodeType, Relation
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.module import Module
from modules.protocols.vision import Checker, Detector, Regions
from modules.regions._depth import depths
from modules.regions._novelty import flaw, shows_nothing_new, thumbnail
from modules.services.sight.index import BOXES_KEPT
from modules.services.sight.vocabulary import common_things

_log = logging.getLogger(__name__)

_LONGEST_SKIP = 10.0
"""Seconds. After this a picture is looked at however like the last it is."""


class PictureRegions(Module):
    name = "regions"
    types = (NodeType.IMAGE,)
    background = True
    # The first picture waits for a download, and any picture for a person's turn.
    timeout = 3600.0

    def __init__(
        self,
        detector: Detector,
        checker: Checker | None = None,
        *,
        labels: Sequence[str] = (),
        skips: bool = True,
    ) -> None:
        """The `checker` is only made ready here, so that no question has to wait for that."""
        self._detector, self._unready, self._skips = detector, checker, skips
        self._labels = labels

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change | None:
        (image,) = nodes
        if image.attributes.get("simulated"):
            return None  # A drawing, whose objects come with the tour.
        # An earlier version wrote entities without keeping their regions.
        entities = graph.sources(Relation.IN, image.id)
        change = Change(retracted_nodes=[e for e in entities if e.stamp.author == "detector"])
        picture = graph.blob(image.blobs["picture"])
        view = thumbnail(picture)
        if problem := flaw(view):
            change.nodes.append(image.derive(NodeType.UNSEEN, problem))
            return change
        earlier = self._last_looked_at(image, graph)
        if earlier and shows_nothing_new(view, thumbnail(earlier)):
            return change
        self._prepare_checker()
        regions = self._useful(self._detector.regions(picture))
        if "depth" in image.blobs:
            regions.rows["metres"] = depths(graph.blob(image.blobs["depth"]), regions.rows["box"])
        node = image.derive(NodeType.REGIONS, model=self._detector.model)
        change.nodes.append(replace(node, blobs={"regions": change.attach(regions.to_bytes())}))
        return change

    def _last_looked_at(self, image: Node, graph: GraphView) -> bytes | None:
        now = image.observed_at
        since = now - _LONGEST_SKIP if self._skips else now
        recent = graph.nodes(NodeType.REGIONS, tour=image.tour, since=since, before=now)
        earlier = graph.node(recent[-1].derived_from[0]) if recent else None
        return graph.blob(earlier.blobs["picture"]) if earlier else None

    def _useful(self, regions: Regions) -> Regions:
        """The boxes that are most like anything at all. Most of the others show bare wall."""
        lists = (words for words in (common_things(), self._labels) if words)
        words = np.concatenate([self._detector.words(words) for words in lists])
        order = np.argsort(-regions.logits(words).max(1), kind="stable")
        return Regions(regions.rows[order[:BOXES_KEPT]])

    def _prepare_checker(self) -> None:
        checker, self._unready = self._unready, None
        try:
            if checker:
                checker.words(common_things())
        except ServiceUnavailableError as error:
            _log.warning("answers will go without a second look: %s", error)
