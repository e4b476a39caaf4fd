"""From a picture to its regions."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np

from graph_store import Change, GraphView, Node, NodeType, StoreError
from graph_store.records import ImageRecord, RegionsRecord, UnseenRecord
from modules.perception.regions._depth import depths
from modules.perception.regions._novelty import flaw, shows_nothing_new, thumbnail
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.module import Module
from modules.protocols.vision import Array, Checker, Detector, Regions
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
        at_once: int = 1,
    ) -> None:
        """The `checker` is only made ready here, so that no question has to wait for that.

        The detector gets up to `at_once` pictures at a time.
        """
        self._detector, self._unready, self._skips = detector, checker, skips
        self._labels, self._at_once = labels, at_once
        # Many pictures are skipped, and the end of a batch leaves workers idle.
        self.batch_size = 1 if at_once == 1 else 4 * at_once

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        change = Change()
        chosen: list[Node] = []
        for image in nodes:
            if ImageRecord.of(image).simulated:
                continue  # A drawing, whose objects come with the tour.
            if graph.node(image.derive(NodeType.REGIONS).id) or "picture" not in image.blobs:
                continue  # It came in a pack with its regions, or `recover` could not save it.
            view = _thumbnail(image, graph)
            if problem := flaw(view):
                change.nodes.append(UnseenRecord().derive(image, problem))
                continue
            if not _repeats(view, self._last_looked_at(image, graph, chosen), graph):
                chosen.append(image)
        for image, regions in zip(chosen, self._detect_all(chosen, graph), strict=True):
            if "depth" in image.blobs:
                depth = graph.blob(image.blobs["depth"])
                regions.rows["metres"] = depths(depth, regions.rows["box"])
            node = RegionsRecord(model=self._detector.model).derive(image)
            change.nodes.append(replace(node, blobs={"regions": change.attach(regions.to_bytes())}))
        return change

    def _last_looked_at(self, image: Node, graph: GraphView, chosen: list[Node]) -> Node | None:
        """`chosen` are not in the graph yet, but count, so that batches change no result."""
        now = image.observed_at
        since = now - _LONGEST_SKIP if self._skips else now
        recent = graph.nodes(NodeType.REGIONS, tour=image.tour, since=since, before=now)
        stored = graph.node(recent[-1].derived_from[0]) if recent else None
        earlier = [n for n in chosen if n.tour == image.tour and since <= n.observed_at < now]
        latest_first = filter(None, [*reversed(earlier), stored])
        return max(latest_first, key=lambda node: node.observed_at, default=None)

    def _detect_all(self, images: list[Node], graph: GraphView) -> list[Regions]:
        def detect(image: Node) -> Regions:
            return self._detector.regions(graph.blob(image.blobs["picture"]))

        if len(images) < 2:
            found = list(map(detect, images))
        else:
            with ThreadPoolExecutor(self._at_once) as pool:
                found = list(pool.map(detect, images))
        if found:
            self._prepare_checker()
        return list(map(self._useful, found))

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


def _repeats(view: Array, earlier: Node | None, graph: GraphView) -> bool:
    if earlier and "picture" in earlier.blobs:
        with suppress(StoreError):  # A damaged file costs only its own picture.
            return shows_nothing_new(view, _thumbnail(earlier, graph))
    return False


def _thumbnail(image: Node, graph: GraphView) -> Array:
    return thumbnail(graph.blob(image.blobs["picture"]))
