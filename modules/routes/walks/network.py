"""The network that scores walks, in NumPy. `training` has the same in torch.

A bidirectional LSTM reads the words. Each step of a walk takes a stretch of them, in order, or goes
unmentioned; each word gives the log-probability that its step bears it out. A walk's fit is the sum
over all such alignments, and walks that begin alike share that work.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph_store import TourgraphError
from modules.routes.walks.features import MATCHES, Candidates
from modules.routes.walks.words import END, UNKNOWN, Token

Floats = NDArray[Any]

WEIGHTS = Path(__file__).with_name("model.safetensors")
FITS_ABOVE = -6.0
"""The log-probability that training places between directions that fit and those that do not."""


@dataclass(frozen=True)
class Scores:
    fit: Floats
    """By step, and by the number of words read."""
    prior: Floats
    """By step: how likely the walk is to end there, whatever the order of the words."""


def read_weights(file: Path) -> tuple[dict[str, Floats], list[str]]:
    """The arrays, and the vocabulary."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(file, "np") as opened:
            names = opened.keys()
            arrays = {name: opened.get_tensor(name).astype(np.float32) for name in names}
            return arrays, json.loads(opened.metadata()["vocabulary"])
    except (OSError, SafetensorError) as error:
        raise TourgraphError(f"cannot read the route planner's weights {file}: {error}") from error


def word_ids(tokens: list[Token], vocabulary: dict[str, int]) -> list[int]:
    return [vocabulary.get(token.text, vocabulary[UNKNOWN]) for token in tokens] + [vocabulary[END]]


def _log_sigmoid(values: Floats) -> Floats:
    return np.asarray(-np.logaddexp(0, -values))


class Network:
    def __init__(self, file: Path = WEIGHTS) -> None:
        self._weights, words = read_weights(file)
        self.vocabulary = {word: number for number, word in enumerate(words)}

    def score(self, candidates: Candidates, tokens: list[Token]) -> Scores:
        embedded = self._weights["words.weight"][word_ids(tokens, self.vocabulary)]
        both = self._lstm(embedded, ""), self._lstm(embedded[::-1], "_reverse")[::-1]
        context = np.maximum(self._linear("mix", np.hstack([*both, embedded])), 0)
        steps = np.maximum(self._weights["features.weight"][candidates.features].sum(1), 0)
        steps = np.tanh(self._linear("step", steps))

        gates, biases = self._linear("gate", context[:-1]).T
        agreement = steps @ self._linear("say", context[:-1]).T + biases
        marked, bits = candidates.matches(tokens)
        for index, row in zip(marked, bits, strict=True):
            matched = row[:, None] >> np.arange(MATCHES) & 1
            agreement[:, index] += matched @ self._linear("match", context[index])
        stays = _log_sigmoid(agreement) + _log_sigmoid(-gates)
        sums = np.pad(stays.cumsum(1), ((0, 0), (1, 0)))
        skips = _log_sigmoid(steps @ self._linear("skip", context).T)

        fit = sums.copy()
        for depth in range(1, candidates.depths[-1] + 1):
            level = candidates.depths == depth
            before, own = fit[candidates.parents[level]], sums[level]
            begun = np.logaddexp.accumulate((before - own)[:, :-1] + gates, axis=1)
            fit[level] = before + skips[level]
            fit[level, 1:] = np.logaddexp(fit[level, 1:], begun + own[:, 1:])
        whole = self._linear("prior", context.max(0))
        return Scores(fit, steps @ whole[1:] + whole[0] * candidates.is_detour)

    def _linear(self, name: str, values: Floats) -> Floats:
        return np.asarray(
            values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        )

    def _lstm(self, inputs: Floats, direction: str) -> Floats:
        into, within, *biases = (
            self._weights[f"reader.{part}_l0{direction}"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = np.zeros(within.shape[1], np.float32)
        states = []
        for given in inputs @ into.T + sum(biases):
            gates = (given + within @ state).reshape(4, -1)
            admit, keep, _, show = 0.5 + 0.5 * np.tanh(gates / 2)
            cell = keep * cell + admit * np.tanh(gates[2])
            state = show * np.tanh(cell)
            states.append(state)
        return np.array(states)
