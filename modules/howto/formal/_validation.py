"""Asks the unified-planning library whether a plan is valid."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from modules.howto.formal._model import (
    ROOT,
    Action,
    Atom,
    Condition,
    Domain,
    Literal,
    Variables,
    call_in,
    written,
)
from modules.howto.formal._task import Task, space_of
from modules.protocols.errors import ServiceUnavailableError

LONGEST_PLAN = 1000
# The library keeps its expressions in tables that all threads share.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Verdict:
    is_valid: bool
    reason: str = ""
    failed_at: int | None = None
    """The index of the first action that cannot be done. None if all can, as when only the goal
    is missed."""


def validate(task: Task, plan: Sequence[str]) -> Verdict:
    """The first call loads the library, which takes about two seconds."""
    if len(plan) > LONGEST_PLAN:
        return Verdict(False, f"the plan has more than {LONGEST_PLAN} actions")
    calls = [call_in(step) for step in plan]
    faults = [fault_of(task, call) for call in calls]
    readable = next((index for index, fault in enumerate(faults) if fault), len(calls))
    # The library expands quantifiers without any limit.
    if _has_quantifiers(task) and space_of(task) is None:
        return Verdict(False, "the task is too large to check")
    with _LOCK:
        verdict = _translation(task.domain).judge(task, calls[:readable])
    if verdict.failed_at is None and readable < len(calls):
        return Verdict(False, faults[readable], readable)
    return verdict


def fault_of(task: Task, call: Atom) -> str:
    action = task.domain.actions.get(call[0]) if call else None
    if action is None:
        return f"the domain has no action like {written(call)[:80]}"
    if len(call) - 1 != len(action.parameters):
        return f"{action.name} takes {len(action.parameters)} arguments, not {len(call) - 1}"
    for name, (_, kind) in zip(call[1:], action.parameters, strict=True):
        if name not in task.objects:
            return f"there is no object called {name[:80]}"
        if kind not in task.domain.lineage(task.objects[name]):
            return f"{name} is not of the type {kind}"
    return ""


def _has_quantifiers(task: Task) -> bool:
    def within(condition: Condition) -> bool:
        if isinstance(condition, Literal):
            return False
        return bool(condition.variables) or any(map(within, condition.parts))

    return within(task.goal) or any(
        within(action.precondition)
        or any(effect.variables or within(effect.condition) for effect in action.effects)
        for action in task.domain.actions.values()
    )


@lru_cache(maxsize=64)
def _translation(domain: Domain) -> "_Translation":
    return _Translation(domain)


class _Translation:
    """A domain in the library's classes. That is much quicker than having it parse the text.

    The library has one table for all names, so each kind of name gets a mark of its own.
    """

    def __init__(self, domain: Domain) -> None:
        try:
            from unified_planning import shortcuts
        except ImportError as error:
            raise ServiceUnavailableError(f"cannot check plans: {error}") from error
        self._up: Any = shortcuts
        self._domain = domain
        self._types = {ROOT: self._up.UserType(f"type:{ROOT}")}
        for kind in sorted(domain.parents, key=lambda kind: len(domain.lineage(kind))):
            self._types[kind] = self._up.UserType(f"type:{kind}", self._types[domain.parents[kind]])
        self._fluents = {
            name: self._up.Fluent(name, **{f"x{i}": self._types[ROOT] for i in range(len(slots))})
            for name, slots in domain.predicates.items()
        }

    def judge(self, task: Task, calls: Sequence[Atom]) -> Verdict:
        from unified_planning.engines.plan_validator import SequentialPlanValidator
        from unified_planning.plans import ActionInstance, SequentialPlan

        terms = {n: self._up.Object(f"'{n}", self._types[t]) for n, t in task.objects.items()}
        problem = self._up.Problem(task.name)
        for fluent in self._fluents.values():
            problem.add_fluent(fluent, default_initial_value=False)
        problem.add_objects(terms.values())
        used = dict.fromkeys(call[0] for call in calls)
        actions = {name: self._action(self._domain.actions[name], terms) for name in used}
        problem.add_actions(actions.values())
        for atom in task.init:
            problem.set_initial_value(self._condition(Literal(atom), terms), True)
        problem.add_goal(self._condition(task.goal, terms))
        steps = [ActionInstance(actions[name], [terms[a] for a in rest]) for name, *rest in calls]
        validator = SequentialPlanValidator()
        result = validator.validate(problem, SequentialPlan(steps))
        if result.status.name == "VALID":
            return Verdict(True)
        for index, step in enumerate(steps):
            if step is result.inapplicable_action:
                reason = f"the precondition of {written(calls[index])} does not hold"
                return Verdict(False, reason, index)
        return Verdict(False, "the plan does not reach the goal")

    def _action(self, action: Action, objects: Mapping[str, Any]) -> Any:
        kinds = {name: self._types[kind] for name, kind in action.parameters}
        made = self._up.InstantaneousAction(f"action:{action.name}", **kinds)
        terms = {**objects, **{name: made.parameter(name) for name in kinds}}
        made.add_precondition(self._condition(action.precondition, terms))
        for effect in action.effects:
            variables = self._variables(effect.variables)
            inner = terms | variables
            fluent = self._condition(Literal(effect.literal.atom), inner)
            condition = self._condition(effect.condition, inner)
            made.add_effect(fluent, effect.literal.is_true, condition, list(variables.values()))
        return made

    def _variables(self, variables: Variables) -> dict[str, Any]:
        return {name: self._up.Variable(name, self._types[kind]) for name, kind in variables}

    def _condition(self, condition: Condition, terms: Mapping[str, Any]) -> Any:
        up = self._up
        if isinstance(condition, Literal):
            name, *arguments = condition.atom
            make = up.Equals if name == "=" else self._fluents[name]
            atom = make(*(terms[argument] for argument in arguments))
            return atom if condition.is_true else up.Not(atom)
        variables = self._variables(condition.variables)
        join, quantify = (up.And, up.Forall) if condition.is_all else (up.Or, up.Exists)
        body = join([self._condition(part, {**terms, **variables}) for part in condition.parts])
        return quantify(body, *variables.values()) if variables else body
