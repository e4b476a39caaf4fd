"""Looking for any word in the pictures of a tour, after the event."""

import logging
import math
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np

from graph_store import GraphView, Node, NodeType, StoreError
from graph_store.records import EntityRecord, ReviewRecord
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.vision import Array, Box, Checker, Detector, Regions
from modules.services.names.things import COLOURS
from modules.services.sight import evidence
from modules.services.sight.detections import Detection, distinct
from modules.services.sight.index import RegionIndex, is_readable_by
from modules.services.sight.merging import Thing, merge
from modules.services.sight.scene import Scene
from modules.services.sight.vocabulary import common_things, names_for, split_colour
from modules.services.threads import start_thread

_log = logging.getLogger(__name__)

MAYBE = 0.35
"""Below this probability, a thing was not seen."""
SECOND_LOOKS = 3
_ASKED_LOG_ODDS = math.log(1 / 7)
"""Low, since a furnished room has more look-alikes than the calibration photos."""
_INDEPENDENCE = 0.75
"""Pictures overlap, so n of them give as many chances to err as n to this power would."""
_MOST_CHANCES = 1000
"""Or on a day's tour, a thing that was passed once could never be confirmed."""
_MOST_PICTURES, _MOST_IN_A_PICTURE = 48, 8
_FAINT = -1.0
_HOPELESS, _BEYOND_DOUBT = -4.0, 3.5
"""Log odds that a second look would hardly ever turn round."""
_MOST_REMEMBERED = 2000
_COLOUR_WORDS = tuple(f"{colour} object" for colour in COLOURS)
_COLOUR_INSET, _UNJUDGED = 0.12, 0.49


@dataclass(frozen=True)
class Found:
    thing: Thing
    probability: float


