"""A request as R-NET sees it: the map's triplets and the words, with no name left in either."""

from dataclasses import dataclass
from pathlib import Path

from modules.routes.walks.tree import Tree
from modules.routes.walks.words import ROOM, Token
from modules.services.names.lexicon import thing_key
from modules.services.wayfinding.behaviours import BEHAVIOURS, Triplet

WEIGHTS = Path(__file__).with_name("model.safetensors")
MOST_TRIPLETS = 300
SLOTS = 6
"""The first few names in a text each get a symbol, which their nodes on the map get too."""
DISTANCES = 24
ROLES = 4
"""Corridor, room, start and destination."""
_BEHAVIOURS = {behaviour: number for number, behaviour in enumerate(BEHAVIOURS)}

Node = tuple[int, int, int, int]
"""Its role, its distance from the start, and the symbols of its name and of its kind."""


@dataclass(frozen=True)
class Request:
    triplets: list[Triplet]
    described: list[tuple[int, ...]]
    """For each triplet: its origin, its behaviour, its target, and the symbol of a landmark."""
    ends: tuple[Node, Node]
    """The start and the destination, which is all zeros when withheld."""
    symbols: list[int]
    """For each token, and for the end."""


def reachable_triplets(tree: Tree) -> list[Triplet]:
    """The edges that walks from the start use, depth first. The nearest, if there are too many."""
    found: dict[Triplet, int] = {}
    walks = {step.behaviours for step in tree.steps}
    # Doors come before the way on, so that each stands next to the edge that leads to it.
    for walk in sorted(walks, key=lambda walk: [(way[:2] != "io", way) for way in walk]):
        for distance, edge in enumerate(tree.map.walk(tree.start, walk)):
            found[edge] = min(distance, found.get(edge, distance))
    nearest = set(sorted(found, key=found.__getitem__)[:MOST_TRIPLETS])
    return [edge for edge in found if edge in nearest]


def describe(tree: Tree, triplets: list[Triplet], tokens: list[Token], goal: str | None) -> Request:
    slots: dict[frozenset[tuple[str, str]], int] = {}
    names: dict[tuple[str, str], int] = {}
    kinds: dict[tuple[str, str], int] = {}
    # Counted from the end, since the last name is most often the goal.
    for token in reversed(tokens):
        if token.things and token.things not in slots and len(slots) < SLOTS - 1:
            slots[token.things] = len(slots) + 1
            for thing in token.things:
                (names if token.text == ROOM else kinds).setdefault(thing, len(slots))

    def node(name: str) -> Node:
        role = 2 if name == tree.start else 3 if name == goal else int(name in tree.map.rooms)
        distance = min(len(tree.shortest[name]), DISTANCES - 1)
        return role, distance, names.get(("node", name), 0), kinds.get(("node", name), 0)

    def landmark(edge: Triplet) -> int:
        seen = (*tree.map.edge_landmarks.get(edge[:2], ()), *tree.map.landmarks.get(edge[2], ()))
        return max((kinds.get(("mark", thing_key(mark)), 0) for mark in seen), default=0)

    return Request(
        triplets,
        [
            (*node(e.origin), _BEHAVIOURS[e.behaviour], *node(e.target), landmark(e))
            for e in triplets
        ],
        (node(tree.start), (0, 0, 0, 0) if goal is None else node(goal)),
        [*(slots.get(token.things, 0) for token in tokens), 0],
    )
