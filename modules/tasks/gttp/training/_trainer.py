"""Fitting the network to examples."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save

from modules.tasks.gttp._batch import collate, padded
from modules.tasks.gttp._network import Network
from modules.tasks.gttp._texts import Texts
from modules.tasks.gttp.training._examples import Example
from modules.tasks.gttp.training._files import write_whole
from modules.tasks.gttp.training._optimizer import Optimizer

_DROPOUTS = (0.0, 0.3, 0.6, 0.6, *[0.9] * 10)
_MOMENTS_A_BATCH, _MOST_A_BATCH = 96, 22
_LEARNING_RATE, _WARM_UP = 3e-3, 0.01
_NAMELESS_SHARE = 0.15
_CHECKPOINT_SECONDS = 60

Lot = list[tuple[Example, Any]]


class Trainer:
    def __init__(self, examples: Sequence[Example], texts: Texts, epochs: int, seed: int) -> None:
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)  # Tiny gradients would slow a CPU down severalfold.
        self._examples, self._texts, self._epochs, self._seed = examples, texts, epochs, seed
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._network = Network().to(self._device).train()
        self._optimizer = Optimizer(self._network)
        self._place = (0, 0)
        """The next epoch and batch."""

    def train(self, checkpoint: Path) -> Iterator[str]:
        """Carries on from the checkpoint if there is one. Yields a line at each new one."""
        if checkpoint.exists():
            state = torch.load(checkpoint, self._device)
            self._network.load_state_dict(state["network"])
            self._optimizer.load_state_dict(state["optimizer"])
            self._place = state["place"]
        saved_at, scores = time.monotonic(), []
        for epoch in range(self._place[0], self._epochs):
            lots = self._lots(epoch)
            for number in range(self._place[1], len(lots)):
                scores.append(
                    self._learn(lots[number], (epoch + number / len(lots)) / self._epochs)
                )
                is_last = number + 1 == len(lots)
                self._place = (epoch + 1, 0) if is_last else (epoch, number + 1)
                if is_last or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                    self._checkpoint(checkpoint)
                    loss, right, plans = np.sum(scores, 0)
                    yield (
                        f"epoch {epoch + (number + 1) / len(lots):.2f} of {self._epochs}: "
                        f"loss {loss / len(scores):.3f}, whole plans right {right / plans:.1%}"
                    )
                    saved_at, scores = time.monotonic(), []

    def save(self, file: Path) -> None:
        with write_whole(file) as stream:
            stream.write(save({name: w.cpu() for name, w in self._network.state_dict().items()}))

    def _checkpoint(self, file: Path) -> None:
        parts = {"network": self._network.state_dict(), "optimizer": self._optimizer.state_dict()}
        with write_whole(file) as stream:
            torch.save(parts | {"place": self._place}, stream)

    def _lots(self, epoch: int) -> list[Lot]:
        """Plans of like length and size share a batch, so that little time goes on padding."""
        dice = np.random.default_rng((self._seed, epoch))
        thinned = [(each, each.kept(dice.choice(_DROPOUTS), dice)) for each in self._examples]

        def size(pair: tuple[Example, Any]) -> tuple[int, int, float]:
            # Refusals and finished tasks take one moment, and must not have batches to themselves.
            moments = max(len(pair[0].actions), 3 if dice.random() < 0.5 else 5)
            words = len(pair[0].seen.instruction.words)
            return (moments + 1) // 2, int(pair[1].sum()) // 9, words + 8 * dice.random()

        lots: list[Lot] = [[]]
        for pair in sorted(thinned, key=size):
            moments = sum(len(example.actions) for example, _ in lots[-1])
            if moments >= _MOMENTS_A_BATCH or len(lots[-1]) == _MOST_A_BATCH:
                lots.append([])
            lots[-1].append(pair)
        return [lots[index] for index in dice.permutation(len(lots))]

    def _learn(self, lot: Lot, progress: float) -> tuple[float, int, int]:
        rate = min(progress / _WARM_UP + 0.01, 1, (1 - progress) / 0.7)
        loss, right = self._loss(lot)
        self._network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, foreach=True)
        self._optimizer.step(_LEARNING_RATE * rate)
        return loss.item(), right, len(lot)

    def _loss(self, lot: Lot) -> tuple[Any, int]:
        batch = collate([(example.seen, kept) for example, kept in lot], self._texts)
        # A node whose name is hidden can be found only by its likeness to the words.
        is_named = torch.rand(*batch.names.shape[:2], 1) > _NAMELESS_SHARE
        has_category = torch.rand(len(lot), 1, 1) > 0.5
        name, category = batch.names.chunk(2, -1)
        names = torch.cat([name * is_named, category * has_category], -1)
        logits = self._network(batch._replace(names=names).to(self._device))

        actions = padded([example.actions + 1 for example, _ in lot], np.int64).to(self._device) - 1
        nodes = padded([each.nodes[:, kept] for each, kept in lot], bool).to(self._device)
        held = padded([each.held[:, kept] for each, kept in lot], bool).to(self._device)
        choices = torch.arange(logits.action.shape[-1], device=self._device)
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
