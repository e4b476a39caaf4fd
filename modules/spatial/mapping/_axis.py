"""The centre lines of corridors: the medial axis of the ground that was covered in them."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import KDTree, Voronoi
from shapely import LineString

from modules.protocols.driving import Point
from modules.services.wayfinding.ground_poses import bearing
from modules.services.wayfinding.layout import length_of, rounded, turn_between
from modules.services.wayfinding.lines import (
    Ruler,
    distance_to,
    line_through,
    part_of,
    pieces_of,
    point_at,
    points_of,
    simplified,
)

REACH = 1.1
"""Metres to either side of a track that are taken to be the same corridor."""
_DOORWAY = 3.6
"""Metres from a corridor's middle to where the next place's name may yet be said."""
_CROSSING = 2.5
"""Junctions that lie closer are one."""
_SHORT_GAP, _LONG_GAP = 3.5, 20.0
_CORNER, _CHORD = 55, 4.0
"""A corner turns so many degrees between the chords of this length before and after it."""
_REGROWTH = 1.04
"""A union costs as much as the ground is large, so new strips wait until they add this factor."""


def without_doorways(track: Sequence[Point]) -> list[Point]:
    """Less the short legs at its ends that come from a door and turn off to one."""
    points = simplified(track, 0.15)
    return _without_last_leg(_without_last_leg(points)[::-1])[::-1]


def _without_last_leg(points: list[Point]) -> list[Point]:
    line = line_through(points)
    cut, sharpest = len(points), 40.0
    for index in range(len(points) - 2, 0, -1):
        rest = length_of(points[index:])
        if rest > _DOORWAY:
            break
        before = line.length - rest
        if before > min(rest, 2.0):
            coming = bearing(point_at(line, before - 2.0), points[index])
            turn = abs(turn_between(coming, bearing(points[index], points[-1])))
            if turn > sharpest:
                cut, sharpest = index + 1, turn
            elif cut < len(points):
                break  # An earlier turn is a corner of the corridor.
    return points[:cut]


def ground_of(tracks: Sequence[Sequence[Point]]) -> shapely.Geometry:
    """The floor around the tracks, with the slivers between two passes filled in."""
    ground, strips, joined = shapely.Polygon(), [], 0
    lines = (piece for track in tracks for piece in pieces_of(track))
    for line in sorted(lines, key=lambda line: -line.length):
        # On a long tour most passes add nothing.
        if not ground.covers(line.buffer(0.7 * REACH, quad_segs=2)):
            strips.append(line.buffer(REACH, quad_segs=4))
            if len(strips) > _REGROWTH * joined:
                ground, joined = ground.union(shapely.union_all(strips[joined:])), len(strips)
                shapely.prepare(ground)
    if strips[joined:]:
        ground = ground.union(shapely.union_all(strips[joined:]))
    return shapely.union_all(
        [
            shapely.Polygon(part.exterior, list(filter(_is_walled_in, part.interiors)))
            for part in shapely.get_parts(ground)
        ]
    )


def _is_walled_in(hole: shapely.LinearRing) -> bool:
    return not shapely.Polygon(hole).buffer(-0.5).is_empty


def centre_lines(tracks: Sequence[Sequence[Point]], rooms: shapely.STRtree) -> list[LineString]:
    """Straight stretches, whose ends meet at corners and junctions. `rooms` is the way in them."""
    trimmed = list(map(without_doorways, tracks))
    parts = shapely.get_parts(ground_of(trimmed))
    lines = _pruned(_merged([ridge for part in parts for ridge in _medial_axis(part)]), REACH)
    if not lines:
        lines = [max(map(line_through, tracks), key=lambda line: line.length)]
    lines = _pruned(_bridged(_uncurled(_pruned(lines, _DOORWAY)), rooms), _DOORWAY)
    lines = _with_crossings_joined(lines)
    return [stretch for line in lines for stretch in _cut_at_corners(line.simplify(0.25))]


def _medial_axis(ground: shapely.Geometry) -> list[LineString]:
    rim = np.unique(shapely.get_coordinates(ground.boundary.segmentize(0.4)).round(3), axis=0)
    origin = rim[0].round(-3)  # Qhull squares coordinates, which loses centimetres in UTM.
    diagram = Voronoi(rim - origin)
    ridges, sites = np.array(diagram.ridge_vertices), rim[diagram.ridge_points[:, 0]]
    ends = diagram.vertices[ridges] + origin
    clearance = np.linalg.norm(ends - sites[:, None], axis=2)
    is_inside = shapely.contains_xy(ground, ends[..., 0], ends[..., 1]) & (ridges >= 0)
    kept = ends[(is_inside & (clearance > 0.8 * REACH)).all(axis=1)].round(2)
    return [line for line in shapely.linestrings(kept) if line.length] if len(kept) else []


def _merged(lines: Sequence[shapely.Geometry]) -> list[LineString]:
    return list(shapely.get_parts(shapely.line_merge(shapely.union_all(lines)))) if lines else []


def ends_of(line: LineString) -> tuple[Point, Point]:
    points = points_of(line)
    return rounded(points[0]), rounded(points[-1])


def degrees_of(lines: Sequence[LineString]) -> Counter[Point]:
    return Counter(end for line in lines for end in ends_of(line))


def _pruned(lines: list[LineString], shortest: float) -> list[LineString]:
    """Without side branches and loops that are shorter. Of a fork's twigs the longest stays."""
    while True:
        degrees, kept = degrees_of(lines), []
        left = degrees.copy()
        for line in sorted(lines, key=lambda line: line.length):
            tip, root = sorted(ends_of(line), key=degrees.__getitem__)
            is_twig = degrees[tip] == 1 and line.length < shortest
            is_loop = tip == root and line.length < 2 * shortest
            if left[root] > 2 and (is_twig or is_loop):
                left[root] -= 1 + is_loop
            else:
                kept.append(line)
        if len(kept) == len(lines):
            return lines
        lines = _merged(kept)


