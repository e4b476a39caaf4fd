"""Instruction templates, and the seed tasks."""

import random
import re
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from modules.services.text_files import read_toml

_CHOICE = re.compile(r"\{([^{}]*)\}")


class Chore(NamedTuple):
    kind: str
    things: tuple[str, ...]
    destination: str


@cache
def wording() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("wording.toml"))


@cache
def seeds() -> dict[tuple[Chore, ...], float]:
    """Each seed task, and how often it is drawn."""
    lines = Path(__file__).with_name("seeds.txt").read_text(encoding="utf-8").splitlines()
    weighed = (line.split(" ", 1) for line in lines if line and not line.startswith("#"))
    return {tuple(map(_chore, task.split("; "))): float(weight) for weight, task in weighed}


def _chore(text: str) -> Chore:
    what, _, destination = text.partition(" > ")
    kind, _, things = what.partition(" ")
    return Chore(kind, tuple(filter(None, things.split(", "))), destination)


def say(kind: str, group: str, dice: random.Random, **slots: str) -> str:
    """One wording of a kind. Only the template's own braces are choices."""
    text = Template(dice.choice(wording()[kind][group])).safe_substitute(wording()["macros"])
    while "{" in text:
        text = _CHOICE.sub(lambda choice: dice.choice(choice[1].split("|")), text)
    return Template(text).substitute(slots)
