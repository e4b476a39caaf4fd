"""One object that the detector has called by several names."""

import math
from collections.abc import Mapping

from modules.protocols.vision import Box
from modules.services.sight.detections import covered
from modules.services.sight.merging import Thing

_MOST_COMPARED = 8


def cells_of(thing: Thing) -> set[object]:
    """Two things that may fill the same space share one of these: a picture, or a square metre."""
    cells: set[object] = set(thing.images)
    if thing.spot:
        x, y = map(math.floor, thing.spot[:2])
        cells.update((x + east, y + north) for east in (0, 1) for north in (0, 1))
    return cells


def is_outvoted(thing: Thing, rivals: Mapping[Thing, float]) -> bool:
    """Whether something else with more support fills the same space. `rivals` has the thing too."""
    return any(
        support > rivals[thing] and other.best.label != thing.best.label and _coincide(thing, other)
        for other, support in rivals.items()
    )


def _coincide(one: Thing, other: Thing) -> bool:
    if one.spot and other.spot:
        small, large = sorted((math.hypot(*one.size), math.hypot(*other.size)))
        return large < 1.5 * small and math.dist(one.spot, other.spot) < 0.3 * large
    return any(
        mine.image == theirs.image and _overlap(mine.box, theirs.box) > 0.7
        for mine in one.ranked[:_MOST_COMPARED]
        for theirs in (other.detections if mine.image in other.images else ())
    )


def _overlap(one: Box, other: Box) -> float:
    smaller, larger = sorted((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other))
    shared = covered(one, other) * smaller
    return shared / (smaller + larger - shared or 1)
