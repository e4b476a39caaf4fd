"""R-NET as a planner. Torch is imported when it loads."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from graph_store import TourgraphError
from modules.routes.planning import Plan, check_request
from modules.routes.rnet.triplets import WEIGHTS, describe, reachable_triplets
from modules.routes.walks.network import read_weights
from modules.routes.walks.tree import Tree
from modules.routes.walks.words import Names
from modules.services.wayfinding.behaviours import BehaviourMap

if TYPE_CHECKING:
    from modules.routes.rnet.network import RNet


class RNetPlanner:
    """A goal is only one of its inputs, so the walk may end elsewhere. It reports no misfit."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights = weights
        self._network: RNet | None = None

    def load(self) -> None:
        self._loaded()

    def plan(self, map: BehaviourMap, start: str, text: str, goal: str | None = None) -> Plan:
        from modules.routes.rnet._decoding import decode

        check_request(map, start, text, goal)
        if goal == start:
            return Plan((), start)
        network, tree = self._loaded(), Tree(map, start, goal)
        triplets = reachable_triplets(tree)
        if not triplets:
            raise TourgraphError(f"no way leads from {start!r}")
        tokens = Names(map).tokens(text, network.vocabulary)
        best = decode(network, describe(tree, triplets, tokens, goal), tokens, start)[0]
        return Plan(best.behaviours, best.nodes[-1], math.exp(best.log_probability))

    def _loaded(self) -> "RNet":
        if self._network is None:
            import torch

            from modules.routes.rnet.network import RNet

            arrays, vocabulary = read_weights(self._weights)
            network = RNet(vocabulary).eval()
            network.load_state_dict({name: torch.from_numpy(a) for name, a in arrays.items()})
            self._network = network
        return self._network
