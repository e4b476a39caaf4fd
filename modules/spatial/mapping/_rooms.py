"""The ground that was covered in one room."""

import math
from collections.abc import Sequence
from itertools import pairwise, product

import networkx
import numpy as np
from scipy.spatial import KDTree

from modules.protocols.driving import Point
from modules.services.wayfinding.layout import rounded

_CELL = 0.4
_NAMED_LATE = 3.0


class Room:
    def __init__(self, tracks: Sequence[Sequence[Point]]) -> None:
        """It needs at least one point."""
        cells: dict[tuple[int, int], Point] = {}
        links = set()
        for track in tracks:
            passed = [cells.setdefault(_cell(point), rounded(point)) for point in track]
            links |= set(pairwise(passed))
        # One visit ends at the door where the next begins, though a late name parts them.
        for before, after in pairwise(filter(None, tracks)):
            if math.dist(before[-1], after[0]) < _NAMED_LATE:
                links.add((cells[_cell(before[-1])], cells[_cell(after[0])]))
        for (column, row), (across, up) in product(cells, ((0, 1), (1, -1), (1, 0), (1, 1))):
            if beside := cells.get((column + across, row + up)):
                links.add((cells[column, row], beside))
        floor = networkx.Graph()
        floor.add_nodes_from(cells.values())
        floor.add_weighted_edges_from((*link, math.dist(*link)) for link in sorted(links))
        mean = np.mean(list(cells.values()), axis=0).tolist()
        self.middle: Point = min(cells.values(), key=lambda point: math.dist(point, mean))
        self._before, _ = networkx.dijkstra_predecessor_and_distance(floor, self.middle)
        self._reached = list(self._before)
        self._tree = KDTree(self._reached)

    def way_out(self, door: Point) -> tuple[Point, ...]:
        """From the middle to a door. Two ways share their points until they part."""
        path = [door, self._reached[self._tree.query(door)[1]]]
        while path[-1] != self.middle:
            path.append(self._before[path[-1]][0])
        return tuple(dict.fromkeys(path[::-1]))


def _cell(point: Point) -> tuple[int, int]:
    return math.floor(point[0] / _CELL), math.floor(point[1] / _CELL)
