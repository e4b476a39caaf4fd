"""From the beams of Whisper's search to hypotheses that can be trusted."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from modules.protocols.speech import Hypothesis
from modules.services.speech._text import merge, words

# Limits on the likeliest beam's mean probability per token.
_GUESSWORK = 0.22
_DOUBTFUL = 0.37
_NO_SPEECH = 0.6

_PARROTED_HINTS = 3
_NEGLIGIBLE = 0.02


class Beam(NamedTuple):
    text: str
    log_probability: float
    tokens: int


def to_hypotheses(
    beams: Sequence[Beam], no_speech: float, hints: Sequence[str]
) -> list[Hypothesis]:
    """The beams share the probability that the best of them has per token."""
    if not beams:
        return []
    best = max(beams, key=lambda beam: beam.log_probability)
    confidence = min(1.0, math.exp(best.log_probability / (best.tokens + 1)))
    if confidence < (_DOUBTFUL if no_speech > _NO_SPEECH else _GUESSWORK):
        return []
    texts = [_spoken(beam.text, hints) for beam in beams]
    if not words(texts[beams.index(best)]):
        return []
    weights = [math.exp(beam.log_probability - best.log_probability) for beam in beams]
    first, *others = merge(
        Hypothesis(text, confidence * weight / sum(weights))
        for text, weight in zip(texts, weights, strict=True)
    )
    return [first, *(other for other in others if other.probability >= _NEGLIGIBLE)]


def _spoken(text: str, hints: Sequence[str]) -> str:
    # Whisper learnt from subtitles, which describe sounds: "[door slams]", "(music)".
    text = re.sub(r"\[.*?\]|\(.*?\)|\*.*?\*", " ", text).strip()
    if _parrots(text, hints):
        return ""
    # With a short window it can miss the end of the speech, and start again.
    sentences = re.split(r"(?<=[.?!])\s+", text)
    before = ["", *sentences]
    return " ".join(s for s, b in zip(sentences, before, strict=False) if words(s) != words(b))


def _parrots(text: str, hints: Sequence[str]) -> bool:
    """Whether `text` has a run of hints, in their order and with nothing between them."""
    said = f" {' '.join(words(text))} "
    runs = (hints[i : i + _PARROTED_HINTS] for i in range(len(hints) - _PARROTED_HINTS + 1))
    return any(f" {' '.join(words(' '.join(run)))} " in said for run in runs)
