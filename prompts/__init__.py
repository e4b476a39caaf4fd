"""Prompt templates. They are text files beside this one, with `$name` where a value goes."""

from importlib.resources import files
from string import Template

__all__ = ["fill"]


def fill(template: str, **values: str) -> str:
    """Values are put in once, so a `$` in them stays text."""
    text = files(__package__).joinpath(f"{template}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()
