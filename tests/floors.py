"""A small floor, as straight legs, and its map.

kitchen      lab 2 - store
   |           |
===+=====+=====+=====+=====  hallway, along +x from 0 to 18; the library is at its end
         |           |
       lab 3       north corridor, down to y = -12, with Lisa's office on its east side
"""

import math
from dataclasses import replace
from itertools import pairwise

from agent.recordings import Moment, Pose, Recording
from modules.services.wayfinding.journeys import find_journey
from modules.services.wayfinding.locations import Location
from modules.spatial.mapping._stays import Stay
from modules.spatial.mapping._survey import survey
from tests.building import START

FLOOR = [
    ("kitchen", [(0, 4), (0, 1)]),
    ("hallway", [(0, 1), (0, 0), (5, 0), (5, -1)]),
    ("lab 3", [(5, -1), (5, -4), (5, -1)]),
    ("hallway", [(5, -1), (5, 0), (9, 0), (9, 1)]),
    ("lab 2", [(9, 1), (9, 4), (12, 4)]),
    ("store", [(12, 4), (14, 4), (12, 4)]),
    ("lab 2", [(12, 4), (9, 4), (9, 1)]),
    ("hallway", [(9, 1), (9, 0), (21, 0)]),
    ("library", [(21, 0), (25, 0), (21, 0)]),
    ("hallway", [(21, 0), (14, 0), (14, -1)]),
    ("north corridor", [(14, -1), (14, -12), (15, -12)]),
    ("Lisa's office", [(15, -12), (18, -12)]),
]
SEEN = {
    (0, 3): {"fridge": 0.9, "person": 0.9},
    (3, 0): {"printer": 0.9, "person": 0.9, "door": 0.9, "painting": 0.3},
    (5, -3): {"chair": 0.9},
    (9, 0): {"microscope": 0.8},  # Through the door.
    (9, 3): {"chair": 0.8, "microscope": 0.9},
}


def along(corners, step=1.0):
    for (x, y), (to_x, to_y) in pairwise(corners):
        count = round(math.hypot(to_x - x, to_y - y) / step)
        for share in (n / count for n in range(count)):
            yaw = math.atan2(to_y - y, to_x - x)
            yield Pose(round(x + share * (to_x - x), 3), round(y + share * (to_y - y), 3), yaw)


def floor_tour(legs=FLOOR, start=START, *, poses=True):
    def moments():
        walked = [(name, n, p) for name, corners in legs for n, p in enumerate(along(corners))]
        for index, (name, number, pose) in enumerate(walked):
            seen = tuple(SEEN.get((pose.x, pose.y), {}).items())
            yield Moment(
                start + index, pose if poses else None, None if number else name, seen=seen
            )

    return Recording("floor", f"floor{start}", moments, utc_offset=0)


def surveyed(legs=FLOOR):
    """Without a store: each place's id is its name."""
    stays = []
    for name, corners in legs:
        points = [*((pose.x, pose.y) for pose in along(corners, 0.5)), corners[-1]]
        stays.append(Stay(name, bool(stays), points, [0.0] * len(points)))
    names = {name: name for name, _ in legs}
    return replace(survey(stays, names), names=names, tour="t")


def way(layout, start, goal, **options):
    """Each end is a `Location` or a place's name."""
    ids = {name: id for id, name in layout.names.items()}
    ends = (Location(ids[end]) if isinstance(end, str) else end for end in (start, goal))
    return find_journey([layout], *ends, **options)
