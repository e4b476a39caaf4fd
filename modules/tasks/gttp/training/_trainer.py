"""Fitting the network to examples."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from modules.services.training import descend, fit, prepare, read_checkpoint, save_weights
from modules.tasks.gttp._batch import collate, padded
from modules.tasks.gttp._network import Network
from modules.tasks.gttp._texts import Texts
from modules.tasks.gttp.training._examples import Example
from modules.tasks.gttp.training._optimizer import optimizers_for

_DROPOUTS = (0.0, 0.3, 0.6, 0.6, *[0.9] * 10)
_MOMENTS_A_BATCH, _MOST_A_BATCH = 96, 22
_LEARNING_RATE, _WARM_UP = 3e-3, 0.01
_NAMELESS_SHARE = 0.15
_SAVE_SECONDS = 60

Batch = list[tuple[Example, Any]]


def train_network(
    examples: Sequence[Example], texts: Texts, epochs: int, seed: int, checkpoint: Path, out: Path
) -> Iterator[str]:
    """Yields a line at each checkpoint."""
    device = prepare(seed)
    network = Network().to(device).train()
    muon, adam = optimizers_for(network, _LEARNING_RATE)

    def learn(batch: Batch, done: float, _: float) -> tuple[float, int, int]:
        share = min(done / epochs / _WARM_UP + 0.01, 1, (1 - done / epochs) / 0.7)
        loss, right = _loss(network, batch, texts, device)
        return descend(loss, share, muon, adam), right, len(batch)

    parts = {"network": network, "muon": muon, "adam": adam}
    batches_of, saved = partial(_batches, examples, seed), read_checkpoint(checkpoint)
    for done, scores in fit(parts, epochs, batches_of, learn, checkpoint, saved, _SAVE_SECONDS):
        loss, right, plans = np.mean(scores, 0)
        yield f"epoch {done:.2f} of {epochs}: loss {loss:.3f}, plans right {right / plans:.1%}"
    save_weights(network.state_dict(), out)


def _batches(examples: Sequence[Example], seed: int, epoch: int) -> list[Batch]:
    """Plans of like length and size share a batch, so that little time goes on padding."""
    dice = np.random.default_rng((seed, epoch))
    thinned = [(each, each.kept(dice.choice(_DROPOUTS), dice)) for each in examples]

    def size(pair: tuple[Example, Any]) -> tuple[int, int, float]:
        # Refusals and finished tasks take one moment, and must not have batches to themselves.
        moments = max(len(pair[0].actions), 3 if dice.random() < 0.5 else 5)
        words = len(pair[0].seen.instruction.words)
        return (moments + 1) // 2, int(pair[1].sum()) // 9, words + 8 * dice.random()

    batches: list[Batch] = [[]]
    for pair in sorted(thinned, key=size):
        moments = sum(len(example.actions) for example, _ in batches[-1])
        if moments >= _MOMENTS_A_BATCH or len(batches[-1]) == _MOST_A_BATCH:
            batches.append([])
        batches[-1].append(pair)
    return [batches[index] for index in dice.permutation(len(batches))]


def _loss(network: Any, batch: Batch, texts: Texts, device: str) -> tuple[Any, int]:
    inputs = collate([(example.seen, kept) for example, kept in batch], texts)
    # A node whose name is hidden can be found only by its likeness to the words.
    is_named = torch.rand(*inputs.names.shape[:2], 1) > _NAMELESS_SHARE
    has_category = torch.rand(len(batch), 1, 1) > 0.5
    name, category = inputs.names.chunk(2, -1)
    names = torch.cat([name * is_named, category * has_category], -1)
    logits = network(inputs._replace(names=names).to(device))

    actions = padded([example.actions + 1 for example, _ in batch], np.int64).to(device) - 1
    nodes = padded([each.nodes[:, kept] for each, kept in batch], bool).to(device)
    held = padded([each.held[:, kept] for each, kept in batch], bool).to(device)
    choices = torch.arange(logits.action.shape[-1], device=device)
    of_action = logits.node.take_along_dim(actions.clamp(min=0)[..., None, None], 2)[:, :, 0]
    losses = torch.stack(
        [
            _surprise(logits.action, actions[..., None] == choices),
            _surprise(of_action, nodes),
            _surprise(logits.held, held),
        ]
    )
    right = (losses.amax((0, 2)) < np.log(2)).sum()
    return losses.sum() / _MOMENTS_A_BATCH, int(right)


def _surprise(logits: Any, is_right: Any) -> Any:
    """Cross-entropy where several answers are right, and 0 where none is."""
    right = logits.masked_fill(~is_right, -1e4).logsumexp(-1)
    return (logits.logsumexp(-1) - right) * is_right.any(-1)
