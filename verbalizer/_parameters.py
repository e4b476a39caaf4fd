"""The seven verbalization parameters."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from graph_store import TourgraphError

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

    def __post_init__(self) -> None:
        for name, value in self.as_dict().items():
            object.__setattr__(self, name, _choice(name, value))

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def with_values(self, values: Mapping[str, object]) -> Self:
        chosen: dict[str, Any] = {name: _choice(name, value) for name, value in values.items()}
        return replace(self, **chosen)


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
        data = file.read_bytes()
        is_utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
        values = tomllib.loads(data.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except OSError as error:
        raise TourgraphError(f"cannot read the parameters in {file}: {error.strerror}") from error
    except ValueError as error:
        raise TourgraphError(f"{file} is not a TOML file: {error}") from error
    table = values.get("parameters")
    return table if isinstance(table, dict) else values


def _choice(name: str, value: object) -> str | bool:
    if name not in CHOICES:
        raise TourgraphError(f"there is no parameter {name!r}; use one of: {', '.join(CHOICES)}")
    spelt = {str(choice).lower(): choice for choice in CHOICES[name]}
    try:
        return spelt[str(value).strip(" \"'").lower()]
    except KeyError:
        valid = ", ".join(c if isinstance(c, str) else text for text, c in spelt.items())
        raise TourgraphError(f"{name} cannot be {value!r}; use one of: {valid}") from None
