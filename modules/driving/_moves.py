"""Reading short moves, such as "turn left and go forward half a meter"."""

import math
import re
from dataclasses import dataclass

from modules.driving._errors import CannotDriveError
from modules.protocols.robot import Planar
from modules.services.names.words import NUMBERS, fold, read_number
from verbalizer.english import counted

_FURTHEST, _FURTHEST_BLIND = 2.0, 1.0
"""Metres for one order: in all, and backwards or sideways, where its sensors see less."""
_USUAL, _A_BIT = 0.5, 0.25
_SLIGHT_TURN = 20
_MOST_MOVES = 4
_AROUND = ("around", "all the way around")

_METRES = {
    r"(?:centimet(?:er|re)s?|cm)": 0.01,
    r"(?:millimet(?:er|re)s?|mm)": 0.001,
    r"(?:kilomet(?:er|re)s?|km)": 1000.0,
    r"miles?": 1609.0,
    r"(?:met(?:er|re)s?|m)": 1.0,
    r"(?:foot|feet|ft)": 0.3048,
    r"inch(?:es)?": 0.0254,
    r"yards?": 0.9144,
    r"(?:steps?|paces?)": 0.4,
}
_DEGREES = {r"(?:degrees?|deg)": 1.0, r"(?:turns?|circles?|rotations?)": 360.0}
_AMOUNTS = {"a": 1, "an": 1, "another": 1, "full": 1, "whole": 1, "couple": 2, "few": 3}
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "quarters": 0.25, "third": 1 / 3}
_NUMERAL = "|".join([r"\d*\.?\d+", *NUMBERS, *_AMOUNTS, *_FRACTIONS, "hundred", "point"])
_NUMBER = rf"(?<!\S)((?:{_NUMERAL}) (?:(?:{_NUMERAL}|and|of) )*)"
_NEXT = re.compile(r"\b(?:then|and(?! (?:a (?:half|quarter)|" + "|".join(NUMBERS) + r")\b))\b|;")
_VERB = re.compile(r" (?=(?:turn|go|move|drive|rotate) )")
_LEFT = r"\b(?:left(?:wards?)?|(?:anti|counter) ?clockwise)\b"
_RIGHT = (
    r"(?<!\ball )\b(?:right(?:wards?)?|(?<!anti )(?<!counter )clockwise)\b(?! now| away| ahead)"
)
_TURNING = r"\b(?:turn|rotate|spin|face|pivot|swivel|look|degrees?|\w*clockwise|a 180|a 360)\b"
_SIDEWAYS = r"\b(?:move|step|shift|slide|scoot|shuffle|sideways|sidestep|over)\b"
_BACK = r"\b(?:back(?:wards?)?|reverse|retreat)\b"
_FORWARD = r"\b(?:forwards?|ahead|straight|advance|closer|nearer|onwards?|further)\b"
_GOING = r"\b(?:go|walk|drive|roll|come|another)\b"
_GERUNDS = {
    **{f"{verb}ing": verb for verb in ("turn", "go", "back", "walk", "roll", "shift", "pivot")},
    **{f"{verb[:-1]}ing": verb for verb in ("move", "rotate", "drive", "reverse", "come", "slide")},
    **{"spinning": "spin", "stepping": "step"},
}
_TAKEN_BACK = re.compile(
    r"\b(?:dont|not|never|without)\b|\b(?:stop|quit) \w+ing\b"
    r"|(?:left|right|forward|back).* (?:no|mean)\b"
)
_WHICH_WAY = "Which way shall I move? Say, for example: forward one meter, or turn left."


@dataclass(frozen=True)
class Move:
    text: str
    """It follows "I will"."""
    step: Planar


def read_moves(text: str) -> list[Move]:
    """Raises if the order is unclear or too large."""
    spaced = re.sub(r"(?<=\d),(?=\d{1,2}(?!\d))", ".", fold(text).replace("°", " degrees"))
    spaced = spaced.replace("1/2", " half ").replace("1⁄2", " half ").replace(",", " ; ")
    said = " ".join(re.findall(r"\d*\.?\d+|[a-z']+|;", spaced)).replace("'", "")
    if _TAKEN_BACK.search(said) or re.search(r"(?<!\w)-\d", spaced):
        raise CannotDriveError(_WHICH_WAY)
    said = " ".join(_GERUNDS.get(word, word) for word in said.split())
    moves = [move for clause in _clauses(said) if (move := _move(clause))]
    if not moves:
        raise CannotDriveError(_WHICH_WAY)
    if len(moves) > _MOST_MOVES or any(abs(move.step[2]) > math.tau + 1e-9 for move in moves):
        raise CannotDriveError("That is more than I do at once. Please give me a smaller move.")
    if sum(max(-x, 0) + abs(y) for x, y, _ in (move.step for move in moves)) > _FURTHEST_BLIND:
        raise CannotDriveError("Backwards or sideways I go at most 1 meter at a time.")
    if sum(math.hypot(*move.step[:2]) for move in moves) > _FURTHEST:
        raise CannotDriveError(
            "I go at most 2 meters at a time like that. For more, name a place to go to."
        )
    return moves


