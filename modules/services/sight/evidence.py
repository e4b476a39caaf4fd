"""How strongly a box speaks for a word, as a log likelihood ratio.

The weights are fitted by `python -m benchmarks.calibration`.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from modules.protocols.vision import Array, Checker, Detector, Regions
from modules.services.sight.vocabulary import common_things, rival_table, rivals_of

WEIGHTS_FILE = "calibration.json"
_WIDEST_MARGIN = 3.0
_WIDEST_SECOND_MARGIN = 8.0


@cache
def weights() -> dict[str, Any]:
    return dict(json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_text()))


def probability(log_odds: float) -> float:
    """Never quite 0 or 1, which are for a person's word."""
    return min(max(round((1 + math.tanh(log_odds / 2)) / 2, 3), 0.001), 0.99)


def first_features(regions: Regions, words: Sequence[str], detector: Detector) -> Array:
    """By box and word: the word's logit, and its lead over the best rival on that box."""
    common = regions.logits(detector.words(common_things()))
    own = regions.logits(detector.words(words))
    rivals = np.where(rival_table(words)[None], common[:, None], -np.inf).max(-1)
    return np.stack([own, (own - rivals).clip(-_WIDEST_MARGIN, _WIDEST_MARGIN)], -1)


def second_features(look: Array, word: str, checker: Checker) -> Array:
    """The word's logit for the crop, and its lead over all rivals together."""
    rivals = np.logaddexp.reduce(checker.words(common_things())[rivals_of(word)] @ look)
    own = float(checker.words([word])[0] @ look)
    return np.array([own, np.clip(own - rivals, -_WIDEST_SECOND_MARGIN, _WIDEST_SECOND_MARGIN)])


def first_evidence(features: Array) -> Array:
    *slopes, intercept = weights()["first_look"]
    return np.asarray(features @ slopes + intercept)


def second_evidence(first: Array, second: Array) -> float:
    *slopes, intercept = weights()["both_looks"]
    return float(np.concatenate([first, second]) @ slopes + intercept)


def unasked_odds() -> float:
    """The log odds that any one common thing is in a picture."""
    return float(weights()["unasked_log_odds"])
