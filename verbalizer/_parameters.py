"""The paper's seven verbalization parameters, and any that other packages add."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from graph_store import TourgraphError
from graph_store.text import decode_text
from verbalizer._extensions import Parameter, Value, added_parameters

_FLAG = (True, False)
CHOICES: dict[str, tuple[str | bool, ...]] = {
    "self_reference": ("Pepper", "the robot", "I"),
    "discourse_markers": _FLAG,
    "distance": ("precise", "rounding", "none"),
    "rotation_angle": _FLAG,
    "low_probability": _FLAG,
    "time": _FLAG,
    "total_turns": _FLAG,
}


def added() -> dict[str, Parameter]:
    return added_parameters((*CHOICES, "added"))


def all_choices() -> dict[str, tuple[Value, ...]]:
    """The values of every parameter: the paper's, then those of other packages."""
    return {**CHOICES, **{name: parameter.choices for name, parameter in added().items()}}


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The defaults are the optimum that the paper found."""

    self_reference: Literal["Pepper", "the robot", "I"] = "Pepper"
    discourse_markers: bool = False
    distance: Literal["precise", "rounding", "none"] = "precise"
    rotation_angle: bool = True
    low_probability: bool = True
    time: bool = True
    total_turns: bool = False
    added: tuple[tuple[str, Value], ...] = ()
    """Those of other packages. Set them by `with_values`, and read them as `parameters[name]`."""

    def __post_init__(self) -> None:
        for name in CHOICES:
            object.__setattr__(self, name, _choice(name, getattr(self, name)))
        values = {name: own.choices[0] for name, own in added().items()} | dict(self.added)
        object.__setattr__(self, "added", tuple((n, _choice(n, v)) for n, v in values.items()))

    def __getitem__(self, name: str) -> Any:
        return self.as_dict()[name]

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in CHOICES} | dict(self.added)

    def with_values(self, values: Mapping[str, object]) -> Self:
        chosen = self.as_dict() | {name: _choice(name, value) for name, value in values.items()}
        own: dict[str, Any] = {name: chosen.pop(name) for name in CHOICES}
        return replace(self, **own, added=tuple(chosen.items()))


def read_parameter_values(
    file: Path | None = None, assignments: Iterable[str] = ()
) -> dict[str, Any]:
    """The values that a TOML file sets, with `NAME=VALUE` assignments over them."""
    values = _read_file(file) if file else {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise TourgraphError(f"write a parameter as NAME=VALUE, not {assignment!r}")
        values[name.strip()] = value
    return {name: _choice(name, value) for name, value in values.items()}


def _read_file(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(decode_text(file.read_bytes()))
    except OSError as error:
        raise TourgraphError(f"cannot read the parameters in {file}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise TourgraphError(f"{file} is not a TOML file: {error}") from error
    table = values.get("parameters")
    return table if isinstance(table, dict) else values


def _choice(name: str, value: object) -> Value:
    choices = all_choices()
    if name not in choices:
        raise TourgraphError(f"there is no parameter {name!r}; use one of: {', '.join(choices)}")
    spelt = {str(choice).lower(): choice for choice in choices[name]}
    try:
        return spelt[str(value).strip(" \"'").lower()]
    except KeyError:
        valid = ", ".join(c if isinstance(c, str) else text for text, c in spelt.items())
        raise TourgraphError(f"{name} cannot be {value!r}; use one of: {valid}") from None
