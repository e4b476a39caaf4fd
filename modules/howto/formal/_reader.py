"""Reads a domain and a problem. What has one clear meaning is fixed, and the rest is refused."""

import re
from difflib import get_close_matches
from functools import lru_cache

from modules.howto.formal._formulas import Formulas
from modules.howto.formal._model import (
    ALWAYS,
    ROOT,
    Action,
    Atom,
    Domain,
    Junction,
    Literal,
    Variables,
    literals,
    written,
)
from modules.howto.formal._syntax import Form, PddlError, parse, sections
from modules.howto.formal._task import Task
from modules.howto.formal._types import Types

MOST_PARAMETERS = 20


def read_task(domain_text: str, problem_text: str) -> Task:
    """Raises `PddlError`."""
    domain = read_domain(domain_text)
    name, whole = parse(problem_text, "problem")
    found = sections(whole, (":domain", ":requirements", ":objects", ":init", ":goal"))
    fixes = list(domain.fixes)
    for section in found[":domain"]:
        if section[1:] != [domain.name]:
            fixes.append(section.note(f"named the domain {domain.name}"))
    objects = _objects(found[":objects"], domain, fixes)

    def declare(name: str, form: Form) -> None:
        # With no type it fits no typed parameter, so it opens no new way to the goal.
        if name not in objects:
            objects[name] = ROOT
            fixes.append(form.note(f"declared the object {name}"))

    def require(name: str, form: Form) -> None:
        if name not in objects:
            form.fail(f"the goal names {name}, which is not declared")

    def variables(form: Form) -> tuple[Variables, tuple[Literal, ...]]:
        pairs = tuple(form.typed(0, fixes, "?"))
        for _, kind in pairs:
            if kind != ROOT and kind not in domain.parents:
                form.fail(f"the type {kind} is not declared")
        return pairs, ()

    for borrowed in sorted(domain.borrowed):
        declare(borrowed, whole)
    init = _init(found[":init"], Formulas(domain.predicates, variables, declare), fixes)
    for guard, kinds in domain.guards.items():
        init |= {(guard, name) for name, kind in objects.items() if kind in kinds}
    if len(found[":goal"]) != 1:
        whole.fail("a problem needs one (:goal ...)")
    (section,) = found[":goal"]
    formulas = Formulas(domain.predicates, variables, require)
    goal = Junction(True, tuple(formulas.condition(form, {}) for form in section.forms()))
    if not any(literals(goal)):
        section.fail("the goal is empty")
    if len(goal.parts) > 1:
        fixes.append(section.note("joined the goals with and"))
    return Task(name, domain, objects, frozenset(init), goal, tuple(dict.fromkeys(fixes)))


def fault_in(domain_text: str, problem_text: str | None = None) -> str | None:
    """Why the texts cannot be read, with the line. This neither searches nor validates."""
    try:
        if problem_text is None:
            read_domain(domain_text)
        else:
            read_task(domain_text, problem_text)
    except PddlError as error:
        return str(error)
    return None


@lru_cache(maxsize=256)
def read_domain(text: str) -> Domain:
    name, whole = parse(text, "domain")
    found = sections(whole, (":requirements", ":types", ":constants", ":predicates", ":action"))
    fixes: list[str] = []
    types = Types(found[":types"], fixes)
    constants = {}
    for section in found[":constants"]:
        for constant, kind in section.typed(1, fixes):
            constants[constant] = types.known(_single(kind, section), section)
    predicates = _predicates(found[":predicates"], types, fixes)
    borrowed: set[str] = set()

    def borrow(name: str, form: Form) -> None:
        if name not in constants and name not in borrowed:
            borrowed.add(name)
            fixes.append(form.note(f"made {name} a constant"))

    formulas = Formulas(predicates, types.variables, borrow)
    actions: dict[str, Action] = {}
    for form in found[":action"]:
        action = _action(form, formulas)
        if actions.setdefault(action.name, action) != action:
            form.fail(f"there are two different actions called {action.name}")
    if not actions:
        whole.fail("the domain has no action")
    predicates |= dict.fromkeys(types.guards, (ROOT,))
    camels = (word for word in re.findall(r"[\w-]+", text) if word[1:] != word[1:].lower())
    return Domain(
        name,
        text,
        types.parents,
        predicates,
        actions,
        constants,
        frozenset(borrowed),
        types.guards,
        {word.lower(): word for word in camels},
        tuple(fixes),
    )


