"""What the names of places say about where the robot was."""

import cmath
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modules.spatial.drift._track import Track
from modules.spatial.drift._walk import Entry, Fix

DOOR_SPREAD = 0.6
"""Metres: a door's width, and how unevenly names are said."""
DIRECTION_SPREAD = 0.45
"""Radians: how squarely a door is gone through."""
_UNSEEN_ROOM = 2.0
"""Metres that a place reaches beyond what was walked of it."""
_APPROACH, _LONGEST_APPROACH = 1.0, 50
"""Metres, and the stations within which they must be covered."""
_LONGEST_WAIT = 10.0
"""Seconds. A position that comes later than this after a name is not where it was said."""
_MOST_LANDMARKS, _MOST_LOOPS = 100, 80
"""The filter's cost is the square of their number, and the fit has too few bends to use more."""
_LOOP = 50.0
"""Metres of path between two anchors that make them a loop, rather than a way in and out."""


@dataclass(frozen=True)
class Anchor:
    """A station that lies at a landmark: a door between two places, or one place's middle."""

    station: int
    places: frozenset[str]
    spread: float
    travel: complex = 0j
    """The unit vector on which a door was reached, if it is known."""
    is_backwards: bool = False
    can_be_new: bool = True
    """Whether it shows a landmark of its own if it fits no known one."""

    @property
    def direction(self) -> float:
        """The same for both ways through a door."""
        return cmath.phase(self.travel) + (math.pi if self.is_backwards else 0.0)


def entry_indexes(fixes: Sequence[Fix], entries: Sequence[Entry]) -> list[int]:
    return [bisect_left(fixes, entry.time, key=lambda fix: fix.time) for entry in entries]


def find_anchors(track: Track, entries: Sequence[Entry]) -> list[Anchor]:
    """In the order walked, and only those that have another to be compared with."""
    starts = entry_indexes(track.fixes, entries)
    anchors: list[Anchor] = []
    first_visits: dict[str, range] = {}
    doors: set[frozenset[str]] = set()
    middles: set[str] = set()
    before = None
    for (time, place), start, end in zip(entries, starts, [*starts[1:], None], strict=False):
        if start == len(track.fixes):
            break
        if place and before and track.fixes[start].time - time <= _LONGEST_WAIT:
            door = frozenset((before, place))
            anchors.append(Anchor(start, door, DOOR_SPREAD, _travel(track, start), before > place))
            if door not in doors and place in first_visits:
                # Back by another door: all that is known is that it opens on the same room.
                middle, radius = _middle(track, first_visits[place])
                room = frozenset((place,))
                if place not in middles:
                    anchors.append(Anchor(middle, room, DOOR_SPREAD))
                anchors.append(
                    Anchor(start, room, math.hypot(radius, _UNSEEN_ROOM), can_be_new=False)
                )
                middles.add(place)
            doors.add(door)
        if place and end and end > start:
            first_visits.setdefault(place, range(start, end))
        before = place
    anchors.sort(key=lambda anchor: anchor.station)
    compared = _worth_comparing(track, anchors)
    return [anchor for anchor in anchors if anchor.places in compared]


def _worth_comparing(track: Track, anchors: Sequence[Anchor]) -> set[frozenset[str]]:
    """Of too many, a sample that is spread over the tour and favours loops."""
    walked, metres = np.cumsum(track.metres), defaultdict(list)
    for anchor in anchors:
        metres[anchor.places].append(walked[anchor.station])
    spans = {places: own[-1] - own[0] for places, own in metres.items() if len(own) > 1}
    loops = [places for places, span in spans.items() if span >= _LOOP]
    others = [places for places, span in spans.items() if span < _LOOP]
    chosen = _spread_out(loops, max(_MOST_LOOPS, _MOST_LANDMARKS - len(others)))
    return chosen | _spread_out(others, _MOST_LANDMARKS - len(chosen))


def _spread_out(items: list[frozenset[str]], most: int) -> set[frozenset[str]]:
    indexes = np.linspace(0, len(items) - 1, min(len(items), most)).round()
    return {items[int(index)] for index in indexes}


def _travel(track: Track, station: int) -> complex:
    for earlier in range(station - 1, -1, -1)[:_LONGEST_APPROACH]:
        if track.is_restart[earlier + 1]:
            break
        way = complex(track.points[station] - track.points[earlier])
        if abs(way) >= _APPROACH:
            return way / abs(way)
    return 0j


def _middle(track: Track, visit: range) -> tuple[int, float]:
    """The visit's most central station, and how far the visit reached from it."""
    points = track.points[visit.start : visit.stop]
    central = int(np.argmin(abs(points - points.mean())))
    return visit[central], float(abs(points - points[central]).max())
