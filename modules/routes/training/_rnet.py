"""R-NET with its pretrained word vectors and its loss."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from safetensors import safe_open
from tokenizers import Tokenizer

from modules.routes.rnet.network import NEVER, RNet
from modules.routes.rnet.triplets import describe, reachable_triplets
from modules.routes.training._examples import Example
from modules.services.hub import fetch_model

_WORD_VECTORS = "sentence-transformers/all-MiniLM-L6-v2"
_GOAL_SHARE = 0.35

_triplets = cache(reachable_triplets)


def pretrained_vectors(vocabulary: Sequence[str]) -> torch.Tensor:
    """The mean input embedding of each word's pieces, in place of the paper's GloVe."""
    folder = fetch_model(_WORD_VECTORS, ("*.json", "*.txt", "model.safetensors"))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    with safe_open(folder / "model.safetensors", "pt") as weights:
        table = weights.get_tensor("embeddings.word_embeddings.weight")
    pieces = (tokenizer.encode(word, add_special_tokens=False).ids for word in vocabulary)
    vectors = torch.stack([table[ids].mean(0) for ids in pieces])
    # A mask is no word, and must not be taken for the one between its brackets.
    is_mask = torch.tensor([word.startswith("<") for word in vocabulary])
    vectors = torch.where(is_mask[:, None], torch.randn_like(vectors), vectors - vectors.mean(0))
    return 10 * torch.nn.functional.normalize(vectors)


class TrainedRNet(RNet):
    """One set of weights serves with and without the destination."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__(vocabulary)
        self.word_vectors.copy_(pretrained_vectors(vocabulary))

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        scores, wanted = self._teacher_forced(batch, _GOAL_SHARE)
        return torch.nn.functional.cross_entropy(scores.mT, wanted, reduction="sum") / len(batch)

    def exact(self, batch: Sequence[Example]) -> int:
        """Without the destination, and as a greedy decoder would be."""
        scores, wanted = self._teacher_forced(batch, 0)
        return int(((scores.argmax(-1) == wanted) | (wanted < 0)).all(1).sum())

    def _teacher_forced(
        self, batch: Sequence[Example], goal_share: float
    ) -> tuple[torch.Tensor, torch.Tensor]:
        requests, walks = [], []
        for example, draw in zip(batch, torch.rand(len(batch)).tolist(), strict=True):
            tree = example.candidates.tree
            end = tree.steps[example.meant or 0]
            goal = end.target if draw < goal_share else None
            requests.append(describe(tree, _triplets(tree), example.tokens, goal))
            walks.append(tree.map.walk(tree.start, end.behaviours))
        options, first = self.encode(requests, [example.tokens for example in batch])
        wanted = np.full((len(batch), 1 + max(map(len, walks))), -100)
        is_allowed = np.zeros((*wanted.shape, options.shape[1]), bool)
        is_allowed[:, 1:, 0] = True
        for row, (request, walk) in enumerate(zip(requests, walks, strict=True)):
            wanted[row, : len(walk) + 1] = [*(request.triplets.index(e) + 1 for e in walk), 0]
            nodes = np.array([walk[0].origin, *(edge.target for edge in walk)])
            origins = np.array([triplet.origin for triplet in request.triplets])
            is_allowed[row, : len(nodes), 1 : 1 + len(origins)] = nodes[:, None] == origins
        targets = torch.as_tensor(wanted, device=options.device)
        taken = options.gather(1, targets[:, :-1, None].clamp_min(0).expand(-1, -1, len(first.T)))
        states = torch.cat([first[:, None], self.decoder(taken, first[None])[0]], 1)
        is_barred = torch.as_tensor(~is_allowed, device=options.device)
        return self.point(options, states).masked_fill(is_barred, NEVER), targets
