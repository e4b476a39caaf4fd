"""Reads conditions and effects."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from modules.howto.formal._model import (
    ALWAYS,
    ROOT,
    Atom,
    Condition,
    Effect,
    Junction,
    Literal,
    Variables,
)
from modules.howto.formal._syntax import Form

_NUMERIC = frozenset("increase decrease assign scale-up scale-down < > <= >=".split())


@dataclass
class Formulas:
    predicates: Mapping[str, tuple[str, ...]]
    variables: Callable[[Form], tuple[Variables, tuple[Literal, ...]]]
    on_object: Callable[[str, Form], None]
    """Is told of each name that is not a variable."""

    def atom(self, form: Form, scope: Mapping[str, str]) -> Atom:
        name = form.head
        slots = (ROOT, ROOT) if name == "=" else self.predicates.get(name)
        if name in _NUMERIC or (name == "=" and any(isinstance(item, Form) for item in form)):
            form.fail("numbers are not supported")
        if slots is None:
            form.fail(f"the predicate {name[:40]} is not declared" if name else "expected a name")
        if len(form) - 1 != len(slots):
            form.fail(f"{name} is declared with {len(slots)} arguments, not {len(form) - 1}")
        terms = [name]
        for item in form[1:]:
            if isinstance(item, str) and item.startswith("?"):
                if item not in scope:
                    form.fail(f"the variable {item[:40]} is not declared")
                terms.append(item)
            else:
                terms.append(form.name(item))
                self.on_object(terms[-1], form)
        return tuple(terms)

    def condition(self, form: Form, scope: Mapping[str, str], is_true: bool = True) -> Condition:
        match form.head:
            case "and" | "or":
                parts = tuple(self.condition(part, scope, is_true) for part in form.forms())
                return Junction((form.head == "and") == is_true, parts)
            case "not":
                return self.condition(form.forms(count=1)[0], scope, not is_true)
            case "imply":
                cause, result = form.forms(count=2)
                unless = self.condition(cause, scope, not is_true)
                return Junction(not is_true, (unless, self.condition(result, scope, is_true)))
            case "forall" | "exists":
                variables, guards, body = self._quantified(form, scope)
                inner = self.condition(body, {**scope, **dict(variables)}, is_true)
                is_all = (form.head == "forall") == is_true
                if guards:
                    tests = (Literal(guard.atom, not is_all) for guard in guards)
                    inner = Junction(not is_all, (*tests, inner))
                return Junction(is_all, (inner,), variables)
        return Literal(self.atom(form, scope), is_true) if form else Junction(is_true)

    def effects(self, form: Form, scope: Mapping[str, str]) -> Iterator[Effect]:
        match form.head:
            case "and":
                for part in form.forms():
                    yield from self.effects(part, scope)
            case "when":
                test, body = form.forms(count=2)
                condition = self.condition(test, scope)
                for effect in self.effects(body, scope):
                    yield _within(effect, (condition,), ())
            case "forall":
                variables, guards, body = self._quantified(form, scope)
                for effect in self.effects(body, {**scope, **dict(variables)}):
                    yield _within(effect, guards, variables)
            case _ if form:
                inner = form.forms(count=1)[0] if form.head == "not" else form
                if inner.head in ("or", "and", "not", "exists", "imply", "="):
                    inner.fail(f"({inner.head} ...) cannot be an effect here")
                yield Effect(Literal(self.atom(inner, scope), inner is form))

    def _quantified(
        self, form: Form, scope: Mapping[str, str]
    ) -> tuple[Variables, tuple[Literal, ...], Form]:
        declared, body = form.forms(count=2)
        variables, guards = self.variables(declared)
        for name, _ in variables:
            if name in scope:
                declared.fail(f"{name} is declared twice")
        return variables, guards, body


def _within(effect: Effect, conditions: tuple[Condition, ...], variables: Variables) -> Effect:
    if effect.condition != ALWAYS:
        conditions = (*conditions, effect.condition)
    return Effect(effect.literal, Junction(True, conditions), variables + effect.variables)
