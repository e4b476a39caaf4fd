"""The trained network, asked one moment at a time."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from graph_store import TourgraphError
from modules.tasks.gttp._batch import collate
from modules.tasks.gttp._network import Network
from modules.tasks.gttp._observe import Observation
from modules.tasks.gttp._selector import Odds
from modules.tasks.gttp._texts import Texts


class Policy:
    def __init__(self, weights: Path, texts: Texts) -> None:
        self._texts = texts
        self._network = Network().eval().requires_grad_(False)
        try:
            self._network.load_state_dict(load_file(weights))
        except Exception as error:  # The two libraries' errors have no common base.
            cause = str(error).splitlines()[0]
            raise TourgraphError(f"Cannot load GTTP's weights from {weights}: {cause}") from error

    def follow(self, seen: Observation) -> Callable[[], Odds]:
        """Call the result once after each look. Earlier moments are kept as their state tokens."""
        network, everything = self._network, np.ones(len(seen.names), bool)
        states: list[Any] = []
        grounded = network.grounding(collate([(seen, everything)], self._texts))

        def odds() -> Odds:
            now = replace(
                seen, tags=seen.tags[-1:], edges=seen.edges[-1:], last_action=seen.last_action[-1:]
            )
            batch = collate([(now, everything)], self._texts)
            nodes, words, state = network.extract(batch, grounded)
            states.append(state)
            logits = network.decode(batch, grounded, nodes, words, torch.cat(states, 1))
            return Odds(*(part[0, 0].softmax(-1).numpy() for part in logits))

        return odds
