"""What the network is told about each step, and about how each word matches it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from modules.routes.walks.tree import START, STOP, Run, Step, Tree
from modules.routes.walks.words import Thing, Token
from modules.services.names.lexicon import thing_key
from modules.services.wayfinding.behaviours import BEHAVIOURS

Integers = NDArray[np.int64]

_ACTIONS = {action: number for number, action in enumerate((*BEHAVIOURS, START, STOP))}
_SIZES = (15, 15, 8, 12, 8, 8, 6, 6, 9, 4, 5, 7, 4, 4, 2, 4, 8, 8, 8, 6, 4, 3, 5, 5, 3)
"""How many values each of a step's features has. A larger count falls in the last."""
FEATURES = sum(_SIZES)
_COUNTS = 13
_PLACINGS = 14
MATCHES = _PLACINGS + _COUNTS + 5
"""The ways in which a word can match a step. Each is a bit."""
_OTHER = {"iol": "ior", "ior": "iol", "left": "right", "right": "left"}
_ALIKE = {"iol": "left", "ior": "right", "left": "iol", "right": "ior"}


class Candidates:
    """A tree of walks as arrays."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        steps = tree.steps
        values = np.array([self._describe(step) for step in steps])
        sizes = np.array(_SIZES)
        self.features: Integers = np.minimum(values, sizes - 1) + np.cumsum(sizes) - sizes
        self.parents = np.array([step.parent.index if step.parent else 0 for step in steps])
        self.depths = np.array([step.depth for step in steps])
        self.is_end = np.array([step.is_end for step in steps])
        self.is_detour = np.array([step.is_detour for step in steps])
        self._counts = np.array([_counts(step) for step in steps])
        self._sights: dict[Run, dict[Thing, list[tuple[float, str]]]] = {}
        self._placings: dict[Thing, tuple[Integers, Integers]] = {}

    def matches(self, tokens: Sequence[Token]) -> tuple[Integers, Integers]:
        """The indexes of the names and numbers, and the bits for each of them and each step."""
        marked = [n for n, token in enumerate(tokens) if token.things or token.number is not None]
        bits = np.zeros((len(marked), len(self.parents)), np.int64)
        for row, index in zip(bits, marked, strict=True):
            token = tokens[index]
            for thing in token.things:
                row |= self._placing(thing)[0]
            if token.number is not None:
                row |= self._counted(token.number, tokens[max(index - 10, 0) : index + 10])
        return np.array(marked, np.int64), bits

    def sights(self, run: Run) -> dict[Thing, list[tuple[float, str]]]:
        """Where on a run each thing is, and for a room the behaviour that enters it."""
        if run not in self._sights:
            map, seen = self.tree.map, defaultdict(list)
            for position, node in enumerate(run.nodes):
                seen["node", node].append((float(position), ""))
                for mark in map.landmarks.get(node, ()):
                    seen["mark", thing_key(mark)].append((position, ""))
                for way, target in map.moves(node).items():
                    if target in map.rooms:
                        seen["node", target].append((position, way))
                    is_along = run.links[position : position + 1] == [way]
                    for mark in map.edge_landmarks.get((node, way), ()):
                        seen["mark", thing_key(mark)].append((position + 0.5 * is_along, ""))
            self._sights[run] = dict(seen)
        return self._sights[run]

    def _describe(self, step: Step) -> tuple[int, ...]:
        run, at, began, sort, map = step.run, step.at, step.began, step.sort, self.tree.map
        end = run.end_after(at)
        moves, last = map.moves(step.node), map.moves(run.nodes[end])
        other = _OTHER.get(sort, sort)
        ways_on = sum(target not in map.rooms for way, target in moves.items() if way != "ta")
        return (
            _ACTIONS[step.action],
            _ACTIONS[step.parent.action if step.parent else START],
            at - began,
            at,
            run.count(sort, 0, at),
            run.count(sort, began, at),
            run.count(other, began, at - 1),
            run.count("door", began, at - 1),
            run.count("iol", began, at - 1) + run.count("ior", began, at - 1),
            run.count(sort, at + 1, end),
            run.count("door", at + 1, end),
            end - at,
            run.count("junction", 0, at - 1),
            run.count("junction", at + 1, end),
            ways_on == 1,
            ("iol" in moves) + 2 * ("ior" in moves),
            ("lt" in moves) + 2 * ("rt" in moves) + 4 * ("sp" in moves or "cf" in moves),
            ("chl" in moves) + 2 * ("chr" in moves) + 4 * ("chs" in moves),
            ("lt" in last) + 2 * ("rt" in last) + 4 * any(way[:2] == "ch" for way in last),
            step.depth,
            (step.target in map.rooms) + 2 * run.is_in_a_room,
            run.count(_ALIKE.get(sort, sort), began, at - 1),
            run.count("iol", began, at - 1),
            run.count("ior", began, at - 1),
            run.count(sort),
        )

    def _counted(self, number: int, nearby: Sequence[Token]) -> Integers:
        ordinal = self._counts[:, 0]
        after_a_thing = np.zeros(len(ordinal), bool)
        for token in nearby:
            if len(token.things) == 1:
                after_a_thing |= self._placing(*token.things)[1] == number
        relations = [ordinal > number, ordinal == number - 1, ordinal < number - 1]
        is_too_many = ordinal + self._counts[:, -1] - 1 < number
        columns = np.column_stack([self._counts == number, after_a_thing, *relations, is_too_many])
        return np.asarray(columns @ (1 << np.arange(_PLACINGS, MATCHES)))

    def _placing(self, thing: Thing) -> tuple[Integers, Integers]:
        """For each step its bits, and which door or turning after the thing it takes."""
        if thing not in self._placings:
            found = np.array([self._place(thing, step) for step in self.tree.steps])
            self._placings[thing] = found[:, 0], found[:, 1]
        return self._placings[thing]

    def _place(self, thing: Thing, step: Step) -> tuple[int, int]:
        run, at, sort = step.run, step.at, step.sort
        is_target = thing == ("node", step.target)
        bits = is_target | (thing == ("node", self.tree.start)) << 1
        if step.action == START:
            return bits, -1
        if step.action != STOP and thing in self.sights(self.tree.onward(step)[0]):
            bits |= 4 << (step.target in self.tree.map.rooms)
        sights = self.sights(run).get(thing)
        if not sights or is_target:
            return bits, -1
        behind = max((where for where, _ in sights if where < at), default=None)
        ahead = min((where for where, _ in sights if where > at), default=None)
        after = -1 if behind is None else run.count(sort, int(behind) + 1, at)
        placings = (
            any(where == at for where, _ in sights),
            any(abs(where - at) == 0.5 for where, _ in sights),
            behind is not None,
            behind is not None and behind >= step.began,
            behind is not None and at - behind <= 1,
            after == 1,
            ahead is not None,
            ahead is not None and not run.count(sort, at + 1, int(ahead - 0.5)),
            any(way == "iol" for _, way in sights),
            any(way == "ior" for _, way in sights),
        )
        return bits | sum(is_so << bit for bit, is_so in enumerate(placings, 4)), after


def _counts(step: Step) -> tuple[int, ...]:
    """What a number in the directions may count. The first and last are from either end."""
    run, at, began, sort = step.run, step.at, step.began, step.sort
    left, right = run.count("iol", began, at - 1), run.count("ior", began, at - 1)
    return (
        run.count(sort, 0, at),
        run.count(sort, began, at),
        run.count(sort, 0, at - 1),
        run.count(sort, 0, at) + run.count(_ALIKE.get(sort, sort), 0, at - 1),
        run.count("junction", 0, at),
        run.count("door", began, at),
        left + right + 1,
        left + right,
        left,
        right,
        run.count("iol", 0, at) if run.count("iol", at, at) else -1,
        run.count("ior", 0, at) if run.count("ior", at, at) else -1,
        run.count(sort, at, run.end_after(at)),
    )
