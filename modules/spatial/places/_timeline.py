"""A tour's observations, by span of time."""

import math
from bisect import bisect_left
from operator import attrgetter

from graph_store import GraphView, Node

_MOST_QUERIES = 100
_time = attrgetter("observed_at")


class Timeline:
    """After many queries it reads all at once.

    A query also scans whatever other modules have revised since the view was taken, so one for
    each visit would cost the square of the tour.
    """

    def __init__(self, graph: GraphView, tour: str) -> None:
        self._graph, self._tour = graph, tour
        self._queries = 0
        self._read: dict[str, list[Node]] = {}

    def nodes(
        self, type: str, since: float, before: float = math.inf, limit: int | None = None
    ) -> list[Node]:
        self._queries += 1
        if self._queries <= _MOST_QUERIES:
            return self._graph.nodes(type, tour=self._tour, since=since, before=before, limit=limit)
        if (nodes := self._read.get(type)) is None:
            nodes = self._read[type] = self._graph.nodes(type, tour=self._tour)
        start, end = (bisect_left(nodes, time, key=_time) for time in (since, before))
        return nodes[start : min(end, start + limit) if limit else end]
