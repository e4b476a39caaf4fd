"""Learned models as PDDL text."""

from collections.abc import Iterable, Mapping, Sequence

from modules.howto.learning._action_models import Schema
from modules.howto.learning._attributes import KINDS, PHYSICAL
from modules.howto.learning._names import Atom

TypedLists = Mapping[str, Sequence[str]]


def domain_text(
    name: str, schemata: Iterable[Schema], constants: TypedLists, facts: Iterable[Atom] = ()
) -> str:
    """`facts` are those of a problem, whose predicates no schema may mention."""
    schemata = list(schemata)
    atoms = [*(atom for schema in schemata for atom in schema.predicates), *facts]
    declared = {
        str(Atom(atom.head, tuple(f"?x{n + 1} - entity" for n in range(len(atom.entities)))))
        for atom in atoms
    }
    others = " ".join(kind for kind in KINDS if kind not in PHYSICAL)
    sections = [
        "(:requirements :strips :typing :negative-preconditions)",
        _section(":types", [f"{' '.join(PHYSICAL)} - physical", f"physical {others} - entity"]),
        *([_section(":constants", typed_lines(constants))] if constants else []),
        _section(":predicates", sorted(declared) or ["(at-hand ?x1 - entity)"]),
        *map(_action, schemata),
    ]
    return _definition(f"(domain {name})", sections)


def problem_text(
    name: str, domain: str, objects: TypedLists, initial: Iterable[Atom], goals: Iterable[str]
) -> str:
    sections = [
        f"(:domain {domain})",
        _section(":objects", typed_lines(objects)),
        _section(":init", map(str, initial)),
        _section(":goal (and", goals) + ")",
    ]
    return _definition(f"(problem {name})", sections)


def typed_lines(lists: TypedLists) -> list[str]:
    return [f"{' '.join(names)} - {kind}" for kind, names in lists.items()]


def _action(schema: Schema) -> str:
    parameters = " ".join(f"?x{n} - {kind}" for n, kind in enumerate(schema.types, 1))
    lines = [
        f":parameters ({parameters})",
        f":precondition {Atom('and', tuple(schema.preconditions))}",
        f":effect {Atom('and', tuple(schema.effects))}",
    ]
    return _section(f":action {schema.name}", lines)


def _section(head: str, lines: Iterable[str]) -> str:
    return "\n    ".join((f"({head}", *lines)) + ")"


def _definition(head: str, sections: Iterable[str]) -> str:
    return "\n  ".join((f"(define {head}", *sections)) + ")\n"