def _clauses(said: str) -> list[str]:
    """One for each direction. A part without any, as in "forward, two meters", joins the last."""
    clauses = [""]
    for part in (part for piece in _NEXT.split(said) for part in _VERB.split(piece)):
        if _has_direction(part) and _has_direction(clauses[-1]):
            clauses.append("")
        clauses[-1] += f"{part.strip()} "
    return clauses


def _has_direction(words: str) -> bool:
    return any(re.search(way, words) for way in (_LEFT, _RIGHT, _BACK, _FORWARD, "round"))


def _move(clause: str) -> Move | None:
    def has(pattern: str) -> bool:
        return bool(re.search(pattern, clause))

    side = "left" if has(_LEFT) else "right" if has(_RIGHT) else ""
    sign = -1 if side == "right" else 1
    is_slight = has(r"\b(?:bit|little|slight(?:ly)?|tad|smidge|touch|tiny|inch)\b")
    metres = _amount(clause, _METRES)
    degrees = _amount(re.sub(r"\ba (?=turn)", "", clause), _DEGREES)  # "Make a turn to the left".
    is_straight = has(_BACK) or has(_FORWARD) or bool(metres and not side and has(_GOING))
    if (has(_LEFT) and has(_RIGHT)) or (has(_BACK) and has(_FORWARD) and not has("straight")):
        raise CannotDriveError(_WHICH_WAY)
    is_turn = has(_TURNING) or (side and not has(_SIDEWAYS) and not is_straight)
    if is_turn and metres is None:
        if degrees is None:
            degrees = _amount(re.sub(r"\b(?:an?|another|few)\b", "", clause), {"": 1.0})
            if degrees is not None and degrees <= 1:  # "Half", "a quarter" and "full" are turns.
                degrees *= 90 if side and has("half (?:left|right)") else 360
        if (
            degrees is None
            and has(r"\b(?:a?round|about|u turn|other way|back)\b")
            and not is_slight
        ):
            degrees = 360 if has("all the way|spin|circle") else 180
        if degrees is None and side:
            degrees = (_SLIGHT_TURN if is_slight else 90) * (2 if has("twice") else 1)
        if not degrees or (not side and degrees % 180):
            return None
        words = f"{side} {degrees:g} degrees" if side else _AROUND[degrees > 180]
        return Move(f"turn {words}", (0.0, 0.0, sign * math.radians(degrees)))
    if is_turn and has(_TURNING):
        raise CannotDriveError(_WHICH_WAY)
    if metres is None:
        metres = _amount(re.sub(r"\b(?:an?|another|few)\b", "", clause), {"": 1.0})
    if metres is None:
        metres = _A_BIT if is_slight else _USUAL
    if not metres or not (side or is_straight):
        return None
    if is_straight:
        way, step = ("back", (-metres, 0.0, 0.0)) if has(_BACK) else ("forward", (metres, 0.0, 0.0))
        return Move(f"go {way} {spoken_length(metres)}", step)
    return Move(f"move {spoken_length(metres)} to my {side}", (0.0, sign * metres, 0.0))


def spoken_length(metres: float) -> str:
    if metres < 0.995:
        return counted(round(metres * 100), "centimeter")
    return f"{round(metres, 1):g} meter{'' if round(metres, 1) == 1 else 's'}"


def _amount(clause: str, units: dict[str, float]) -> float | None:
    for unit, size in units.items():
        ending = rf"{unit} (and a half )?" if unit else "()"
        if found := re.search(_NUMBER + ending, " ".join(clause.split()) + " "):
            return size * (_number(found[1].split()) + 0.5 * bool(found[2]))
    return None


def _number(said: list[str]) -> float:
    """ "1.5", "one point five", "two and a half", "three quarters of a", "a hundred and ten"."""
    if said[0] in ("a", "an") and said[1:2] == ["hundred"]:
        said = ["one", *said[1:]]
    said = [word for word in said if word not in ("a", "an", "another", "of")] or ["a"]
    if said[-1] in _FRACTIONS:
        share, rest = _FRACTIONS[said[-1]], said[:-1]
        if rest[-1:] == ["and"]:
            return _number(rest[:-1]) + share
        return share * (_number(rest) if rest else 1)
    if "point" in said:
        whole, _, digits = " ".join(said).partition("point")
        tenths = "".join(str(NUMBERS.get(word, word)) for word in digits.split())
        said = [f"{read_number(tuple(whole.split())) or 0}.{tenths}"]
    if len(said) == 1 and re.fullmatch(r"\d*\.?\d+", said[0]):
        return float(said[0])
    value = _AMOUNTS.get(said[-1]) or read_number(tuple(said))
    if value is None:
        raise CannotDriveError(_WHICH_WAY)
    return value
