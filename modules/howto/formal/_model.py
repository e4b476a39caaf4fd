"""A domain and a problem after reading. Names are in lower case, and types form a tree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

ROOT = "object"
Atom = tuple[str, ...]
"""A predicate and its arguments. A ground action has the same shape."""
Variables = tuple[tuple[str, str], ...]


class Literal(NamedTuple):
    atom: Atom
    is_true: bool = True


@dataclass(frozen=True)
class Junction:
    """`and`, or `or`. With variables it is `forall`, or `exists`. Only literals are negated."""

    is_all: bool
    parts: tuple["Literal | Junction", ...] = ()
    variables: Variables = ()


Condition = Literal | Junction
ALWAYS = Junction(True)


@dataclass(frozen=True)
class Effect:
    literal: Literal
    condition: Condition = ALWAYS
    variables: Variables = ()


@dataclass(frozen=True)
class Action:
    name: str
    parameters: Variables
    precondition: Condition
    effects: tuple[Effect, ...]

    def bind(self, arguments: Sequence[str]) -> dict[str, str]:
        return dict(zip((name for name, _ in self.parameters), arguments, strict=True))


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    text: str
    parents: Mapping[str, str]
    predicates: Mapping[str, tuple[str, ...]]
    actions: Mapping[str, Action]
    constants: Mapping[str, str]
    borrowed: frozenset[str]
    """Objects that the actions name although the domain does not declare them."""
    guards: Mapping[str, frozenset[str]]
    """Predicates that stand in for types that fit no tree, and the types that they hold for."""
    spellings: Mapping[str, str]
    """Names that were written in camel case."""
    fixes: tuple[str, ...]

    def lineage(self, kind: str) -> list[str]:
        found = [kind]
        while found[-1] != ROOT:
            found.append(self.parents.get(found[-1], ROOT))
        return found

    @cached_property
    def changing(self) -> set[str]:
        return {e.literal.atom[0] for action in self.actions.values() for e in action.effects}


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    domain: Domain
    objects: Mapping[str, str]
    """Each object's type. The domain's constants are among them."""
    init: frozenset[Atom]
    goal: Condition
    mends: tuple[str, ...] = ()
    """What was changed to make the two texts standard PDDL, each with its line."""


def literals(condition: Condition) -> Iterator[Literal]:
    if isinstance(condition, Literal):
        yield condition
    else:
        for part in condition.parts:
            yield from literals(part)


def conjuncts(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, Literal) or condition.variables:
        yield condition
    elif condition.is_all or len(condition.parts) == 1:
        for part in condition.parts:
            yield from conjuncts(part)
    else:
        yield condition


def bound(atom: Atom, binding: Mapping[str, str]) -> Atom:
    return (atom[0], *[binding.get(term, term) for term in atom[1:]])


def written(atom: Atom) -> str:
    return f"({' '.join(atom)})"


def call_in(text: str) -> Atom:
    """Reads `(dig hole)`, `dig hole` and `Dig(hole)` alike."""
    return tuple(text.partition(";")[0].lower().translate(str.maketrans("(),", "   ")).split())
