"""Fitting the network to sentences that are drawn afresh for every step."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from modules.dialogue.understanding.parser.network import WordPieces
from modules.dialogue.understanding.parser.tokens import CUES
from modules.dialogue.understanding.parser.transitions import Actions, State, pointers
from modules.dialogue.understanding.training.examples import Labelled, draw
from modules.dialogue.understanding.training.grammar import Grammar, Rule
from modules.dialogue.understanding.training.model import Decoder, Encoder
from modules.dialogue.understanding.training.sampling import Sampler

log = logging.getLogger(__name__)

_ROUND, _PIECES_IN_A_BATCH, _LONGEST = 6400, 900, 90
"""Sentences between two checkpoints; word pieces; words."""
_RATES = 1.2e-4, 1e-3
"""Of the pretrained layers, and of the new ones."""
_IGNORED = -100
_LEAST_EMPHASIS, _HARDEST = 0.4, 1.6


@dataclass(frozen=True)
class Batch:
    embeddings: Tensor
    pooling: Tensor
    cues: Tensor
    pieces: Tensor
    """True where there is one, as is `words`."""
    words: Tensor
    content: Tensor
    steps: Tensor
    allowed: Tensor
    actions: Tensor


class Trainer:
    def __init__(self, encoder: str, actions: Actions, grammar: Grammar, seed: int) -> None:
        torch.manual_seed(seed)
        self.encoder, self.decoder = Encoder(encoder), Decoder(len(actions))
        self._actions, self._grammar, self._seed = actions, grammar, seed
        self._difficulty: dict[str, float] = {}
        self._pieces = WordPieces(encoder)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._model = nn.ModuleList([self.encoder, self.decoder]).to(self._device)
        pretrained = {*self.encoder.layers.parameters(), *self.encoder.positions.parameters()}
        everything = list(self._model.parameters())
        groups = [[p for p in everything if (p in pretrained) == kind] for kind in (True, False)]
        self._optimizer = torch.optim.AdamW([{"params": group} for group in groups], fused=True)

    def fit(self, sentences: int, checkpoint: Path, *, is_bfloat16: bool) -> None:
        """It goes on from the checkpoint, if there is one."""
        done, rounds = 0, max(sentences // _ROUND, 1)
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location=self._device)
            self._model.load_state_dict(saved["model"])
            self._optimizer.load_state_dict(saved["optimizer"])
            done, self._difficulty = saved["rounds"], saved["difficulty"]
        self._model.train()
        for round in range(done, rounds):
            began, losses = time.monotonic(), []
            sampler = Sampler(self._grammar, self._seed * 10_000 + round, emphasis=self._emphasis)
            groups = list(_groups([draw(sampler) for _ in range(min(_ROUND, sentences))]))
            sampler.random.shuffle(groups)
            for number, group in enumerate(groups):
                progress = (round + number / len(groups)) / rounds
                for each, rate in zip(self._optimizer.param_groups, _RATES, strict=True):
                    each["lr"] = rate * min(progress / 0.04 + 0.01, 1 - progress)
                with torch.autocast(self._device.type, torch.bfloat16, enabled=is_bfloat16):
                    each_loss = self._losses(self._batch(group))
                self._note_difficulty(group, each_loss.tolist())
                loss = each_loss.mean()
                self._optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(self._model.parameters(), 2.0, foreach=True)
                self._optimizer.step()
                losses.append(loss.item())
            states = {"model": self._model.state_dict(), "optimizer": self._optimizer.state_dict()}
            torch.save(
                states | {"rounds": round + 1, "difficulty": self._difficulty},
                draft := checkpoint.with_suffix(".draft"),
            )
            draft.replace(checkpoint)
            seconds = time.monotonic() - began
            log.info(
                "Round %d of %d: loss %.3f, %.0f s", round + 1, rounds, np.mean(losses), seconds
            )
        self._model.cpu()

    def _emphasis(self, rule: Rule) -> float:
        """Wording that it still gets wrong is drawn more often than wording that it knows."""
        return _LEAST_EMPHASIS + self._difficulty.get(rule.text, _HARDEST)

    def _note_difficulty(self, group: list[Labelled], losses: list[float]) -> None:
        for example, loss in zip(group, losses, strict=True):
            for rule in example.rules if len(example.rules) == 1 else ():
                before = self._difficulty.get(rule, _HARDEST / 2)
                self._difficulty[rule] = (before + min(loss, _HARDEST)) / 2

    def _losses(self, batch: Batch) -> Tensor:
        memory, hidden, content = self.encoder(
            batch.embeddings, batch.pooling, batch.cues, batch.pieces
        )
        logits, _ = self.decoder(memory, hidden, batch.steps, batch.words)
        logits = logits.float().masked_fill(~batch.allowed, -1e4)
        parsing = functional.cross_entropy(logits.transpose(1, 2), batch.actions, reduction="none")
        tagging = functional.binary_cross_entropy_with_logits(
            content.float(), batch.content, batch.words.float(), reduction="none"
        )
        return parsing.sum(1) + 0.3 * tagging.sum(1)

    def _batch(self, group: list[Labelled]) -> Batch:
        split = [self._pieces.split(example.words) for example in group]
        wanted = [self._actions.of(example.frames) for example in group]
        size, length = len(group), max(map(len, wanted))
        pieces, words = max(len(ids) for ids, _ in split), max(len(e.words) for e in group)
        ids, pooling = np.zeros((size, pieces), int), np.zeros((size, words, pieces), np.float32)
        content, steps = np.zeros((size, words), np.float32), np.zeros((size, length, 3), int)
        allowed = np.zeros((size, length, len(self._actions) + words), bool)
        actions = np.full((size, length), _IGNORED)
        for row, example in enumerate(group):
            own, means = split[row]
            ids[row, : len(own)], pooling[row, : len(means), : len(own)] = own, means
            for pointer in (pointer for frame in example.frames for pointer in pointers(frame)):
                content[row, pointer.first : pointer.last + 1] = 1
            state, before = State(), 0
            for at, action in enumerate(wanted[row]):
                steps[row, at] = before, self._actions.number[state.open[-1].op], state.slot
                allowed[row, at, [*self._actions.allowed(state, len(example.words)), action]] = True
                actions[row, at], before = action, action
                state = self._actions.apply(state, action)
        cues = np.array([[cue in example.cues for cue in CUES] for example in group], np.float32)
        has_piece = np.arange(pieces) < np.array([len(own) for own, _ in split])[:, None]
        has_word = np.arange(words) < np.array([len(example.words) for example in group])[:, None]
        arrays = (self._pieces.table[ids], pooling, cues, has_piece, has_word, content, steps)
        return Batch(*(torch.from_numpy(a).to(self._device) for a in (*arrays, allowed, actions)))


def _groups(examples: list[Labelled]) -> Iterator[list[Labelled]]:
    """Sentences of like length share a batch, so that little time goes on padding."""
    group: list[Labelled] = []
    for example in sorted(examples, key=lambda example: len(example.words)):
        if len(example.words) <= _LONGEST:
            group.append(example)
        if len(group) * (len(example.words) + 4) >= _PIECES_IN_A_BATCH and group:
            yield group
            group = []
    if group:
        yield group
