"""Writes a problem and its domain as standard PDDL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from modules.howto.formal._model import (
    ALWAYS,
    ROOT,
    Atom,
    Condition,
    Effect,
    Literal,
    Problem,
    call_in,
    written,
)
from modules.howto.procedures import Pddl

_KEYWORDS = "and or not imply forall exists when either define domain problem number object"
_REQUIREMENTS = (
    ":strips :typing :negative-preconditions :disjunctive-preconditions :equality\n"
    "    :existential-preconditions :universal-preconditions :conditional-effects"
)


def export(problem: Problem, plan: Sequence[str]) -> Pddl:
    writer = _Writer(problem)
    return Pddl(writer.domain(), writer.problem(), tuple(writer.call(step) for step in plan))


class _Writer:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._domain = problem, problem.domain
        self._constants = {*self._domain.constants, *self._domain.borrowed}
        # Some tools keep all names in one table. Those that a plan uses are the last to change.
        self._taken = set(_KEYWORDS.split())
        self._actions = self._unique(self._domain.actions, "action")
        self._objects = self._unique(problem.objects, "object")
        self._predicates = self._unique(self._domain.predicates, "fact") | {"=": "="}
        self._types = self._unique(self._domain.parents, "type") | {ROOT: ROOT}

    def domain(self) -> str:
        domain = self._domain
        lines = [f"; Mended: {mend}" for mend in self._problem.mends]
        lines += [f"(define (domain {domain.name})", f"  (:requirements {_REQUIREMENTS})"]
        types = sorted(domain.parents, key=lambda kind: len(domain.lineage(kind)))
        lines += _section(
            "types", [f"{self._types[t]} - {self._types[domain.parents[t]]}" for t in types]
        )
        lines += _section("constants", self._declared(sorted(self._constants)))
        predicates = [
            [self._predicates[name], *(f"?x{i} - {self._types[t]}" for i, t in enumerate(slots, 1))]
            for name, slots in self._signatures().items()
        ]
        lines += _section("predicates", [written(tuple(parts)) for parts in predicates])
        for action in domain.actions.values():
            lines += [
                f"  (:action {self._actions[action.name]}",
                f"    :parameters ({self._variables(action.parameters)})",
                f"    :precondition {self._condition(action.precondition)}",
                f"    :effect {written(('and', *map(self._effect, action.effects)))})",
            ]
        return "\n".join(lines) + ")\n"

    def problem(self) -> str:
        problem = self._problem
        lines = [f"(define (problem {problem.name})", f"  (:domain {self._domain.name})"]
        own = [name for name in problem.objects if name not in self._constants]
        lines += _section("objects", self._declared(own))
        facts = [self._condition(Literal(atom)) for atom in sorted(problem.init)]
        lines += _section("init", facts) or ["  (:init)"]
        return "\n".join([*lines, f"  (:goal {self._condition(problem.goal)}))\n"])

    def call(self, step: str) -> str:
        name, *arguments = call_in(step) or ("",)
        return written((self._actions.get(name, name), *(self._term(a) for a in arguments)))

    def _unique(self, names: Iterable[str], role: str) -> dict[str, str]:
        chosen = {}
        for name in names:
            fresh = name if name[0].isalpha() else f"{role}-{name}"
            while fresh in self._taken:
                fresh = f"{fresh}-{role}"
            self._taken.add(fresh)
            chosen[name] = fresh
        return chosen

    def _signatures(self) -> dict[str, list[str]]:
        """Widens each predicate to what it is used with. Parameters keep their types."""
        problem, lineage = self._problem, self._domain.lineage
        uses = [(atom, problem.objects) for atom in problem.init]
        uses += _uses(problem.goal, problem.objects)
        for action in self._domain.actions.values():
            scope = {**problem.objects, **dict(action.parameters)}
            uses += _uses(action.precondition, scope)
            for effect in action.effects:
                inner = scope | dict(effect.variables)
                uses += [(effect.literal.atom, inner), *_uses(effect.condition, inner)]
        signatures = {name: list(slots) for name, slots in self._domain.predicates.items()}
        for (name, *terms), kinds in uses:
            for index, slot in enumerate(signatures.get(name, ())):
                fitting = lineage(kinds[terms[index]])
                signatures[name][index] = next(kind for kind in lineage(slot) if kind in fitting)
        return signatures

    def _declared(self, names: Iterable[str]) -> list[str]:
        return [f"{self._objects[n]} - {self._types[self._problem.objects[n]]}" for n in names]

    def _term(self, term: str) -> str:
        if term.startswith("?") and not term[1:2].isalpha():
            return f"?variable-{term[1:]}"
        return self._objects.get(term, term)

    def _variables(self, variables: Iterable[tuple[str, str]]) -> str:
        return " ".join(f"{self._term(name)} - {self._types[kind]}" for name, kind in variables)

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, Literal):
            name, *terms = condition.atom
            text = written((self._predicates[name], *map(self._term, terms)))
            return text if condition.is_true else f"(not {text})"
        parts = [self._condition(part) for part in condition.parts]
        word, quantifier = ("and", "forall") if condition.is_all else ("or", "exists")
        text = parts[0] if len(parts) == 1 else written((word, *parts))
        if condition.variables:
            return f"({quantifier} ({self._variables(condition.variables)}) {text})"
        return text

    def _effect(self, effect: Effect) -> str:
        text = self._condition(effect.literal)
        if effect.condition != ALWAYS:
            text = f"(when {self._condition(effect.condition)} {text})"
        if effect.variables:
            text = f"(forall ({self._variables(effect.variables)}) {text})"
        return text


def _section(name: str, entries: Sequence[str]) -> list[str]:
    return ["\n    ".join([f"  (:{name}", *entries]) + ")"] if entries else []


def _uses(
    condition: Condition, scope: Mapping[str, str]
) -> Iterator[tuple[Atom, Mapping[str, str]]]:
    if isinstance(condition, Literal):
        yield condition.atom, scope
    else:
        for part in condition.parts:
            yield from _uses(part, {**scope, **dict(condition.variables)})