class Search:
    def __init__(self, detector: Detector, checker: Checker | None, index: RegionIndex) -> None:
        self._detector, self._checker, self._index = detector, checker, index
        self._looks: dict[object, Array] = {}

    def can_search(self, graph: GraphView, tour: str) -> bool:
        latest = graph.nodes(NodeType.REGIONS, tour=tour, newest_first=True, limit=1)
        return any(is_readable_by(node, self._detector.model) for node in latest)

    def prepare(self, graph: GraphView) -> None:
        """Load the models now, if there are pictures to ask about."""
        for regions in graph.written([NodeType.REGIONS], after=0, limit=1):
            for model in filter(None, (self._detector, self._checker)):
                model.words(common_things())
                model.words(_COLOUR_WORDS if model is self._checker else ["thing"])
            self._look(graph, regions.derived_from[0], (0, 0, 1, 1))

    def find(self, scene: Scene, word: str, visits: Collection[str] | None = None) -> list[Found]:
        """The likeliest first, of those that stand in these visits' places."""
        colour, noun = split_colour(word)
        names = names_for(noun)
        self._detector.words(common_things())  # From disk, so a usual word needs no text tower.
        teaching = start_thread(partial(self._teach_checker, names))  # On another core meanwhile.
        scores = self._index.best_scores(
            scene.graph, scene.tour.id, self._detector.words(names).mean(0)
        )
        is_within = np.array(
            [
                visits is None or scene.visit_at(time).id in visits
                for time in scores["time"].tolist()
            ]
        )
        if not len(scores):
            return []
        # What stands in a place may have been seen best from outside it.
        order = np.argsort(-scores["logit"], kind="stable")
        chosen = {*order[:_MOST_PICTURES], *order[is_within[order]][:_MOST_PICTURES]}
        features: dict[Detection, Array] = {}
        for id in scores["id"][sorted(chosen)]:
            features |= self._detections(scene, id.decode(), names)
        things = merge(sorted(features, key=lambda detection: -detection.evidence))
        things = [t for t in things if visits is None or scene.visit_of(t).id in visits]
        # The more pictures were searched, the likelier that one of them misleads.
        prior = _ASKED_LOG_ODDS - _INDEPENDENCE * math.log(
            np.clip(is_within.sum(), 1, _MOST_CHANCES)
        )
        odds = {thing: prior + _total(thing) for thing in things}
        likeliest = enumerate(sorted(things, key=lambda t: -odds[t])[:SECOND_LOOKS])
        unsure = [t.best for rank, t in likeliest if _HOPELESS + rank < odds[t] < _BEYOND_DOUBT]
        gains = self._second_looks(scene.graph, {best: features[best] for best in unsure}, teaching)
        found = [Found(t, evidence.probability(odds[t] + gains.get(t.best, 0))) for t in things]
        if colour:
            found = self._of_colour(scene, [f for f in found if f.probability >= MAYBE], word)
        return sorted((f for f in found if f.probability >= MAYBE), key=lambda f: -f.probability)

    def colours(self, graph: GraphView, thing: Thing) -> dict[str, float]:
        """The chance of each colour, if a second look can be had."""
        left, top, right, bottom = thing.best.box
        across, down = _COLOUR_INSET * (right - left), _COLOUR_INSET * (bottom - top)
        inner = left + across, top + down, right - across, bottom - down
        if self._checker is None or (look := self._look(graph, thing.best.image, inner)) is None:
            return {}
        logits = self._checker.words(_COLOUR_WORDS) @ look
        shares = np.exp(logits - np.logaddexp.reduce(logits)).astype(float).round(2)
        return dict(zip(COLOURS, shares.tolist(), strict=True))

    def _of_colour(self, scene: Scene, found: list[Found], word: str) -> list[Found]:
        """The detector is poor at colours, so it only picks the few that get a second look."""
        colour, noun = split_colour(word)
        words = self._detector.words([word, noun])

        def hint(each: Found) -> float:
            best = each.thing.best
            node = scene.graph.node(best.source)
            logits = scene.regions(node.blobs["regions"]).logits(words) if node else None
            return 0.0 if logits is None else float(np.subtract(*logits[best.region]))

        judged = []
        for each in sorted(found, key=hint, reverse=True)[:SECOND_LOOKS]:
            share = self.colours(scene.graph, each.thing).get(colour or "", _UNJUDGED)
            judged.append(Found(each.thing, round(each.probability * share, 3)))
        return judged

    def _detections(self, scene: Scene, id: str, names: list[str]) -> dict[Detection, Array]:
        """The boxes of one picture that may show the thing, with their features."""
        try:
            node: Node | None = scene.graph.node(id)
            if node is None or "regions" not in node.blobs:
                return {}
            boxes = scene.regions(node.blobs["regions"])
        except StoreError as error:
            _log.warning("a picture was left out of a search: %s", error)
            return {}
        # Rivals are worked out only for the boxes that could matter.
        own = boxes.logits(self._detector.words(names)).max(1)
        likeliest = np.argsort(-own, kind="stable")[: 3 * _MOST_IN_A_PICTURE].tolist()
        features = evidence.first_features(Regions(boxes.rows[likeliest]), names, self._detector)
        by_name = evidence.first_evidence(features)
        strengths, best_name = by_name.max(1), by_name.argmax(1)
        order = [n for n in np.argsort(-strengths, kind="stable") if strengths[n] > _FAINT]
        kept = [
            order[n]
            for n in distinct([boxes.box(likeliest[n]) for n in order])[:_MOST_IN_A_PICTURE]
        ]
        found = {}
        for n in kept:
            detection = scene.detection(
                node, likeliest[n], names[best_name[n]], float(strengths[n])
            )
            found[detection] = features[n, best_name[n]]
        return found

    def _teach_checker(self, names: list[str]) -> None:
        if self._checker:
            self._checker.words(common_things())
            self._checker.words(names[:1])

    def _second_looks(
        self, graph: GraphView, firsts: dict[Detection, Array], teaching: Future[None]
    ) -> dict[Detection, float]:
        """What each adds to the evidence of the first look. They are taken side by side."""
        gains = dict.fromkeys(firsts, 0.0)
        if self._checker is None:
            return gains
        looks = {}
        for detection in firsts:
            if review := _review_of(graph, detection):
                gains[detection] = ReviewRecord.of(review).gain
            else:
                looks[detection] = start_thread(
                    partial(self._look, graph, detection.image, detection.box)
                )
        for detection, coming in looks.items():
            if (look := coming.result()) is not None:
                teaching.result()
                second = evidence.second_features(look, detection.label, self._checker)
                gains[detection] = (
                    evidence.second_evidence(firsts[detection], second) - detection.evidence
                )
        return gains

    def _look(self, graph: GraphView, image_id: str, box: Box) -> Array | None:
        image, look = graph.node(image_id), self._looks.get((image_id, box))
        if look is None and image and "picture" in image.blobs and self._checker:
            try:
                look = self._checker.look(graph.blob(image.blobs["picture"]), box)
            except (ServiceUnavailableError, StoreError) as error:
                _log.warning("going without a second look: %s", error)
                return None
            if len(self._looks) >= _MOST_REMEMBERED:
                self._looks.clear()
            self._looks[image_id, box] = look
        return look


def _review_of(graph: GraphView, detection: Detection) -> Node | None:
    """The same second look, if it was taken when the tour ended."""
    for entity in graph.derived(detection.source):
        if (entity.content, EntityRecord.of(entity).region) == (detection.label, detection.region):
            return next((n for n in graph.derived(entity.id) if n.type == NodeType.REVIEW), None)
    return None


def _total(thing: Thing) -> float:
    """The log of the summed likelihood ratios, so that views which agree add up."""
    return float(np.logaddexp.reduce([detection.evidence for detection in thing.detections]))
