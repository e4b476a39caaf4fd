"""Reading the wording: a grammar that pairs sentences with meanings. See `wording/README.md`."""

import re
from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from modules.protocols.meaning import Span, Term, read_terms

FOLDER = Path(__file__).with_name("wording")
_HEADER = re.compile(r"## (?P<category>[\w.]+)(?P<options>(?: \w+=[\w.,]+)*)(?::(?P<meaning>.*))?")
_HELD_OUT_SHARE, _FEWEST_TO_SPLIT = 0.06, 8


@dataclass(frozen=True)
class Rule:
    category: str
    text: str
    meaning: tuple[Term | Span, ...]
    """With variables, which are operators whose names begin with `$`."""
    origin: str
    weight: float = 1.0
    when: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()
    is_held_out: bool = False
    """It is kept from training, for validation and calibration."""


Grammar = dict[str, list[Rule]]


def read_grammar(folder: Path = FOLDER) -> Grammar:
    grammar: Grammar = defaultdict(list)
    for file in sorted(folder.glob("*.txt")):
        sections: list[tuple[re.Match[str], list[tuple[str, str]]]] = []
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            origin, line = f"{file.name}:{number}", line.strip()
            if header := _HEADER.fullmatch(line):
                sections.append((header, []))
            elif line.startswith("##") or (line and line[0] != "#" and not sections):
                raise ValueError(f"{origin}: a header is missing or malformed")
            elif line and line[0] != "#":
                sections[-1][1].append((origin, line))
        for header, lines in sections:
            grammar[header["category"]] += _rules(header, lines)
    return dict(grammar)


def _rules(header: re.Match[str], lines: list[tuple[str, str]]) -> list[Rule]:
    options = dict(option.split("=") for option in header["options"].split())
    when, unless = (
        frozenset(filter(None, options.get(k, "").split(","))) for k in ("when", "unless")
    )
    rules = []
    for origin, line in lines:
        text, _, own = line.partition("=>")
        try:
            meaning = tuple(read_terms(own or header["meaning"] or ""))
        except ValueError as error:
            raise ValueError(f"{origin}: {error}") from None
        # Short phrases cannot be guessed from others, so all of them are taught.
        may_be_held = len(lines) >= _FEWEST_TO_SPLIT and len(text.split()) > 3
        is_held = may_be_held and sha256(text.encode()).digest()[0] < 256 * _HELD_OUT_SHARE
        weight = float(options.get("weight", 1))
        rules.append(
            Rule(header["category"], text.strip(), meaning, origin, weight, when, unless, is_held)
        )
    return rules
