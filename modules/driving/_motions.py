"""From a `move` frame to steps for the wheels. No figure is ever guessed in place of one said."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from modules.driving._errors import UnclearError
from modules.protocols.meaning import Term
from modules.protocols.robot import Planar
from modules.services.names.quantities import read_quantity
from verbalizer.english import counted

Axis = Literal["forward", "left", "turn"]

_FURTHEST, _FURTHEST_BLIND = 2.0, 1.0
"""Metres for one order: in all, and backwards or sideways, where its sensors see less."""
_MOST_MOVES = 4
_FEWEST_BARE_DEGREES = 5
"""A smaller number without a unit more likely counts turns."""
_MOTIONS: dict[str, tuple[Axis, float, float]] = {
    # The axis, and how far it goes without a figure, and if told "a bit".
    "forward": ("forward", 0.5, 0.25),
    "back": ("forward", -0.5, -0.25),
    "step_left": ("left", 0.5, 0.25),
    "step_right": ("left", -0.5, -0.25),
    "turn_left": ("turn", 90, 20),
    "turn_right": ("turn", -90, -20),
    "turn": ("turn", 90, 20),
    "turn_around": ("turn", 180, 180),
    "spin": ("turn", 360, 360),
}
_WHICH_WAY = "Which way shall I move? Say, for example: forward one meter, or turn left."
_HOW_FAR = "How far shall I go? Say the order with one length, for example: forward one meter."
_WHAT_ANGLE = "How far shall I turn? Say the order with one angle, for example: left 45 degrees."


@dataclass(frozen=True)
class Move:
    axis: Axis
    amount: float
    """Metres, or degrees anticlockwise."""

    @property
    def step(self) -> Planar:
        if self.axis == "turn":
            return 0.0, 0.0, math.radians(self.amount)
        return (self.amount, 0.0, 0.0) if self.axis == "forward" else (0.0, self.amount, 0.0)

    @property
    def text(self) -> str:
        """It follows "I will"."""
        size, side = abs(self.amount), "left" if self.amount > 0 else "right"
        if self.axis == "turn":
            around = {180.0: "turn around", 360.0: "turn all the way around"}
            return around.get(self.amount, f"turn {side} {size:g} degrees")
        if self.axis == "left":
            return f"move {spoken_length(size)} to my {side}"
        return f"go {'forward' if self.amount > 0 else 'back'} {spoken_length(size)}"


def moves_of(frame: Term) -> list[Move]:
    """Raises UnclearError unless every motion is wholly understood."""
    return [_move(motion) for motion in frame.terms]


def why_too_large(moves: Sequence[Move]) -> str | None:
    steps = [move.step for move in moves]
    if len(moves) > _MOST_MOVES or any(abs(turn) > math.tau + 1e-9 for _, _, turn in steps):
        return "That is more than I do at once. Please give me a smaller move."
    if sum(max(-x, 0) + abs(y) for x, y, _ in steps) > _FURTHEST_BLIND:
        return "Backwards or sideways I go at most 1 meter at a time."
    if sum(math.hypot(x, y) for x, y, _ in steps) > _FURTHEST:
        return "I go at most 2 meters at a time like that. For more, name a place to go to."
    return None


def spoken_length(metres: float) -> str:
    if metres < 0.995:
        return counted(round(metres * 100), "centimeter")
    return "1 meter" if metres < 1.005 else f"{round(metres, 2):g} meters"


def _move(motion: Term) -> Move:
    if motion.op not in _MOTIONS:
        raise UnclearError(_WHICH_WAY)
    axis, usual, slight = _MOTIONS[motion.op]
    amount = slight if motion.part("slightly") else usual
    if bounds := motion.parts("bound"):
        size = _size(bounds[0], axis) if len(bounds) == 1 else 0
        if size < 0.01:
            raise UnclearError(_WHAT_ANGLE if axis == "turn" else _HOW_FAR)
        amount = math.copysign(size, usual)
    if motion.op == "turn" and amount % 180:  # Only then does the side matter.
        raise UnclearError(_WHICH_WAY)
    return Move(axis, amount)


def _size(bound: Term, axis: Axis) -> float:
    """0 if it is no figure for this axis."""
    if bound.op != "amount" or (quantity := read_quantity(bound.span.text)) is None:
        return 0
    value = round(quantity.value, 4)
    if quantity.unit or axis != "turn":
        return value if quantity.unit == ("degrees" if axis == "turn" else "metres") else 0
    if value in (0.25, 0.5, 0.75):
        return value * 360
    return value if value >= _FEWEST_BARE_DEGREES else 0
