"""The nodes of one tour, each type read when it is first needed and then kept up to date."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from graph_store._model import Node
from graph_store._rows import NODE_COLUMNS, node_from
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType


class TourNodes:
    def __init__(self, graph: GraphView, tour: str, *, objects: bool) -> None:
        """With `objects`, the sightings that objects stand in for may be left out."""
        self.graph = graph
        """May be replaced by any view in which these nodes are the same."""
        self.objects = objects
        self._tour = tour
        self._read: dict[str, list[Node]] = {}

    def of_type(self, type: str) -> list[Node]:
        """In the order observed."""
        if type not in self._read:
            self._read[type] = _in_order(self._select(NODE_COLUMNS, type))
        return self._read[type]

    def with_content(self, type: str, contents: Collection[str]) -> list[Node]:
        """And every denial."""
        among = "(content IN (SELECT value FROM json_each(:contents)) OR probability = 0)"
        return _in_order(self._select(NODE_COLUMNS, type, among, json.dumps(list(contents))))

    def contents(self, type: str) -> list[tuple[str, bool]]:
        """Each with whether it is a person's word."""
        return self._select("DISTINCT content, by_person", type)

    def after(self, graph: GraphView, news: Sequence[Node]) -> "TourNodes":
        """As of a later view. `news` are the revisions between, in the order written."""
        later = TourNodes(graph, self._tour, objects=self.objects)
        for type, nodes in self._read.copy().items():
            if changed := {node.id: node for node in news if node.type == type}:
                kept = [node for node in nodes if node.id not in changed]
                kept += [node for node in changed.values() if not node.stamp.retracted]
                nodes = sorted(kept, key=_order)
            later._read[type] = nodes
        return later

    def _select(self, columns: str, type: str, test: str = "1", contents: str = "") -> list[Any]:
        where = f"type = :type AND tour = :tour AND seq <= :seq AND NOT retracted AND {test}"
        if self.objects and type == NodeType.SIGHTING:
            where += " AND (probability = 0 OR json_extract(attributes, '$.has_regions') IS NOT 1)"
        values: Any = {"type": type, "tour": self._tour, "seq": self.graph.seq}
        return self.graph._fetch(
            f"SELECT {columns} FROM nodes INDEXED BY nodes_by_time WHERE until IS NULL AND {where}"
            f" UNION ALL SELECT {columns} FROM nodes INDEXED BY nodes_replaced"
            f" WHERE until > :seq AND {where}",
            values | {"contents": contents},
        )


def _in_order(rows: list[Any]) -> list[Node]:
    return sorted(map(node_from, rows), key=_order)


def _order(node: Node) -> tuple[float, str]:
    return node.observed_at, node.id