def _uncurled(lines: list[LineString]) -> list[LineString]:
    """A dead end bends towards the last door, where a doorway was left in a track."""
    degrees, straightened = degrees_of(lines), []
    for line in lines:
        points = points_of(line)
        for _ in range(2):
            if degrees[rounded(points[-1])] == 1:
                corners = simplified(points, 0.15)
                points = points[: points.index(_without_last_leg(corners)[-1]) + 1]
            points.reverse()
        straightened.append(line_through(points))
    return straightened


def _dead_ends(lines: list[LineString]) -> Iterator[tuple[Point, float | None, int]]:
    """Each with the heading out of it, unless the line is too short to tell, and its line."""
    degrees = degrees_of(lines)
    for index, line in enumerate(lines):
        for end, back in zip(ends_of(line), (4.0, line.length - 4.0), strict=True):
            if degrees[end] == 1:
                yield end, bearing(point_at(line, back), end) if line.length > 2 else None, index


def _bridged(lines: list[LineString], rooms: shapely.STRtree) -> list[LineString]:
    """A corridor goes on where a name came late, or where the tour went round through rooms."""
    ends, bridges, used = list(_dead_ends(lines)), [], set[Point]()
    if not ends:
        return _merged(lines)
    close = sorted(KDTree([end for end, *_ in ends]).query_pairs(_LONG_GAP))
    pairs = [(ends[one], ends[other]) for one, other in close]
    pairs.sort(key=lambda pair: math.dist(pair[0][0], pair[1][0]))
    for (one, out, own), (other, back, others) in pairs:
        bridge = LineString([one, other])
        if {one, other} & used or (own == others and lines[own].length < 4 * bridge.length):
            continue
        middle = line_through(part_of(bridge, 2.5, max(bridge.length - 2.5, 2.5)))
        is_free = bridge.length <= 5 or not len(rooms.query(middle, "intersects"))
        if is_free and _leads_to(one, out, other) and _leads_to(other, back, one):
            bridges.append(bridge)
            used |= {one, other}
    points = [(point, index) for index, line in enumerate(lines) for point in points_of(line)]
    tree = KDTree([point for point, _ in points])
    for end, out, own in ends:
        within = (points[n] for n in tree.query_ball_point(end, _SHORT_GAP, return_sorted=True))
        near = [point for point, index in within if index != own and _leads_to(end, out, point, 60)]
        if near and end not in used and all(distance_to(b, end) > 1 for b in bridges):
            bridges.append(LineString([end, min(near, key=lambda point: math.dist(end, point))]))
    return _merged([*lines, *bridges])


def _leads_to(end: Point, heading: float | None, point: Point, slack: float = 25) -> bool:
    if heading is None:
        return True
    aside = math.degrees(math.atan2(REACH, math.dist(end, point)))
    return abs(turn_between(heading, bearing(end, point))) < max(slack, aside)


def _with_crossings_joined(lines: list[LineString]) -> list[LineString]:
    """The shortest link between two junctions shrinks to its middle, until none is short."""
    kept = dict(enumerate(lines))
    arms = defaultdict(list)
    for index, line in kept.items():
        for end in ends_of(line):
            arms[end].append(index)
    queue = sorted((line.length, index) for index, line in kept.items())
    while queue and queue[0][0] <= _CROSSING:
        length, index = heappop(queue)
        link = kept.get(index)
        if link is None or link.length != length or min(len(arms[e]) for e in ends_of(link)) <= 2:
            continue
        middle, old = rounded(point_at(link, length / 2)), ends_of(kept.pop(index))
        meeting = [arm for end in old for arm in arms.pop(end, ()) if arm != index]
        arms[middle] += meeting
        for arm in meeting:
            kept[arm] = LineString(
                [middle if rounded(p) in old else p for p in points_of(kept[arm])]
            )
            heappush(queue, (kept[arm].length, arm))
    return list(kept.values())


def _cut_at_corners(line: LineString) -> Iterator[LineString]:
    steps, ruler = np.arange(1.5, line.length - 1.5, 0.25), Ruler(line)
    chords = (ruler.points_at(steps + step) for step in (-_CHORD, 0, _CHORD))
    turns = [
        (abs(turn_between(bearing(before, here), bearing(here, after))), metres)
        for before, here, after, metres in zip(*chords, steps.tolist(), strict=True)
    ]
    cuts: list[float] = []
    for turn, metres in sorted(turns, reverse=True):
        index = bisect(cuts, metres)
        beside = cuts[max(index - 1, 0) : index + 1]
        if turn >= _CORNER and all(abs(metres - cut) > _CHORD for cut in beside):
            cuts.insert(index, metres)
    for start, end in pairwise([0.0, *cuts, line.length]):
        yield line_through(ruler.between(start, end))
