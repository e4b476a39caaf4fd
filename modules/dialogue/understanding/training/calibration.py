"""Validating the exported parser on held-out wording, and calibrating its confidence there."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from modules.dialogue.understanding.parser.network import Network, essence
from modules.dialogue.understanding.training.examples import Labelled, draw
from modules.dialogue.understanding.training.grammar import Grammar
from modules.dialogue.understanding.training.sampling import Sampler
from modules.protocols.operators import ORDER_KINDS

_DRAWS = 20
_THRESHOLDS = (0.0, 0.5, 0.7, 0.9)


def calibrate(network: Network, sampler: Sampler, sentences: int) -> dict[str, Any]:
    """The weights are fitted on one half of the sentences, and the figures come from the other."""
    rows = np.array(list(_outcomes(network, [draw(sampler) for _ in range(sentences)])))
    fitted, judged = rows[::2], rows[1::2]

    def loss(weights: Any) -> Any:
        logits = fitted[:, 1:] @ weights
        return (np.logaddexp(0, logits) - fitted[:, 0] * logits).sum() + weights @ weights / 2

    weights = minimize(loss, np.zeros(rows.shape[1] - 1)).x
    confidence, is_right = expit(judged[:, 1:] @ weights), judged[:, 0] > 0
    validation = {
        f"from confidence {least}": {
            "right": round(float((is_right & (confidence >= least)).mean()), 3),
            "wrong": round(float((~is_right & (confidence >= least)).mean()), 3),
        }
        for least in _THRESHOLDS
    }
    return {"calibration": weights.round(4).tolist(), "validation": validation}


def _outcomes(network: Network, examples: list[Labelled]) -> Iterator[list[float]]:
    for example in examples:
        if parse := network.parse(example.words, example.cues):
            is_right = essence(parse.frames) == essence(example.frames)
            yield [is_right, *network.doubts(parse, example.words)]


def order_words(grammar: Grammar) -> list[str]:
    """The words that plain orders and courtesies hold outside their spans."""
    sampler, words = Sampler(grammar, seed=0), set("?,.;!")
    courtesies = ("opener.order", "opener.plain", "closer.order")
    for rule in (rule for name in ("order", *courtesies) for rule in grammar[name]):
        for example in (sampler.example(rule) for _ in range(_DRAWS)):
            if all(term.type in ORDER_KINDS for term in example.meaning):
                words |= {token.text.replace("'", "") for token in example.outside_spans()}
    return sorted(words)
