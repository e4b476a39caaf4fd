"""Makes a tree of a domain's types, however they were declared."""

from modules.howto.formal._model import ROOT, Literal, Variables
from modules.howto.formal._syntax import Form

MOST_TYPES = 500


class Types:
    def __init__(self, sections: list[Form], fixes: list[str]) -> None:
        self._fixes = fixes
        self._above: dict[str, list[str]] = {ROOT: []}
        self.guards: dict[str, frozenset[str]] = {}
        for section in sections:
            for name, parent in section.typed(1, fixes):
                self._declare(name, parent, section)

    @property
    def parents(self) -> dict[str, str]:
        return {name: self._parent(name) for name in self._above if name != ROOT}

    def known(self, kind: str, form: Form) -> str:
        for name in kind.split("|"):
            if name not in self._above:
                self._add(name, form)
                self._fixes.append(form.note(f"declared the type {name}"))
        return kind

    def variables(self, form: Form) -> tuple[Variables, tuple[Literal, ...]]:
        """Where the tree cannot say which objects a variable takes, a literal says it."""
        variables, guards = {}, []
        for name, kind in form.typed(0, self._fixes, "?"):
            if name in variables:
                form.fail(f"{name} is declared twice")
            variables[name] = self.known(kind, form)
            if members := self._outside_tree(kind):
                guard = f"is-of-type-{kind.replace('|', '-or-')}"
                if guard not in self.guards:
                    self._fixes.append(form.note(f"replaced a type with the predicate {guard}"))
                self.guards[guard], variables[name] = members, ROOT
                guards.append(Literal((guard, name)))
        return tuple(variables.items()), tuple(guards)

    def _add(self, name: str, form: Form) -> None:
        self._above.setdefault(name, [])
        if len(self._above) > MOST_TYPES:
            form.fail(f"there are more than {MOST_TYPES} types")

    def _declare(self, name: str, parent: str, form: Form) -> None:
        if "|" in parent:
            form.fail(f"the type {name} has (either ...) as its parent")
        self._add(name, form)
        self._add(parent, form)
        if name == ROOT:
            self._fixes.append(form.note("left out the declaration of the built-in type object"))
        elif name in self._ancestors(parent):
            self._fixes.append(form.note(f"left out {name} - {parent}, which closes a cycle"))
        else:
            if self._above[name]:
                self._fixes.append(form.note(f"merged the declarations of the type {name}"))
            self._above[name] = list(dict.fromkeys([*self._above[name], parent]))

    def _parent(self, name: str) -> str:
        return max(self._above[name], key=lambda kind: len(self._ancestors(kind)), default=ROOT)

    def _ancestors(self, name: str) -> set[str]:
        found, waiting = {name, ROOT}, [name]
        while waiting:
            fresh = set(self._above[waiting.pop()]) - found
            found |= fresh
            waiting += fresh
        return found

    def _outside_tree(self, kind: str) -> frozenset[str] | None:
        """All the types that count as `kind`, if the tree would lose some of them."""
        forks = (name for name, above in self._above.items() if len(above) > 1)
        if "|" not in kind and not any(
            kind in self._ancestors(name) - self._ancestors(self._parent(name)) - {name}
            for name in forks
        ):
            return None
        return frozenset(n for n in self._above if self._ancestors(n) & set(kind.split("|")))
