"""Where a raw pose lies on the map that drift correction made."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from graph_store import GraphView, NodeType, node_id
from graph_store.records import AlignmentRecord

ALIGNMENT = NodeType.ALIGNMENT
"""The node type. A tour has at most one, with the id `node_id(ALIGNMENT, tour_id)`."""


class Knot(NamedTuple):
    """The transform at one time: turn about the odometry's origin, then shift."""

    time: float
    x: float
    y: float
    turn: float
    """Radians, not wrapped, so that neighbouring knots can be blended."""
    frame: str | int | None = None

    def move(self, x: float, y: float, yaw: float) -> tuple[float, float, float]:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return self.x + cos * x - sin * y, self.y + sin * x + cos * y, yaw + self.turn


@dataclass(frozen=True)
class Alignment:
    """Blends between its knots, and holds the first and the last beyond them."""

    knots: tuple[Knot, ...] = ()
    """In order of time."""

    @classmethod
    def of(cls, graph: GraphView, tour_id: str) -> "Alignment":
        """The identity, where nothing has been corrected."""
        node = graph.node(node_id(ALIGNMENT, tour_id))
        return cls(tuple(Knot(*knot) for knot in AlignmentRecord.of(node).knots) if node else ())

    def apply(
        self, time: float, x: float, y: float, yaw: float = 0.0, frame: str | int | None = None
    ) -> tuple[float, float, float]:
        """The corrected x, y and yaw. Without a `frame`, the time decides which is meant."""
        if not self.knots:
            return x, y, yaw
        index = bisect_right(self.knots, time, key=attrgetter("time"))
        before, after = self.knots[max(index - 1, 0)], self.knots[min(index, len(self.knots) - 1)]
        if before is after or before.frame != after.frame:
            # Transforms of different frames have nothing in common, and are never blended.
            is_after = frame is not None and frame == after.frame
            x, y, yaw = (after if is_after else before).move(x, y, yaw)
        else:
            share = (time - before.time) / (after.time - before.time)
            ends = zip(before.move(x, y, yaw), after.move(x, y, yaw), strict=True)
            x, y, yaw = (start + share * (end - start) for start, end in ends)
        return x, y, math.remainder(yaw, math.tau)
