"""The stretches of a tour that were erased, and those without odometry."""

import math
from bisect import bisect_left, bisect_right
from itertools import accumulate

from graph_store import GraphView, Hole, Node, NodeType
from graph_store.records import GapRecord


def touching(holes: list[Hole], start: float, end: float) -> list[Hole]:
    """Those that share a moment or an end with this span. `holes` are in order."""
    first = bisect_left(holes, start, key=lambda hole: hole.end)
    return holes[first : bisect_right(holes, end, key=lambda hole: hole.start)]


def refilled(holes: list[Hole], observations: list[Node]) -> list[Hole]:
    """Those that the recording was imported into again."""
    times = (n.observed_at for n in observations if holes and n.stamp.author in ("import", "pack"))
    filled = {hole.start for time in times for hole in touching(holes, time, time) if time in hole}
    return [hole for hole in holes if hole.start in filled]


def seconds_within(holes: list[Hole], start: float, end: float) -> float:
    return sum(min(hole.end, end) - max(hole.start, start) for hole in touching(holes, start, end))


class OdometryFailures:
    def __init__(self, graph: GraphView, tour: str) -> None:
        gaps = [gap for gap in graph.nodes(NodeType.GAP, tour=tour) if gap.content == "odometry"]
        self._starts = [gap.observed_at for gap in gaps]
        ends = (GapRecord.of(gap).ended_at or math.inf for gap in gaps)
        self._latest_ends = list(accumulate(ends, max, initial=-math.inf))

    def overlap(self, start: float, end: float) -> bool:
        return bool(self._latest_ends[bisect_left(self._starts, end)] > start)
