"""What drift correction is given."""

from typing import NamedTuple


class Fix(NamedTuple):
    """One reading of the odometry."""

    time: float
    x: float
    y: float
    yaw: float | None = None
    frame: str | int | None = None


class Entry(NamedTuple):
    """The start of a visit. Neighbouring entries differ in their place."""

    time: float
    place: str | None
