"""Fit the weights that turn the vision models' scores into evidence.

python -m benchmarks.calibration FOLDER
"""

import json
import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.calibration.photos import Photo, fetch
from benchmarks.common import print_table
from modules.protocols.vision import Array, Regions
from modules.services.sight import evidence
from modules.services.sight.index import BOXES_KEPT
from modules.services.sight.vocabulary import common_things
from modules.services.vision import DEFAULT_CHECKER, Owl, Siglip

_WORTH_A_LOOK = -3.5
"""A logit. Fainter boxes would get no second look in a search."""


def examples(photos: list[Photo]) -> tuple[Array, Array, Array, Array]:
    """For each photo and word: its best box's features, the truth, a weight, and the photo."""
    detector, checker, words = Owl(), Siglip(DEFAULT_CHECKER), common_things()
    # People ask about likely things, so an absent word counts as often as it is present elsewhere.
    often = Counter(word for photo in photos for word in photo.present)
    rows = []
    for number, photo in enumerate(photos):
        picture = photo.path.read_bytes()
        regions = detector.regions(picture)
        order = np.argsort(-regions.logits(detector.words(words)).max(1), kind="stable")
        regions = Regions(regions.rows[order[:BOXES_KEPT]])
        first, looks = evidence.first_features(regions, words, detector), {}
        for column, word in enumerate(words):
            if word in photo.unsure or not often[word]:
                continue
            box = int(first[:, column].sum(1).argmax())
            second = np.full(2, np.nan)
            if first[box, column, 0] > _WORTH_A_LOOK:
                if box not in looks:
                    looks[box] = checker.look(picture, regions.box(box))
                second = evidence.second_features(looks[box], word, checker)
            is_there = word in photo.present
            weight = 1 if is_there else often[word]
            rows.append([*first[box, column], *second, is_there, weight, number])
    table = np.array(rows)
    truth, weight = table[:, 4] > 0, table[:, 5]
    weight[~truth] *= weight[truth].sum() / weight[~truth].sum()
    return table[:, :4], truth, weight, table[:, 6]


def fit(features: Array, truth: Array, weight: Array) -> Array:
    """Logistic regression. With both sides weighing the same, it gives a log likelihood ratio."""
    inputs, signs = np.column_stack([features, np.ones(len(truth))]), np.where(truth, 1, -1)

    def loss(slopes: Array) -> float:
        return float(
            weight @ np.logaddexp(0, -signs * (inputs @ slopes)) + slopes[:-1] @ slopes[:-1]
        )

    return np.asarray(minimize(loss, np.zeros(inputs.shape[1])).x)


def held_out(features: Array, truth: Array, weight: Array, photo: Array) -> Array:
    """Each example's probability, by weights fitted without its fifth of the photos."""
    chances, has_looks = np.zeros(len(truth)), ~np.isnan(features).any(1)
    for fold in range(5):
        is_out = photo % 5 == fold
        for columns, usable in ((2, np.ones_like(is_out)), (features.shape[1], has_looks)):
            train, test = usable & ~is_out, usable & is_out
            *slopes, intercept = fit(features[train, :columns], truth[train], weight[train])
            chances[test] = expit(features[test, :columns] @ slopes + intercept)
    return chances


def main() -> None:
    photos = fetch(Path(sys.argv[1]))
    features, truth, weight, photo = examples(photos)
    looked = ~np.isnan(features).any(1)
    share = sum(len(photo.present) for photo in photos) / len(photos) / len(common_things())
    fitted = {
        "first_look": fit(features[:, :2], truth, weight).round(3).tolist(),
        "both_looks": fit(features[looked], truth[looked], weight[looked]).round(3).tolist(),
        "unasked_log_odds": round(math.log(share / (1 - share)), 3),
    }
    target = Path(evidence.__file__).with_name(evidence.WEIGHTS_FILE)
    target.write_text(json.dumps(fitted) + "\n")
    rows = []
    for name, columns in (("First look", 2), ("Both looks", 4)):
        chances = held_out(features[:, :columns], truth, weight, photo)
        bands = np.digitize(chances, [0.1, 0.3, 0.5, 0.7, 0.9])
        shares = [np.average(truth[bands == n], weights=weight[bands == n]) for n in range(6)]
        right = np.average((chances >= 0.5) == truth, weights=weight)
        rows.append([name, *(f"{share:.0%}" for share in (right, *shares))])
    print_table(["", "Right", "0-10%", "10-30%", "30-50%", "50-70%", "70-90%", "90-100%"], rows)


if __name__ == "__main__":
    main()
