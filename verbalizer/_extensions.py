"""Parameters and traversals that other packages add through entry points."""

import logging
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

log = logging.getLogger(__name__)

Value = str | bool | int


@dataclass(frozen=True)
class Parameter:
    """A parameter of your own. It has the name of its entry point in `tourgraph.parameters`."""

    choices: tuple[Value, ...]
    """The first is the default."""
    rewrite: Callable[[str, Any], str] | None = None
    """Gets the whole prose and the value. Without it, only traversals read the parameter."""

    def __post_init__(self) -> None:
        if isinstance(self.choices, str) or not all(isinstance(c, Value) for c in self.choices):
            raise TypeError("a parameter's choices are a tuple of strings, booleans or integers")
        if not self.choices or len({str(c).lower() for c in self.choices}) < len(self.choices):
            raise ValueError("a parameter needs choices that differ in more than their case")


@cache
def added_parameters(taken: Collection[str]) -> dict[str, Parameter]:
    def problem(name: str, found: object) -> str | None:
        if name in taken or not name.isidentifier():
            return "its name is taken, or is not made of letters, digits and underscores"
        return None if isinstance(found, Parameter) else "it is not a verbalizer.Parameter"

    return dict(_load("tourgraph.parameters", problem))


@cache
def added_traversals() -> dict[str, Any]:
    """By node type."""
    return dict(
        _load("tourgraph.traversals", lambda _, f: None if callable(f) else "it is no function")
    )


def _load(group: str, problem: Callable[[str, object], str | None]) -> Iterator[tuple[str, Any]]:
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
        try:
            found = entry.load()
            if cause := problem(entry.name, found):
                raise TypeError(cause)
        except Exception as error:
            log.error("%s in %s (%s) was left out: %s", entry.name, group, entry.value, error)
        else:
            yield entry.name, found
