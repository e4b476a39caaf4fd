"""Poses on a floor: x and y in metres, and a heading in radians."""

import math

from modules.protocols.driving import Point
from modules.protocols.robot import Planar

_FASTEST, _SLACK = 5.0, 2.0
"""Metres a second, and metres. Nobody pushes a robot faster."""
_ZERO = 0.01


def compose(frame: Planar, step: Planar) -> Planar:
    """Where a step ahead, to the left and round leads from `frame`."""
    (x, y, yaw), (ahead, left, turn) = frame, step
    cos, sin = math.cos(yaw), math.sin(yaw)
    turned = math.remainder(yaw + turn, math.tau)
    return x + cos * ahead - sin * left, y + sin * ahead + cos * left, turned


def step_between(start: Planar, end: Planar) -> Planar:
    return compose((0.0, 0.0, -start[2]), (end[0] - start[0], end[1] - start[1], end[2]))


def bearing(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def effort(step: Planar) -> float:
    """One size for a step, in which a radian counts as half a metre."""
    return math.hypot(step[0], step[1]) + abs(step[2]) / 2


def is_at_zero(odometry: Planar) -> bool:
    return max(map(abs, odometry)) < _ZERO


def is_jump(before: Planar, after: Planar, seconds: float) -> bool:
    """Whether odometry started again, from zero or from somewhere else."""
    step = math.dist(before[:2], after[:2])
    return step > _FASTEST * seconds + _SLACK or (is_at_zero(after) and step > 1.0)
