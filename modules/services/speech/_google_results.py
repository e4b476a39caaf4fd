"""From Google's ranked alternatives to probabilities."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from modules.protocols.speech import Hypothesis
from modules.services.speech._text import merge

MOST_ALTERNATIVES = 4
_USUAL_CONFIDENCE = 0.8


class Segment(NamedTuple):
    """One final result. Google gives a confidence only for the first transcript, and 0 is unset."""

    transcripts: Sequence[str]
    confidence: float


def to_hypotheses(segments: Sequence[Segment]) -> list[Hypothesis]:
    """The best reading of every segment, then that with one segment read another way."""
    choices = [ranked for segment in segments if (ranked := _ranked(segment))]
    best = [ranked[0] for ranked in choices]
    readings = [best] + [
        [*best[:index], other, *best[index + 1 :]]
        for index, ranked in enumerate(choices)
        for other in ranked[1:]
    ]
    return merge(
        Hypothesis(" ".join(p.text for p in parts), math.prod(p.probability for p in parts))
        for parts in readings
    )[:MOST_ALTERNATIVES]


def _ranked(segment: Segment) -> list[Hypothesis]:
    top = min(segment.confidence, 1.0) if segment.confidence > 0 else _USUAL_CONFIDENCE
    # The others halve by rank. They stay within what is left, and together below the first.
    rest = min(1 - top, top)
    readings = (
        Hypothesis(text, rest / 2**rank if rank else top)
        for rank, text in enumerate(segment.transcripts)
    )
    return merge(reading for reading in readings if reading.probability > 0)
