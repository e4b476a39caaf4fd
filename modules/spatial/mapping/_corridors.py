"""Telling corridors from rooms."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from modules.protocols.driving import Point
from modules.services.wayfinding.directions import is_corridor_name, is_room_name
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import length_of, turn_between
from modules.services.wayfinding.lines import simplified
from modules.spatial.mapping._axis import without_doorways
from modules.spatial.mapping._stays import Stay, passages

_SHORTEST = 3.0
_LONG, _VERY_LONG = 5.0, 12.0
"""Metres in one straight line: with three places beside it, and with two."""
_WOBBLE = 0.8
_LONGEST_MEAN_STEP, _BUILDING = 8.0, 300.0
"""Metres."""
_MOST_DOORS, _LARGEST_ROOM = 30, 80.0
"""A place with more neighbours and more metres is no room, however it was gone through."""


def find_corridors(stays: list[Stay], names: Mapping[str, str]) -> set[str]:
    tracks: defaultdict[str, list[list[Point]]] = defaultdict(list)
    for stay in stays:
        if len(stay.points) > 1:
            tracks[stay.place].append(stay.points)
    # By place and neighbour: whether the way to that neighbour was measured.
    neighbours: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for pair in passages(stays):
        for own, other in (pair, pair[::-1]):
            known = neighbours[own.place]
            known[other.place] = known.get(other.place, False) or bool(own.points)
    return {
        place
        for place, own in tracks.items()
        if all(neighbours[place].values())
        and not _is_sparse(own)
        and _is_corridor(own, len(neighbours[place]), names[place])
    }


def _is_sparse(tracks: list[list[Point]]) -> bool:
    """Positions far apart over a wide area show no corridor. An axis costs by the metre."""
    most_metres = _LONGEST_MEAN_STEP * sum(map(len, tracks))
    return sum(map(length_of, tracks)) > most_metres and _extent(tracks) > _BUILDING


def _extent(tracks: list[list[Point]]) -> float:
    axes = zip(*(point for track in tracks for point in track), strict=True)
    return math.hypot(*(max(axis) - min(axis) for axis in axes))


def _is_corridor(tracks: list[list[Point]], neighbours: int, name: str) -> bool:
    if is_corridor_name(name):
        return max(math.dist(track[0], point) for track in tracks for point in track) >= _SHORTEST
    if neighbours > _MOST_DOORS and _extent(tracks) > _LARGEST_ROOM:
        return True
    corners = [simplified(without_doorways(track), _WOBBLE) for track in tracks]
    legs = [(math.dist(*leg), bearing(*leg)) for each in corners for leg in pairwise(each)]
    fewest = 4 if is_room_name(name) else 2
    if neighbours < fewest or max(legs)[0] < (_VERY_LONG if neighbours == 2 else _LONG):
        return False
    # A guide goes through a corridor, but about in a room, and across a hall at all angles.
    direct = sum(length_of(each) for each in corners if not _doubles_back(each))
    long_legs = [leg for leg in legs if leg[0] >= _SHORTEST]
    turns = [(min(one[0], other[0]), other[1] - one[1]) for one, other in pairwise(long_legs)]
    square = sum(weight * math.cos(4 * turn) for weight, turn in turns)
    is_square = square >= 0.2 * sum(weight for weight, _ in turns)
    return is_square and direct >= 0.5 * sum(length for length, _ in legs)


def _doubles_back(corners: list[Point]) -> bool:
    headings = [bearing(*leg) for leg in pairwise(corners)]
    is_round_trip = math.dist(corners[0], corners[-1]) < 0.25 * length_of(corners)
    return is_round_trip or any(abs(turn_between(*pair)) > 135 for pair in pairwise(headings))
