"""The figures in a span: "two and a half feet", "1 1/2 m", "a quarter turn", "third"."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from modules.services.names.words import NUMBERS, fold, read_number

Unit = Literal["metres", "seconds", "degrees", "percent"]

_SIZES: dict[Unit, dict[str, float]] = {
    "metres": {
        "m meter metre": 1,
        "cm centimeter centimetre": 0.01,
        "mm millimeter millimetre": 0.001,
        "km kilometer kilometre": 1000,
        "ft foot feet": 0.3048,
        "in inch inches": 0.0254,
        "yd yard": 0.9144,
        "mile": 1609.344,
        "step pace": 0.4,
    },
    "seconds": {"s sec second": 1, "min minute": 60, "h hr hour": 3600},
    "degrees": {"° deg degree": 1, "turn circle rotation revolution": 360},
    "percent": {"% percent": 1},
}
_UNITS = {
    name + ending: (unit, size)
    for unit, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
    for ending in (("", "s") if len(name) > 1 else ("",))
}
_SUBDIVISIONS = {3, 10, 12, 60, 100, 1000, 3600}
_SHARES = {"half": 1 / 2, "halves": 1 / 2, "third": 1 / 3, "thirds": 1 / 3}
_SHARES |= {"quarter": 1 / 4, "quarters": 1 / 4, "fourth": 1 / 4, "fourths": 1 / 4}
_COUNTS = {"once": 1, "twice": 2, "thrice": 3, "single": 1, "full": 1, "whole": 1}
_COUNTS |= {"couple": 2, "both": 2, "few": 3, "dozen": 12}
_EMPTY = frozenset(
    "a an another of the more extra further about around roughly time times uh um er erm".split()
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_PIECE = re.compile(r"-?\d+/\d+|(?<!\w)-?\d*[.,]?\d+|\d+|[^\W\d_]+|[°%]")


@dataclass(frozen=True)
class Quantity:
    value: float
    unit: Unit | None
    """None for a bare number."""
    scale: float = 1.0
    """The size of the unit that was said, such as 0.3048 for feet."""


def read_quantity(text: str) -> Quantity | None:
    """None unless every word is part of one figure, so that no other figure is ever used."""
    plain = fold(re.sub("(?=[¼-¾⅐-⅞])", " ", text)).replace("⁄", "/")
    pieces = _PIECE.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", plain))
    parts: list[Quantity] = []
    start = 0
    for at, piece in enumerate(pieces):
        if piece in _UNITS:
            unit, size = _UNITS[piece]
            if (count := _number(pieces[start:at] or ["a"])) is None:
                return None
            parts.append(Quantity(count * size, unit, size))
            start = at + 1 + (pieces[at + 1 : at + 2] == ["and"])
    rest = [piece for piece in pieces[start:] if piece not in _EMPTY]
    if not parts:
        return None if not rest or (value := _number(pieces)) is None else Quantity(value, None)
    # Feet and inches make one figure, but "a step, two feet" are two.
    ratios = {round(larger.scale / smaller.scale, 6) for larger, smaller in pairwise(parts)}
    if len({part.unit for part in parts}) > 1 or not ratios <= _SUBDIVISIONS:
        return None
    # "A meter and a half". But "one meter fifty" is not read.
    if rest and (rest[-1] not in _SHARES or (share := _number(rest)) is None):
        return None
    extra = share * parts[-1].scale if rest and share else 0.0
    return Quantity(sum(part.value for part in parts) + extra, parts[0].unit, parts[0].scale)


def read_ordinal(text: str) -> int | None:
    """ "Third", "3rd" and "number three" are all 3."""
    said = [word for word in re.findall(r"\w+", fold(text)) if word not in ("the", "number", "no")]
    if len(said) == 1 and said[0] in _ORDINALS:
        return _ORDINALS.index(said[0]) + 1
    return read_number(tuple(re.sub(r"(?<=\d)(st|nd|rd|th)$", "", word) for word in said))


def _number(pieces: list[str]) -> float | None:
    said = [piece for piece in pieces if piece not in _EMPTY]
    if said[:1] == ["hundred"]:
        said = ["one", *said]
    if not said:
        return 1.0
    *rest, last = said
    if last in _SHARES or re.fullmatch(r"\d+/[1-9]\d?", last):
        share = _SHARES.get(last) or float(Fraction(last))
        if "and" in rest:  # "One and a half", "two and three quarters".
            at = rest.index("and")
            whole, part = _number(rest[:at]), _number([*rest[at + 1 :], last])
            return None if whole is None or part is None else whole + part
        count = _number(rest)
        return count and (count + share if rest and "/" in last else count * share)
    if "point" in said:
        at = said.index("point")
        digits = "".join(str(NUMBERS.get(word, word)) for word in said[at + 1 :]).replace("oh", "0")
        whole = read_number(tuple(said[:at])) if at else 0
        return float(f"{whole}.{digits}") if whole is not None and digits.isdecimal() else None
    if not rest and re.fullmatch(r"\d{0,9}[.,]?\d{1,9}", last):
        return float(last.replace(",", "."))
    if last in _COUNTS:
        return None if rest and _number(rest) != 1 else _COUNTS[last]
    # "One eighty" is a figure, but "three four" is a slip of the tongue.
    is_run_together = len(said) == 2 and all(NUMBERS.get(word, 0) < 10 for word in said)
    return None if is_run_together and last != "hundred" else read_number(tuple(said))
