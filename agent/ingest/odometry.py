"""The one rule for odometry that glitches, restarts or drops out, live or in a recording."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Literal

from agent.recordings import Moment, Pose
from modules.protocols.robot import Planar
from modules.services.wayfinding.ground_poses import is_at_zero, is_jump

NEIGHBOURS = 5
"""Poses on either side of a step that tell how the tour usually moves."""
_MOST_HELD = 50
_STANDING, _IMPOSSIBLE = 0.05, 50.0
"""Metres a second."""
_SHORTEST_DROPOUT, _SHORTEST_MISSED_WAY = 10.0, 2.0
"""Seconds and metres."""

Fault = Literal["outlier", "restart", "dropout"]


@dataclass(frozen=True)
class Reading:
    moment: Moment
    """Without its pose, if that was an outlier."""
    frame: str | int | None
    """No distance is counted, and no way is drawn, between two frames."""
    fault: Fault | None = None
    missing_since: float | None = None
    """Of a dropout, the time of the last pose before it."""


@dataclass(frozen=True)
class _Fix:
    time: float
    pose: Planar

    @classmethod
    def of(cls, time: float, pose: Pose) -> "_Fix":
        return cls(time, (pose.x, pose.y, pose.yaw or 0.0))

    def metres_to(self, other: "_Fix") -> float:
        return math.dist(self.pose[:2], other.pose[:2])

    def jumps_to(self, other: "_Fix") -> bool:
        return is_jump(self.pose, other.pose, abs(other.time - self.time))


class OdometryFilter:
    """Takes moments in order and gives each back, a few moments late after a sudden step."""

    def __init__(self, frame: str | int | None = None) -> None:
        self._frame = frame
        self._trusted: deque[_Fix] = deque(maxlen=NEIGHBOURS + 1)
        self._held: list[Moment] = []
        self._read_at = 0.0
        """The time of the last pose that was given back, or left out."""

    def feed(self, moment: Moment) -> list[Reading]:
        self._held.append(moment)
        return self._release(is_last=False)

    def flush(self) -> list[Reading]:
        return self._release(is_last=True)

    def judge_at_once(self, earlier: Sequence[Moment], moment: Moment) -> Reading:
        """For a source that cannot wait for later poses. What may be a restart is taken for one."""
        for known in earlier:
            self._accept(known, None)
        (reading,) = [*self.feed(moment), *self.flush()]
        return self._accept(moment, "restart") if reading.fault == "outlier" else reading

    def _release(self, *, is_last: bool) -> list[Reading]:
        readings = []
        while self._held:
            moment = self._held[0]
            fixes = [_Fix.of(held.time, held.pose) for held in self._held if held.pose]
            fault: Fault | None = None
            if moment.pose:
                is_first = not self._trusted and self._frame is None
                if is_first or (self._trusted and self._trusted[-1].jumps_to(fixes[0])):
                    if not (is_last or len(fixes) > NEIGHBOURS or len(self._held) > _MOST_HELD):
                        break
                    fault = self._judge_start(fixes) if is_first else self._judge_jump(fixes)
                if fault is None and self._trusted and self._has_dropped_out(fixes[0]):
                    fault = "dropout"
            readings.append(self._accept(self._held.pop(0), fault))
        return readings

    def _accept(self, moment: Moment, fault: Fault | None) -> Reading:
        if moment.pose is None:
            return Reading(moment, self._frame)
        self._read_at = moment.time
        if fault == "outlier":
            return Reading(replace(moment, pose=None), self._frame, fault)
        since = self._trusted[-1].time if fault == "dropout" else None
        if fault:
            self._frame = f"{moment.time:.3f}"
            self._trusted.clear()
        self._trusted.append(_Fix.of(moment.time, moment.pose))
        return Reading(moment, self._frame, fault, since)

    def _usual_speed(self, ahead: list[_Fix]) -> float:
        speeds = [
            one.metres_to(other) / (other.time - one.time)
            for one, other in (*pairwise(self._trusted), *pairwise(ahead))
        ]
        return median([speed for speed in speeds if _STANDING < speed < _IMPOSSIBLE] or [0.0])

    def _judge_start(self, ahead: list[_Fix]) -> Fault | None:
        """A recording may begin before its source has a position."""
        first, reach = ahead[0], 3 * self._usual_speed(ahead)
        is_alone = len(ahead) > 3 and all(
            first.jumps_to(later) and first.metres_to(later) > reach * (later.time - first.time)
            for later in ahead[len(ahead) // 2 :]
        )
        return "outlier" if is_alone else None

    def _judge_jump(self, ahead: list[_Fix]) -> Fault | None:
        last, first = self._trusted[-1], ahead[0]
        if last.metres_to(first) <= 3 * self._usual_speed(ahead) * (first.time - self._read_at):
            return None  # A tour with long strides, or one that ends where it began.
        comes_back = any(
            after.jumps_to(before) and last.metres_to(after) < first.metres_to(after)
            for before, after in pairwise(ahead)
        )
        # Some drivers send zeros while they have nothing. What follows them decides.
        says_nothing = all(is_at_zero(fix.pose) for fix in ahead[:2])
        return "outlier" if comes_back or says_nothing or len(ahead) == 1 else "restart"

    def _has_dropped_out(self, fix: _Fix) -> bool:
        """Rows that are always far apart, or none while it stands, are no dropout."""
        last, steps = self._trusted[-1], list(pairwise(self._trusted))
        seconds, metres = fix.time - last.time, last.metres_to(fix)
        if len(steps) < 3 or seconds < _SHORTEST_DROPOUT or metres < _SHORTEST_MISSED_WAY:
            return False
        interval = median(other.time - one.time for one, other in steps)
        stride = max(one.metres_to(other) for one, other in steps)
        return seconds > 5 * interval and metres > 3 * stride
