"""The stretches of a tour that were erased, each marked by a `gap`."""

import math
from dataclasses import dataclass

from graph_store._model import Node
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType
from graph_store.records import GapRecord

FORGOTTEN = "forgotten"
"""The content of such a gap."""


@dataclass(frozen=True)
class Hole:
    """From `start` up to but not including `end`."""

    start: float
    end: float
    gap: Node | None = None

    def __contains__(self, time: float) -> bool:
        return self.start <= time < self.end


def read_holes(graph: GraphView, tour: str) -> list[Hole]:
    """In order of time. No two touch."""
    gaps = (gap for gap in graph.nodes(NodeType.GAP, tour=tour) if gap.content == FORGOTTEN)
    return [Hole(gap.observed_at, GapRecord.of(gap).ended_at or math.inf, gap) for gap in gaps]
