"""Keeping a tour's movements in step with its positions."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from graph_store import (
    FORGOTTEN,
    Change,
    Edge,
    GraphView,
    Node,
    NodeType,
    Relation,
    node_id,
    read_holes,
)
from graph_store.records import MovementRecord, PositionRecord, Resumption
from modules.protocols.module import Module
from modules.spatial.path._corners import split

SMALLEST_TURN = 10.0
"""Degrees. A slighter bend is part of going forward."""


@dataclass(frozen=True)
class _Progress:
    """All that the path before a settled corner passes on to the path after it."""

    since: float | None = None
    index: int = 0
    heading: float | None = None


class Path(Module):
    """The latest few movements are provisional, and are revised as the path goes on."""

    name = "path"
    types = (NodeType.POSITION, NodeType.GAP)
    revisions = True
    waits_for_lull = True
    batch_size = 200_000
    timeout = 600.0

    def __init__(self, tolerance: float = 0.3) -> None:
        """`tolerance` is how many metres the simplified path may stray from the real one."""
        self._tolerance = tolerance

    def process(self, nodes: Sequence[Node], graph: GraphView) -> Change:
        change = Change()
        cut = {node.tour for node in nodes if node.content == FORGOTTEN}
        nodes = [node for node in nodes if node.type == NodeType.POSITION or node.tour in cut]
        for tour in dict.fromkeys(node.tour for node in nodes if node.tour):
            earliest = min(node.observed_at for node in nodes if node.tour == tour)
            progress = _Progress() if tour in cut else _last_settled(graph, tour, earliest)
            self._carry_on(graph, tour, progress, change)
        return change

    def _carry_on(self, graph: GraphView, tour: str, progress: _Progress, change: Change) -> None:
        positions = graph.nodes(NodeType.POSITION, tour=tour, since=progress.since)
        movements: list[Node] = []
        index, heading = progress.index, progress.heading
        holes = [hole.start for hole in read_holes(graph, tour)]
        # Odometry that starts again is a new frame. No movement crosses frames, or erased time.
        for _, group in groupby(
            positions,
            key=lambda n: (PositionRecord.of(n).frame, bisect_right(holes, n.observed_at)),
        ):
            run = list(group)
            for start, end, horizon in self._legs(run):
                made, heading = _movements(start, end, heading, index + len(movements))
                if made and horizon is not None:
                    resume = Resumption(at=end.observed_at, heading=heading, after=horizon)
                    made[-1] = MovementRecord.revise(made[-1], next=resume)
                movements += made
            heading = None
        change.revisions += movements
        change.edges += [
            Edge(node.id, Relation.FOLLOWS, _id(tour, number - 1))
            for number, node in enumerate(movements, index)
            if number
        ]
        index += len(movements)
        if progress.since is None:  # Erasing leaves numbers out.
            known = graph.nodes(NodeType.MOVEMENT, tour=tour)
            change.retracted_nodes += [n for n in known if MovementRecord.of(n).index >= index]
            return
        while stale := graph.node(_id(tour, index)):
            change.retracted_nodes.append(stale)
            index += 1

    def _legs(self, run: list[Node]) -> list[tuple[Node, Node, float | None]]:
        """Each leg's ends. Where the path can be resumed, also the last time that decided it."""
        points = [(pose.x, pose.y) for pose in map(PositionRecord.of, run)]
        return [
            (run[a.index], run[b.index], b.decided_by and run[b.decided_by].observed_at)
            for a, b in pairwise(split(points, self._tolerance))
        ]


def _id(tour: str | None, index: int) -> str:
    return node_id(NodeType.MOVEMENT, tour, index)


def _last_settled(graph: GraphView, tour: str, earliest_news: float) -> _Progress:
    """Where to resume: the latest corner that the new positions cannot move."""
    limit = 16
    while True:
        latest = graph.nodes(NodeType.MOVEMENT, tour=tour, newest_first=True, limit=limit)
        for movement in map(MovementRecord.of, latest):
            resume = movement.next
            if resume and resume["after"] < earliest_news:
                return _Progress(resume["at"], movement.index + 1, resume["heading"])
        if len(latest) < limit:
            return _Progress()
        limit *= 8


def _movements(
    start: Node, end: Node, heading: float | None, index: int
) -> tuple[list[Node], float | None]:
    """The turn onto one leg and the move along it, with the heading afterwards."""
    (x, y), (to_x, to_y) = ((pose.x, pose.y) for pose in map(PositionRecord.of, (start, end)))
    metres = round(math.hypot(to_x - x, to_y - y), 2)
    if metres < 0.1:
        return [], heading
    direction = math.atan2(to_y - y, to_x - x)
    degrees = (
        0 if heading is None else round(math.degrees(math.remainder(direction - heading, math.tau)))
    )
    steps = []
    if abs(degrees) >= SMALLEST_TURN:
        side = "left" if degrees > 0 else "right"
        turn = MovementRecord(index=index, degrees=degrees, at=[x, y])
        steps.append((f"Turn {side} {abs(degrees)} degrees", turn))
    forward = MovementRecord(index=index + len(steps), metres=metres, at=[x, y], to=[to_x, to_y])
    steps.append((f"Forward {metres:.1f} meters", forward))
    return [
        Node(
            _id(start.tour, record.index),
            NodeType.MOVEMENT,
            content,
            # A turn comes just before the move that it leads to.
            observed_at=start.observed_at + offset * 1e-4,
            tour=start.tour,
            attributes=record.attributes,
            derived_from=(start.id, end.id),
        )
        for offset, (content, record) in enumerate(steps)
    ], direction
