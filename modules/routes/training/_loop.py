"""How both networks are trained."""

import copy
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch

from modules.routes.training._examples import Example, Examples
from modules.services.training import descend, fit, prepare, read_checkpoint, save_weights

_BATCH, _LONGEST, _AVERAGING = 32, 110, 0.01


@dataclass(frozen=True)
class Recipe:
    build: Callable[[Sequence[str]], Any]
    """Makes a network with `loss(batch)` and `exact(batch)` from the vocabulary."""
    weights: Path
    epochs: int
    learning_rate: float
    generated: float
    """How many generated examples there are to each real one."""
    learns_misfits: bool


def train(recipe: Recipe, examples: Examples, checkpoint: Path, resume: bool, seed: int) -> None:
    device, saved = prepare(seed), read_checkpoint(checkpoint) if resume else {}
    vocabulary = saved["vocabulary"] = examples.choose_vocabulary(saved.get("vocabulary"))
    network = recipe.build(vocabulary).to(device)
    averaged = copy.deepcopy(network).eval()
    optimizer = torch.optim.AdamW(
        network.parameters(), recipe.learning_rate, weight_decay=0.03, fused=True
    )
    held_out = _batches([examples.real(case) for case in examples.held_out], Random(seed))

    def learn(batch: list[Example], _: float, done: float) -> float:
        share = min(5 * done, 1, 1.6 * (1 - done / recipe.epochs) + 0.02)
        loss = descend(network.loss(batch), share, optimizer)
        for mean, weight in zip(averaged.parameters(), network.parameters(), strict=True):
            mean.data.lerp_(weight.data, _AVERAGING)
        return loss

    parts = {"network": network, "averaged": averaged, "optimizer": optimizer}
    batches_of = partial(_epoch, recipe, examples, seed)
    for done, losses in fit(parts, recipe.epochs, batches_of, learn, checkpoint, saved):
        with torch.no_grad():
            exact = sum(averaged.exact(batch) for batch in held_out) / sum(map(len, held_out))
        print(
            f"epoch {done:.0f}: loss {fmean(losses):.3f}, {exact:.1%} exact on held-out maps,"
            f" {time.process_time():.0f} s of CPU",
            flush=True,
        )
    save_weights(averaged.half().state_dict(), recipe.weights, vocabulary=json.dumps(vocabulary))


def _epoch(recipe: Recipe, examples: Examples, seed: int, epoch: int) -> list[list[Example]]:
    torch.manual_seed(seed * 1000 + epoch)
    chance = Random(f"{seed} {epoch}")
    misfits = float(recipe.learns_misfits)
    drawn = [examples.real(case, chance, 0.15 * misfits) for case in examples.cases]
    for _ in range(round(recipe.generated * len(drawn))):
        drawn.append(examples.generated(chance, 0.25 * misfits))
    return _batches([e for e in drawn if e and len(e.tokens) <= _LONGEST], chance)


def _batches(drawn: Sequence[Example | None], chance: Random) -> list[list[Example]]:
    """Texts of like length share a batch, so that little time goes on padding."""
    ordered = sorted(
        (example for example in drawn if example and example.tokens),
        key=lambda e: (len(e.tokens) // 2, len(e.candidates.parents) // 40, chance.random()),
    )
    batches = [ordered[first : first + _BATCH] for first in range(0, len(ordered), _BATCH)]
    chance.shuffle(batches)
    return batches
