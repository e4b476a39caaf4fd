"""The default planner's network in torch, and its loss."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.functional import logsigmoid, pad

from modules.routes.training._examples import Example
from modules.routes.walks.features import FEATURES, MATCHES
from modules.routes.walks.network import FITS_ABOVE, word_ids
from modules.routes.walks.words import END, UNKNOWN

_WORD, _READER, _CONTEXT, _FEATURE, _STEP = 48, 80, 112, 96, 48
_NEVER = -1e4
_WORD_DROPOUT = 0.04
_PEOPLES_FIT = 0.2
"""Some people's directions are wrong, so it counts for less that theirs should fit."""


class WalkNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.vocabulary = {word: number for number, word in enumerate(vocabulary)}
        self.words = nn.Embedding(len(vocabulary), _WORD)
        self.reader = nn.LSTM(_WORD, _READER, batch_first=True, bidirectional=True)
        self.mix = nn.Linear(2 * _READER + _WORD, _CONTEXT)
        self.features = nn.Embedding(FEATURES, _FEATURE)
        self.step = nn.Linear(_FEATURE, _STEP)
        self.gate, self.match = nn.Linear(_CONTEXT, 2), nn.Linear(_CONTEXT, MATCHES)
        self.say, self.skip = nn.Linear(_CONTEXT, _STEP), nn.Linear(_CONTEXT, _STEP)
        self.prior = nn.Linear(_CONTEXT, 1 + _STEP)
        with torch.no_grad():
            self.words.weight *= 0.5
            self.features.weight *= 0.1
            self.features.weight[:15] *= 5  # The action matters most.
            self.gate.bias.copy_(torch.tensor([-2.0, 3.0]))

    def forward(self, batch: Sequence[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        """The fit by example, step and words read, and the prior by example and step."""
        context = self._read(batch)
        sizes = [len(example.candidates.parents) for example in batch]
        most = max(sizes)
        slots = np.concatenate([row * most + np.arange(size) for row, size in enumerate(sizes)])
        features = self._tensor(np.concatenate([e.candidates.features for e in batch]))
        present = context.new_zeros(len(features), FEATURES).scatter_(1, features, 1.0)
        described = self.step((present @ self.features.weight).relu()).tanh()
        steps = described.new_zeros(len(batch) * most, _STEP)
        steps = steps.index_copy(0, self._tensor(slots), described).view(len(batch), most, _STEP)

        gates, biases = self.gate(context[:, :-1]).unbind(-1)
        agreement = steps @ self.say(context[:, :-1]).mT + biases[:, None]
        agreement = self._add_matches(agreement, context, batch)
        skips = steps @ self.skip(context).mT

        depths = np.concatenate([example.candidates.depths for example in batch])
        firsts = np.cumsum([0, *sizes[:-1]])
        parents = np.concatenate([e.candidates.parents for e in batch]) + np.repeat(firsts, sizes)
        order = np.argsort(depths, kind="stable")
        widths = np.bincount(depths)
        rank = np.argsort(order) - (np.cumsum(widths) - widths)[depths]
        chosen, rows = self._tensor(slots[order]), self._tensor(slots[order] // most)
        stays = logsigmoid(agreement.flatten(0, 1).index_select(0, chosen))
        sums = pad((stays + logsigmoid(-gates).index_select(0, rows)).cumsum(1), (1, 0))
        skips = logsigmoid(skips.flatten(0, 1).index_select(0, chosen))
        parts = sums, skips, gates.index_select(0, rows), self._tensor(rank[parents[order]])
        fit = _align(*(part.split(widths.tolist()) for part in parts))
        table = fit.new_full((len(batch) * most, fit.shape[1]), _NEVER).index_copy(0, chosen, fit)

        whole = self.prior(context.amax(1))
        detours = self._padded([example.candidates.is_detour for example in batch])
        prior = (steps @ whole[:, 1:, None])[..., 0] + whole[:, :1] * detours
        return table.view(len(batch), most, -1), prior

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        table, prior = self(batch)
        lengths = [len(example.tokens) for example in batch]
        # A misfit is read up to the words that fit and up to those that do not.
        spans = [example.misfit or (0, 0) for example in batch]
        moments = self._tensor(np.column_stack([lengths, spans]))
        fit, early, late = table.gather(2, moments[:, None].expand(-1, len(prior.T), -1)).unbind(2)
        is_end = self._padded([example.candidates.is_end for example in batch])
        is_meant = self._tensor(
            np.array([np.arange(len(prior.T)) == (e.meant or -1) for e in batch])
        )
        fit = fit.masked_fill(~is_end, _NEVER)
        choice = -((fit + prior).log_softmax(1) * is_meant).sum(1)
        fits = -logsigmoid((fit * is_meant).sum(1) - FITS_ABOVE)
        misfits = -(
            logsigmoid(FITS_ABOVE - fit.logsumexp(1))
            + 0.3 * logsigmoid(early.amax(1) - FITS_ABOVE)
            + 0.3 * logsigmoid(FITS_ABOVE - late.amax(1))
        )
        weights = self._tensor([_PEOPLES_FIT if e.is_real else 1.0 for e in batch])
        return torch.where(is_meant.any(1), choice + weights * fits, misfits).mean()

    def exact(self, batch: Sequence[Example]) -> int:
        table, prior = self(batch)
        lengths = self._tensor([len(example.tokens) for example in batch])
        scores = table[torch.arange(len(batch)), :, lengths] + prior
        is_end = self._padded([example.candidates.is_end for example in batch])
        best = scores.masked_fill(~is_end, _NEVER).argmax(1).tolist()
        return sum(step == example.meant for step, example in zip(best, batch, strict=True))

    def _read(self, batch: Sequence[Example]) -> torch.Tensor:
        rows = [word_ids(example.tokens, self.vocabulary) for example in batch]
        width = max(map(len, rows))
        ids = self._tensor([row + [self.vocabulary[END]] * (width - len(row)) for row in rows])
        if self.training:
            is_dropped = torch.rand_like(ids, dtype=torch.float) < _WORD_DROPOUT
            is_dropped &= self._padded([[*_droppable(e), False] for e in batch])
            ids = ids.masked_fill(is_dropped, self.vocabulary[UNKNOWN])
        embedded = self._dropout(self.words(ids))
        return self.mix(self._dropout(torch.cat([self.reader(embedded)[0], embedded], -1))).relu()

    def _dropout(self, values: torch.Tensor) -> torch.Tensor:
        """One mask for all the words of a text, which is far cheaper to draw."""
        return values * torch.dropout(torch.ones_like(values[:, :1]), 0.1, self.training)

    def _add_matches(
        self, agreement: torch.Tensor, context: torch.Tensor, batch: Sequence[Example]
    ) -> torch.Tensor:
        found = [example.candidates.matches(example.tokens) for example in batch]
        rows = np.repeat(np.arange(len(batch)), [len(marked) for marked, _ in found])
        words = np.concatenate([marked for marked, _ in found])
        bits = np.zeros((len(rows), agreement.shape[1]), "<u4")
        for row, (_, own) in enumerate(found):
            bits[rows == row, : own.shape[1]] = own
        matched = np.unpackbits(bits[..., None].view(np.uint8), 2, MATCHES, "little")
        where = self._tensor(rows), self._tensor(words)
        added = self._tensor(matched).float() @ self.match(context[where])[..., None]
        return agreement.mT.index_put(where, added[..., 0], accumulate=True).mT

    def _tensor(self, values: object) -> torch.Tensor:
        return torch.as_tensor(values, device=self.words.weight.device)

    def _padded(self, rows: Sequence[Collection[bool]]) -> torch.Tensor:
        padded = np.zeros((len(rows), max(map(len, rows))), bool)
        for into, row in zip(padded, rows, strict=True):
            into[: len(row)] = row
        return self._tensor(padded)


def _droppable(example: Example) -> list[bool]:
    """Without a name, a number or a side, the label would no longer follow from the words."""
    return [
        not (token.things or token.number or token.text in ("left", "right", "last", "<absent>"))
        for token in example.tokens
    ]


def _align(*levels: Sequence[torch.Tensor]) -> torch.Tensor:
    fits: list[torch.Tensor] = []
    for own, skips, gates, parents in zip(*levels, strict=True):
        if not fits:
            fits.append(own)
            continue
        before = fits[-1].index_select(0, parents)
        begun = _RunningLogSum.apply((before - own)[:, :-1] + gates) + own[:, 1:]
        fits.append(torch.logaddexp(before + skips, pad(begun, (1, 0), value=_NEVER)))
    return torch.cat(fits)


class _RunningLogSum(torch.autograd.Function):  # type: ignore[misc]
    """`logcumsumexp` along rows. In doubles it needs no logarithm a term, which is much faster."""

    @staticmethod
    def forward(saved: torch.autograd.function.FunctionCtx, values: torch.Tensor) -> torch.Tensor:
        top = values.amax(1, keepdim=True)
        terms = (values - top).clamp_min(-600).double().exp()
        sums = terms.cumsum(1)
        saved.save_for_backward(terms, sums)
        return sums.log().float() + top

    @staticmethod
    def backward(saved: torch.autograd.function.FunctionCtx, slope: torch.Tensor) -> torch.Tensor:
        terms, sums = saved.saved_tensors
        return ((slope / sums).flip(1).cumsum(1).flip(1) * terms).float()