def _single(kind: str, form: Form) -> str:
    if "|" in kind:
        form.fail("an object cannot have (either ...) as its type")
    return kind


def _predicates(found: list[Form], types: Types, fixes: list[str]) -> dict[str, tuple[str, ...]]:
    predicates: dict[str, tuple[str, ...]] = {}
    for form in (form for section in found for form in section.forms()):
        name = form.name(form.head)
        kinds = [types.known(kind, form) for _, kind in form.typed(1, fixes, "?")]
        slots = tuple(ROOT if "|" in kind else kind for kind in kinds)
        if name in predicates:
            if len(slots) != len(predicates[name]):
                form.fail(f"{name} is declared twice, with different numbers of arguments")
            fixes.append(form.note(f"left out the second declaration of {name}"))
        predicates.setdefault(name, slots)
    return predicates


def _action(form: Form, formulas: Formulas) -> Action:
    name = form.name(form[1] if form[1:] else "")
    parts: dict[str, Form] = {}
    items = iter(form[2:])
    for key in items:
        if isinstance(key, Form):
            key.fail(f"in {name}, this belongs to no :parameters, :precondition or :effect")
        if key not in (":parameters", ":precondition", ":effect") or key in parts:
            form.fail(f"did not expect {key[:40]!r} in {name}")
        parts[key] = form.form(next(items, key))
    if ":effect" not in parts:
        form.fail(f"{name} has no :effect")
    parameters, guards = formulas.variables(parts.get(":parameters", Form(form.part, form.line)))
    if len(parameters) > MOST_PARAMETERS:
        form.fail(f"{name} has more than {MOST_PARAMETERS} parameters")
    scope, test = dict(parameters), parts.get(":precondition")
    precondition = formulas.condition(test, scope) if test else ALWAYS
    if guards:
        precondition = Junction(True, (*guards, precondition))
    return Action(name, parameters, precondition, tuple(formulas.effects(parts[":effect"], scope)))


def _objects(found: list[Form], domain: Domain, fixes: list[str]) -> dict[str, str]:
    objects = dict(domain.constants)
    for section in found:
        for name, kind in section.typed(1, fixes):
            if _single(kind, section) != ROOT and kind not in domain.parents:
                fixes.append(section.note(f"read the undeclared type {kind} as object"))
                kind = ROOT
            if name in objects:
                if kind in domain.lineage(objects[name]):
                    kind = objects[name]
                elif objects[name] not in domain.lineage(kind):
                    section.fail(f"{name} is declared both as {objects[name]} and as {kind}")
                fixes.append(section.note(f"merged the declarations of {name}"))
            objects[name] = kind
    return objects


def _init(found: list[Form], formulas: Formulas, fixes: list[str]) -> set[Atom]:
    true: set[Atom] = set()
    false: dict[Atom, Form] = {}
    for section in found:
        for form in section.forms():
            if form.head == "not":
                false[formulas.atom(form.forms(count=1)[0], {})] = form
                fixes.append(section.note("left out negated facts, which are false anyway"))
            elif _is_stray(form, formulas):
                fixes.append(form.note(f"left out {form.head}, which the domain does not know"))
            else:
                true.add(formulas.atom(form, {}))
                if form.head == "=":
                    form.fail("(= ...) cannot be a fact")
    for atom, form in false.items():
        if atom in true:
            form.fail(f"{written(atom)} is both true and false at the start")
    return true


def _is_stray(fact: Form, formulas: Formulas) -> bool:
    """No action can read it. A near miss is refused, as it may be a misspelt obstacle."""
    if fact.head in (*formulas.predicates, "=") or any(isinstance(item, Form) for item in fact):
        return False
    return not get_close_matches(fact.name(fact.head), formulas.predicates, cutoff=0.7)
