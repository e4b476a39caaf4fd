"""Turns a problem into operators over states, which are integers with one bit for each fact."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from modules.howto.formal._model import (
    Action,
    Atom,
    Condition,
    Literal,
    Problem,
    Variables,
    bound,
    conjuncts,
)

MOST_WORK = 1_000_000
"""Bindings and literals tried, which comes to a few seconds."""
MOST_OPERATORS = 30_000

Test = tuple[int, int]
"""The facts that must hold, and those that must not."""
Binding = dict[str, str]


class Change(NamedTuple):
    test: Test
    adds: int
    deletes: int


class Operator(NamedTuple):
    call: Atom
    needs: int
    forbids: int
    changes: tuple[Change, ...]

    def fits(self, state: int) -> bool:
        return state & self.needs == self.needs and not state & self.forbids

    def outcome(self, state: int) -> tuple[int, int]:
        added = deleted = 0
        for (needs, forbids), adds, deletes in self.changes:
            if state & needs == needs and not state & forbids:
                added, deleted = added | adds, deleted | deletes
        return added, deleted

    def after(self, state: int) -> int:
        added, deleted = self.outcome(state)
        return state & ~deleted | added


@dataclass(frozen=True)
class Space:
    facts: Sequence[Atom]
    operators: Sequence[Operator]
    """An action with a disjunctive precondition has one for each way to meet it."""
    start: int
    goals: Sequence[Test]
    """Any one of them will do."""


def passes(state: int, tests: Sequence[Test]) -> bool:
    return any(state & needs == needs and not state & forbids for needs, forbids in tests)


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def ground(problem: Problem) -> Space | None:
    """None if the problem is too large."""
    try:
        return _Grounder(problem).space()
    except _TooLargeError:
        return None


class _TooLargeError(Exception):
    pass


class _Grounder:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._work = problem, 0
        self._changing = problem.domain.changing
        self._members: dict[str, dict[str, None]] = defaultdict(dict)
        for name, kind in problem.objects.items():
            for ancestor in problem.domain.lineage(kind):
                self._members[ancestor][name] = None
        self._numbers: dict[Atom, int] = {}
        self._reached: set[Atom] = set()
        self._index: dict[tuple[str, int, str], list[Atom]] = defaultdict(list)

    def space(self) -> Space:
        start = 0
        for atom in sorted(self._problem.init):
            self._reach(atom)
            start |= self._bit(atom) if atom[0] in self._changing else 0
        found: dict[Atom, list[Operator]] = {}
        known = -1
        while known < len(self._reached):
            known = len(self._reached)
            for action in self._problem.domain.actions.values():
                for call in list(self._calls(action)):
                    if call not in found:
                        found[call] = self._operators(action, call)
                    if len(found) > MOST_OPERATORS:
                        raise _TooLargeError
        goals = self._tests(self._problem.goal, {})
        return Space(
            list(self._numbers), [o for ways in found.values() for o in ways], start, goals
        )

    def _spend(self, work: int = 1) -> None:
        self._work += work
        if self._work > MOST_WORK or len(self._numbers) > MOST_OPERATORS:
            raise _TooLargeError

    def _bit(self, atom: Atom) -> int:
        return 1 << self._numbers.setdefault(atom, len(self._numbers))

    def _reach(self, atom: Atom) -> None:
        if atom not in self._reached:
            self._reached.add(atom)
            for place, term in enumerate(atom):
                self._index[atom[0], place, term].append(atom)

    def _calls(self, action: Action) -> Iterator[Atom]:
        """Joins the positive preconditions with the facts that have been reached so far."""
        kinds = dict(action.parameters)
        parts = (part for part in conjuncts(action.precondition) if isinstance(part, Literal))
        atoms = [part.atom for part in parts if part.is_true and part.atom[0] != "="]
        bindings: list[Binding] = [{}]
        while atoms and bindings:
            self._spend(len(atoms))
            unbound = kinds.keys() - bindings[0].keys()
            atom = min(
                atoms, key=lambda a: (len(unbound & set(a)), len(self._index[a[0], 0, a[0]]))
            )
            atoms.remove(atom)
            bindings = [more for one in bindings for more in self._matches(atom, one, kinds)]
        for binding in bindings:
            free = tuple(pair for pair in action.parameters if pair[0] not in binding)
            for whole in self._extended(binding, free):
                yield (action.name, *[whole[name] for name in kinds])

    def _matches(self, atom: Atom, binding: Binding, kinds: Binding) -> Iterator[Binding]:
        pattern = bound(atom, binding)
        keys = [(atom[0], place, term) for place, term in enumerate(pattern) if term not in kinds]
        facts = min((self._index[key] for key in keys), key=len)
        self._spend(len(facts) + 1)
        for fact in facts:
            more = dict(binding)
            for term, value in zip(pattern, fact, strict=True):
                if term != value and (
                    term not in kinds
                    or value not in self._members[kinds[term]]
                    or more.setdefault(term, value) != value
                ):
                    break
            else:
                yield more

    def _extended(self, binding: Binding, variables: Variables) -> Iterator[Binding]:
        if not variables:
            yield binding
            return
        names = [name for name, _ in variables]
        for values in product(*(self._members[kind] for _, kind in variables)):
            self._spend()
            yield binding | dict(zip(names, values, strict=True))

    def _operators(self, action: Action, call: Atom) -> list[Operator]:
        binding = action.bind(call[1:])
        ways = self._tests(action.precondition, binding)
        masks: dict[Test, list[int]] = defaultdict(lambda: [0, 0])
        for effect in action.effects if ways else ():
            for whole in self._extended(binding, effect.variables):
                atom = bound(effect.literal.atom, whole)
                for test in self._tests(effect.condition, whole):
                    masks[test][not effect.literal.is_true] |= self._bit(atom)
                    if effect.literal.is_true:
                        self._reach(atom)
        changes = tuple(Change(test, adds, deletes) for test, (adds, deletes) in masks.items())
        return [Operator(call, needs, forbids, changes) for needs, forbids in ways]

    def _tests(self, condition: Condition, binding: Binding) -> list[Test]:
        """The disjunctive normal form, less the facts that never change."""
        self._spend()
        if isinstance(condition, Literal):
            atom = bound(condition.atom, binding)
            if atom[0] in self._changing:
                return [(self._bit(atom), 0) if condition.is_true else (0, self._bit(atom))]
            holds = atom[1] == atom[2] if atom[0] == "=" else atom in self._problem.init
            return [(0, 0)] if holds == condition.is_true else []
        tests = [(0, 0)] if condition.is_all else []
        for whole in self._extended(binding, condition.variables):
            for part in condition.parts:
                ways = self._tests(part, whole)
                if not condition.is_all:
                    tests += ways
                    continue
                self._spend(len(tests) * len(ways))
                tests = [(a | c, b | d) for a, b in tests for c, d in ways if not (a | c) & (b | d)]
        return [(0, 0)] if (0, 0) in tests else list(dict.fromkeys(tests))
