"""The training loop that both networks share."""

import copy
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import save_file

from modules.routes.training._examples import Example, Examples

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
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    saved = torch.load(checkpoint, map_location=device) if resume and checkpoint.exists() else {}
    vocabulary = examples.choose_vocabulary(saved.get("vocabulary"))
    network = recipe.build(vocabulary).to(device)
    averaged = copy.deepcopy(network).eval()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    parts = {"network": network, "averaged": averaged, "optimizer": optimizer}
    if saved:
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    held_out = _batches([examples.real(case) for case in examples.held_out], Random(seed))
    for epoch in range(saved.get("epochs", 0), recipe.epochs):
        torch.manual_seed(seed * 1000 + epoch)
        batches, losses = _epoch(recipe, examples, Random(f"{seed} {epoch}")), []
        for number, batch in enumerate(batches):
            progress = epoch + (number + 1) / len(batches)
            rate = min(5 * progress, 1, 1.6 * (1 - progress / recipe.epochs) + 0.02)
            optimizer.param_groups[0]["lr"] = recipe.learning_rate * rate
            loss = network.loss(batch)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            with torch.no_grad():
                for mean, weight in zip(averaged.parameters(), network.parameters(), strict=True):
                    mean.lerp_(weight, _AVERAGING)
            losses.append(loss.item())
        draft = checkpoint.with_suffix(".part")
        states = {name: part.state_dict() for name, part in parts.items()}
        torch.save(states | {"epochs": epoch + 1, "vocabulary": vocabulary}, draft)
        draft.replace(checkpoint)
        with torch.no_grad():
            exact = sum(averaged.exact(batch) for batch in held_out) / sum(map(len, held_out))
        print(
            f"epoch {epoch + 1}: loss {sum(losses) / len(losses):.3f}, {exact:.1%} exact on"
            f" held-out maps, {time.process_time():.0f} s of CPU",
            flush=True,
        )
    save(averaged, recipe.weights)


def save(network: Any, file: Path) -> None:
    weights = {name: value.half().cpu() for name, value in network.state_dict().items()}
    save_file(weights, file, {"vocabulary": json.dumps(list(network.vocabulary))})


def _epoch(recipe: Recipe, examples: Examples, chance: Random) -> list[list[Example]]:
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
