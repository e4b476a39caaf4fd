"""Prompt templates. They are text files beside this one, with `$name` where a value goes."""

from collections.abc import Mapping
from importlib.resources import files
from string import Template

__all__ = ["built_in", "check", "fill"]

_NEEDED = frozenset({"facts"})


def fill(template: str, replaced: Mapping[str, str] | None = None, /, **values: str) -> str:
    """`replaced` has texts to use instead of the built-in templates of the same names.

    Values are put in once, so a `$` in them stays text.
    """
    text = replaced[template] if replaced and template in replaced else _read(template)
    return Template(text).substitute(values).strip()


def built_in() -> dict[str, str]:
    """The templates by name."""
    found = sorted(f.name for f in files(__package__).iterdir() if f.name.endswith(".txt"))
    return {name: _read(name) for name in (file.removesuffix(".txt") for file in found)}


def check(template: str, text: str) -> None:
    """Raises `ValueError` unless `text` can stand in for the built-in template."""
    templates = built_in()
    if template not in templates:
        raise ValueError(f"there is no prompt {template!r}; use one of: {', '.join(templates)}")
    offered, own = Template(templates[template]).get_identifiers(), Template(text)
    if not own.is_valid():
        raise ValueError("it has a stray $; write $$ for a dollar sign")
    if unknown := [name for name in own.get_identifiers() if name not in offered]:
        valid = ", ".join(f"${name}" for name in offered) or "none"
        raise ValueError(f"there is no ${unknown[0]} in this prompt; its values are: {valid}")
    if missing := _NEEDED.intersection(offered).difference(own.get_identifiers()):
        raise ValueError(f"it lacks ${min(missing)}, so the model would not see the tour")


def _read(template: str) -> str:
    return files(__package__).joinpath(f"{template}.txt").read_text(encoding="utf-8")
