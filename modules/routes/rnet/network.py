"""R-NET: two encoders, gated attention, self-matching, and a pointer decoder over triplets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from modules.routes.rnet.triplets import DISTANCES, ROLES, SLOTS, Request
from modules.routes.walks.network import word_ids
from modules.routes.walks.words import Token
from modules.services.wayfinding.behaviours import BEHAVIOURS

WORD_VECTOR = 384
_EMBEDDING, _HIDDEN = 24, 40
_WIDTH = 2 * _HIDDEN
NEVER = -1e4


class _Matching(nn.Module):  # type: ignore[misc]
    """A gated attention-based recurrent layer. Given the passage as its memory, it self-matches."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(_WIDTH, _HIDDEN), nn.Linear(_WIDTH, _HIDDEN)
        self.gate = nn.Linear(2 * _WIDTH, 2 * _WIDTH)
        self.recurrent = nn.GRU(2 * _WIDTH, _HIDDEN, batch_first=True, bidirectional=True)

    def forward(
        self, passage: torch.Tensor, memory: torch.Tensor, is_there: torch.Tensor
    ) -> torch.Tensor:
        affinity = self.query(passage) @ self.key(memory).mT / _HIDDEN**0.5
        attended = affinity.masked_fill(~is_there[:, None], NEVER).softmax(-1) @ memory
        joined = torch.cat([passage, attended], -1)
        return passage + self.recurrent(joined * self.gate(joined).sigmoid())[0]


class RNet(nn.Module):  # type: ignore[misc]
    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.vocabulary = {word: number for number, word in enumerate(vocabulary)}
        self.register_buffer("word_vectors", torch.zeros(len(vocabulary), WORD_VECTOR))
        self.words = nn.Linear(WORD_VECTOR, 2 * _EMBEDDING)
        self.roles, self.distances = (nn.Embedding(n, _EMBEDDING) for n in (ROLES, DISTANCES))
        self.symbols = nn.Embedding(2 * SLOTS, _EMBEDDING)
        self.behaviours = nn.Embedding(len(BEHAVIOURS), _EMBEDDING)
        self.triplet_encoder, self.word_encoder = (
            nn.GRU(3 * _EMBEDDING, _HIDDEN, batch_first=True, bidirectional=True) for _ in range(2)
        )
        self.ends = nn.Sequential(
            nn.Linear(2 * _EMBEDDING, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _WIDTH)
        )
        self.gated_attention, self.self_matching = _Matching(), _Matching()
        self.pooling = nn.Linear(_WIDTH, 1)
        self.first_state = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.Tanh())
        self.decoder = nn.GRU(_WIDTH, _WIDTH, batch_first=True)
        self.pointer = nn.Linear(_WIDTH, _WIDTH)
        self.finish = nn.Parameter(torch.zeros(_WIDTH))
        with torch.no_grad():
            self.distances.weight *= 0.2
            self.symbols.weight[::SLOTS] = 0

    def encode(
        self, requests: Sequence[Request], texts: Sequence[list[Token]]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """What the decoder can point at, with "finish" first, and its first state."""
        described, is_triplet = self._padded([request.described for request in requests])
        behaviours = self.behaviours(described[..., 4]) + self.symbols(SLOTS + described[..., 9])
        parts = [self._node(described[..., :4]), behaviours, self._node(described[..., 5:9])]
        passage = self.triplet_encoder(torch.cat(parts, -1) * is_triplet[..., None])[0]

        ids, is_word = self._padded([word_ids(tokens, self.vocabulary) for tokens in texts])
        symbols = self.symbols(self._padded([request.symbols for request in requests])[0])
        vectors = nn.functional.embedding(ids, self.words(self.word_vectors))
        words = self._dropout(torch.cat([vectors, symbols], -1)) * is_word[..., None]
        ends = self.ends(self._node(self._padded([r.ends for r in requests])[0]).flatten(1))
        question = torch.cat([ends[:, None], self._dropout(self.word_encoder(words)[0])], 1)
        is_word = nn.functional.pad(is_word, (1, 0), value=True)

        passage = self.gated_attention(passage, question, is_word)
        passage = self.self_matching(passage, passage, is_triplet)
        weights = self.pooling(question).masked_fill(~is_word[..., None], NEVER).softmax(1)
        options = torch.cat([self.finish.expand(len(passage), 1, -1), passage], 1)
        return options, self.first_state((weights * question).sum(1))

    def point(self, options: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        """A score for each state and option."""
        return self.pointer(states) @ options.mT / _WIDTH**0.5

    def _node(self, described: torch.Tensor) -> torch.Tensor:
        role, distance, name, kind = described.unbind(-1)
        symbols = self.symbols(name) + self.symbols(SLOTS + kind)
        return self.roles(role) + self.distances(distance) + symbols

    def _dropout(self, values: torch.Tensor) -> torch.Tensor:
        """Variational: one mask for a whole sequence."""
        return values * torch.dropout(torch.ones_like(values[:, :1]), 0.1, self.training)

    def _padded(self, rows: Sequence[Sequence[Any]]) -> tuple[torch.Tensor, torch.Tensor]:
        lengths = np.array([len(row) for row in rows])
        is_there = np.arange(lengths.max()) < lengths[:, None]
        values = np.array([value for row in rows for value in row])
        padded = np.zeros(is_there.shape + values.shape[1:], np.int64)
        padded[is_there] = values
        device = self.finish.device
        return torch.as_tensor(padded, device=device), torch.as_tensor(is_there, device=device)
