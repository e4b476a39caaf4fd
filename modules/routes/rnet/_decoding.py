"""Beam search with the pointer, over the triplets that carry on from where the walk is."""

from collections import defaultdict
from typing import NamedTuple

import torch

from modules.routes.rnet.network import RNet
from modules.routes.rnet.triplets import Request
from modules.routes.walks.words import Token

_BEAM = 4


class Walk(NamedTuple):
    log_probability: float
    behaviours: tuple[str, ...]
    nodes: tuple[str, ...]


def decode(network: RNet, request: Request, tokens: list[Token], start: str) -> list[Walk]:
    """The finished walks, best first."""
    leaving = defaultdict(list)
    for option, triplet in enumerate(request.triplets, 1):
        leaving[triplet.origin].append(option)
    finished: list[Walk] = []
    with torch.inference_mode():
        options, states = network.encode([request], [tokens])
        walks = [Walk(0.0, (), (start,))]
        while walks:
            grown = []
            for row, scores in enumerate(network.point(options[0], states)):
                so_far, behaviours, nodes = walks[row]
                allowed = [0, *leaving[nodes[-1]]] if behaviours else leaving[nodes[-1]]
                for option, score in zip(
                    allowed, scores[allowed].log_softmax(0).tolist(), strict=True
                ):
                    _, behaviour, target = request.triplets[option - 1]
                    if not option:
                        finished.append(Walk(so_far + score, behaviours, nodes))
                    elif target not in nodes:
                        walk = Walk(so_far + score, (*behaviours, behaviour), (*nodes, target))
                        grown.append((walk, row, option))
            to_beat = max(finished).log_probability - 2 if finished else -float("inf")
            grown = [g for g in sorted(grown, reverse=True)[:_BEAM] if g[0][0] > to_beat]
            walks = [walk for walk, _, _ in grown]
            if grown:
                _, rows, chosen = map(list, zip(*grown, strict=True))
                states = network.decoder(options[0, chosen, None], states[None, rows])[1][0]
    return sorted(finished, reverse=True)
