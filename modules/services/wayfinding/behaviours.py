"""A behavioural map: nodes joined by the behaviours that lead from one to the next."""

import heapq
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from graph_store import TourgraphError
from modules.services.text_files import read_text

BEHAVIOURS = {
    "ool": "leave a room and turn left",
    "oor": "leave a room and turn right",
    "oio": "leave a room and enter the one opposite",
    "iol": "enter the room on the left",
    "ior": "enter the room on the right",
    "cf": "follow the corridor for one step",
    "lt": "turn left at a junction",
    "rt": "turn right at a junction",
    "sp": "go straight on at a junction",
    "chl": "cross a hall to the left",
    "chr": "cross a hall to the right",
    "chs": "cross a hall straight on",
    "ta": "turn around in a corridor",  # Not in the paper, whose routes all start in a room.
}
ROOM_KINDS = {"b": "bathroom", "k": "kitchen", "l": "lab", "o": "office", "r": "room"}
"""The paper's maps write office 3 as O-3."""


class Triplet(NamedTuple):
    origin: str
    behaviour: str
    target: str


class _MapFile(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    rooms: list[str]
    edges: list[tuple[str, str, str]]
    names: dict[str, str] = {}
    landmarks: dict[str, list[str]] = {}
    edge_landmarks: list[tuple[str, str, list[str]]] = []


class BehaviourMap:
    """Rooms have any names. Any other node is a spot and a heading, and its id means nothing.

    `names` says what a node is called aloud, `landmarks` what stands at a node, and
    `edge_landmarks` what one passes on the edge (origin, behaviour).
    """

    def __init__(
        self,
        rooms: Iterable[str],
        edges: Iterable[Sequence[str]],
        *,
        names: Mapping[str, str] | None = None,
        landmarks: Mapping[str, Sequence[str]] | None = None,
        edge_landmarks: Mapping[tuple[str, str], Sequence[str]] | None = None,
    ) -> None:
        self.rooms = frozenset(rooms)
        self.edges = tuple(sorted({Triplet(*edge) for edge in edges}))
        self.names = dict(names or {})
        self.landmarks = {node: tuple(seen) for node, seen in (landmarks or {}).items()}
        self.edge_landmarks = {edge: tuple(seen) for edge, seen in (edge_landmarks or {}).items()}
        self._moves: dict[str, dict[str, str]] = {room: {} for room in sorted(self.rooms)}
        for origin, behaviour, target in self.edges:
            if behaviour not in BEHAVIOURS:
                raise TourgraphError(
                    f"unknown behaviour {behaviour!r} from {origin!r}; use {', '.join(BEHAVIOURS)}"
                )
            if self._moves.setdefault(origin, {}).setdefault(behaviour, target) != target:
                raise TourgraphError(f"{origin!r} has two edges for the behaviour {behaviour}")
            self._moves.setdefault(target, {})
        self.nodes = frozenset(self._moves)
        for node in (*self.names, *self.landmarks):
            if node not in self.nodes:
                raise TourgraphError(f"{node!r} has a name or a landmark, but is not on the map")
        for origin, behaviour in self.edge_landmarks:
            if behaviour not in self._moves.get(origin, {}):
                raise TourgraphError(f"{behaviour} from {origin!r} has a landmark, but is no edge")

    @classmethod
    def from_dict(cls, content: object) -> "BehaviourMap":
        if not isinstance(content, Mapping):
            raise TourgraphError('a map is an object with "rooms" and "edges"')
        try:
            file = _MapFile.model_validate(content)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            hint = " (an edge is [from, behaviour, to])" if where.startswith("edges.") else ""
            raise TourgraphError(f"{where}: {fault['msg'].lower()}{hint}") from error
        return cls(
            file.rooms,
            file.edges,
            names=file.names,
            landmarks=file.landmarks,
            edge_landmarks={(origin, way): seen for origin, way, seen in file.edge_landmarks},
        )

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "names": dict(self.names),
            "landmarks": {node: list(seen) for node, seen in self.landmarks.items()},
            "edge_landmarks": [[*edge, list(seen)] for edge, seen in self.edge_landmarks.items()],
        }
        required = {"rooms": sorted(self.rooms), "edges": [list(edge) for edge in self.edges]}
        return required | {key: value for key, value in optional.items() if value}

    def moves(self, node: str) -> Mapping[str, str]:
        """Where each behaviour that the node allows leads."""
        self.require(node)
        return self._moves[node]

    def require(self, node: str) -> None:
        if node not in self._moves:
            rooms = sorted(self.rooms)
            listed = ", ".join([*rooms[:12], "..."] if len(rooms) > 12 else rooms)
            raise TourgraphError(f"{node!r} is not on the map, whose rooms are: {listed or 'none'}")

    def name_of(self, node: str) -> str | None:
        """What a node is called aloud. A room with no other name is called by its id."""
        return self.names.get(node, node if node in self.rooms else None)

    def walk(self, start: str, behaviours: Iterable[str]) -> list[Triplet]:
        """The edges taken. Raises at the first behaviour that the map does not allow."""
        self.require(start)
        taken, node = [], start
        for number, behaviour in enumerate(behaviours, 1):
            if behaviour not in self._moves[node]:
                raise TourgraphError(f"step {number}, {behaviour}, is not possible at {node!r}")
            taken.append(Triplet(node, behaviour, self._moves[node][behaviour]))
            node = taken[-1].target
        return taken

    def end_of(self, start: str, behaviours: Iterable[str]) -> str:
        taken = self.walk(start, behaviours)
        return taken[-1].target if taken else start

    def shortest_routes(self, start: str) -> dict[str, tuple[str, ...]]:
        """The behaviours to each node in reach: through the fewest rooms, then the fewest steps."""
        self.require(start)
        found: dict[str, tuple[str, ...]] = {}
        queue: list[tuple[int, int, tuple[str, ...], str]] = [(0, 0, (), start)]
        while queue:
            crossed, steps, route, node = heapq.heappop(queue)
            if node in found:
                continue
            found[node] = route
            crossed += node in self.rooms and node != start
            for behaviour, target in self._moves[node].items():
                if target not in found:
                    heapq.heappush(queue, (crossed, steps + 1, (*route, behaviour), target))
        return found

    def shortest_route(self, start: str, goal: str) -> tuple[str, ...] | None:
        """It passes through a room only where there is no other way. None if there is no way."""
        self.require(goal)
        return self.shortest_routes(start).get(goal)


def read_map(path: Path) -> BehaviourMap:
    if "\0" in str(path):
        raise TourgraphError("a map's path cannot hold a null character")
    text = read_text(path)
    try:
        return BehaviourMap.from_dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise TourgraphError(f"{path} is not valid JSON: {error}") from error
    except TourgraphError as error:
        raise TourgraphError(f"{path} is not a behavioural map: {error}") from error
