"""Reading the labelled sentences. Their format is in `wording/README.md`."""

import re
from dataclasses import dataclass
from pathlib import Path

from modules.dialogue.understanding._labels import QUALIFIERS, TAGS

FOLDER = Path(__file__).parents[1] / "wording"
PART = re.compile(r"\[([^\]]+)\]\((\w+)\)|\{(\w+)\}|([^\[{]+)")
"""Tagged words, a slot, or plain words."""


@dataclass(frozen=True)
class Template:
    text: str
    act: str
    qualifiers: dict[str, str]
    file: str = ""


def read_templates() -> list[Template]:
    templates = []
    for file in sorted(FOLDER.glob("*.txt")):
        if file.name == "place_names.txt":
            continue
        act, qualifiers = "", {}
        for line in map(str.strip, file.read_text(encoding="utf-8").splitlines()):
            if line.startswith("## "):
                act, *settings = line[3:].split()
                qualifiers = dict(setting.split("=") for setting in settings)
            elif line and not line.startswith("#"):
                is_valid = all(tag in TAGS for _, tag, _, _ in PART.findall(line)) and all(
                    value in QUALIFIERS[name] for name, value in qualifiers.items()
                )
                if not act or not is_valid:
                    raise ValueError(f"{file.name} has a wrong label on: {line}")
                templates.append(Template(line, act, qualifiers, file.stem))
    return templates


def read_place_names() -> list[str]:
    lines = (FOLDER / "place_names.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
