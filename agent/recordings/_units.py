"""The units of a table's poses, where its header does not give them."""

import cmath
import math
import statistics
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from agent.recordings._model import Pose, Problem, RecordingError

_DEGREE = math.pi / 180
_FULL_TURN = math.tau + 0.02
"""With room for rounding."""
_FASTEST_IN_METRES = 8
_SPEEDS = {"centimetres": (0.01, 0.08, 2.0), "millimetres": (0.001, 0.1, 3.0)}
"""The scale, and the least and greatest speed in metres a second that a tour in it can have."""
_EARTH_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137, 0.00669438

_Poses = list[Pose | None]
_Track = list[tuple[float, Pose]]


class _Stride(NamedTuple):
    """Two successive steps that are alike, as those of a glitch, a restart or jitter are not."""

    way: complex
    speed: float
    yaw: float | None


def in_metres_and_radians(
    poses: _Poses,
    times: Sequence[float],
    written: Mapping[str, float],
    is_geographic: bool,
    where: str,
) -> tuple[_Poses, list[Problem]]:
    """Also says what was inferred. Columns with a `written` unit have been scaled already."""
    scales, notes = {}, []
    try:
        track = _track(poses, times)
        if is_geographic:
            poses = _projected(poses)
        elif length := written.get("x") or written.get("y"):
            scales = {"x": length, "y": length}
        elif _is_geographic(track):
            poses = _projected(_longitude_first(poses))
            notes.append("x and y are taken as geographic coordinates")
        elif unit := _length_unit(track):
            scales = dict.fromkeys("xy", _SPEEDS[unit][0])
            notes.append(f"x and y are taken as {unit}, going by the speed; else write 'x (m)'")
        if scales and statistics.median(map(abs, _column(poses, "z") or [0.0])) > 5:
            scales["z"] = scales["x"]
        poses = _scaled(poses, scales, written)

        in_degrees = written.get("yaw") == _DEGREE
        if "yaw" not in written and (in_degrees := _yaw_in_degrees(poses, times)):
            notes.append("angles are taken as degrees; else write 'yaw (rad)'")
    except ValueError as error:
        raise RecordingError(f"{where}: {error}") from None
    tilts = [name for name in ("pitch", "roll") if name not in written]
    if in_degrees:
        poses = _scaled(poses, dict.fromkeys(("yaw", *tilts), _DEGREE), written)
    elif any(_exceeds_a_turn(_column(poses, name)) for name in tilts):
        poses = _scaled(poses, dict.fromkeys(tilts, _DEGREE), written)
        notes.append("pitch and roll are taken as degrees; else write 'pitch (rad)'")
    return poses, [Problem(where, note) for note in notes]


def _column(poses: Iterable[Pose | None], name: str) -> list[float]:
    return [value for pose in poses if pose and (value := getattr(pose, name)) is not None]


def _scaled(poses: _Poses, scales: Mapping[str, float], written: Mapping[str, float]) -> _Poses:
    scales = {name: scale for name, scale in scales.items() if name not in written}

    def scaled(pose: Pose) -> Pose:
        values = {name: getattr(pose, name) for name in scales}
        return replace(pose, **{n: v * scales[n] for n, v in values.items() if v is not None})

    return [pose and scaled(pose) for pose in poses] if scales else poses


def _track(poses: _Poses, times: Sequence[float]) -> _Track:
    """Poses about a second apart or more, as closer ones show mostly noise and rounded times."""
    track: _Track = []
    for time, pose in zip(times, poses, strict=True):
        if pose and (not track or time - track[-1][0] >= 0.9):
            track.append((time, pose))
    return track


def _way(start: Pose, end: Pose) -> complex:
    return complex(end.x - start.x, end.y - start.y)


def _strides(track: _Track) -> list[_Stride]:
    strides = []
    for (start, a), (_, b), (end, c) in zip(track, track[1:], track[2:], strict=False):
        if first := _way(a, b):
            change = _way(b, c) / first
            if 1 / 3 < abs(change) < 3 and abs(cmath.phase(change)) < 1:
                strides.append(_Stride(_way(a, c), abs(_way(a, c)) / (end - start), b.yaw))
    return strides


def _speed(track: _Track) -> float:
    """That at which most of the way was covered, so that standing does not count."""
    strides = sorted(_strides(track), key=lambda stride: stride.speed)
    if len(strides) >= 3:
        # A few wild poses may happen to lie in a row, and must not outweigh the tour.
        longest = sorted(abs(stride.way) for stride in strides)[-1 - min(len(strides) // 3, 5)]
        covered = list(accumulate(min(abs(stride.way), longest) for stride in strides))
        return strides[bisect_left(covered, covered[-1] / 2)].speed
    steps = (abs(_way(a, b)) / (end - start) for (start, a), (end, b) in pairwise(track))
    speeds = sorted(filter(None, steps))
    return speeds[len(speeds) // 4] if strides or len(speeds) >= 3 else 0.0


def _extent(track: _Track) -> float:
    """Without the outermost tenth, where wild poses lie."""
    spare, poses = len(track) // 10, [pose for _, pose in track]
    axes = (sorted(_column(poses, name)) for name in "xy")
    return math.hypot(*(values[-1 - spare] - values[spare] for values in axes))


def _length_unit(track: _Track) -> str | None:
    """None for metres."""
    speed = _speed(track)
    # A sketch whose times merely count its rows is fast too, but would shrink to nothing.
    if speed <= _FASTEST_IN_METRES or _extent(track) < 100:
        return None
    units = [unit for unit, (scale, low, high) in _SPEEDS.items() if low <= speed * scale <= high]
    if len(units) != 1:
        fits = f"fits both {' and '.join(units)}" if units else "is too fast for a tour"
        raise ValueError(
            f"x and y change by {speed:.0f} a second, which {fits}; "
            "write the unit in the header, as 'x (m)', 'x (cm)' or 'x (mm)'"
        )
    return units[0]


def _centre(poses: Sequence[Pose | None]) -> tuple[float, float]:
    return statistics.median_low(_column(poses, "x")), statistics.median_low(_column(poses, "y"))


def _is_geographic(track: _Track) -> bool:
    """Whether it travels at a walking pace if x and y are degrees, and else not at all."""
    track = [(time, pose) for time, pose in track if pose.x or pose.y]
    if not 5e-7 < _speed(track) < 1e-4 or not 1e-5 < _extent(track) < 0.05:
        return False
    near, far = sorted(map(abs, _centre([pose for _, pose in track])))
    # The jitter of a robot that stands still is as slow, but leads nowhere.
    return near <= 90 and 1 < far <= 180 and len(_strides(track)) >= len(track) / 4


def _longitude_first(poses: _Poses) -> _Poses:
    x, y = _centre(poses)
    if max(abs(x), abs(y)) <= 90:
        raise ValueError(
            f"x and y ({x:g}, {y:g}) look like latitude and longitude, and the wrong order would "
            "swap left and right; name the columns 'latitude' and 'longitude', or write 'x (m)'"
        )
    return poses if abs(x) > 90 else [pose and replace(pose, x=pose.y, y=pose.x) for pose in poses]


def _projected(poses: _Poses) -> _Poses:
    """From longitude and latitude to metres east and north of the tour's middle, on WGS 84."""
    # A receiver without a fix writes zeros.
    poses = [pose if pose and (pose.x or pose.y) else None for pose in poses]
    if not any(poses):
        return poses
    longitude, latitude = _centre(poses)
    if abs(latitude) > 90 or abs(longitude) > 360:
        raise ValueError(f"latitude {latitude:g} and longitude {longitude:g} are not in degrees")
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude * _DEGREE) ** 2
    east = _DEGREE * _EARTH_RADIUS * math.cos(latitude * _DEGREE) / flattening**0.5
    north = _DEGREE * _EARTH_RADIUS * (1 - _ECCENTRICITY_SQUARED) / flattening**1.5
    return [
        p and replace(p, x=math.remainder(p.x - longitude, 360) * east, y=(p.y - latitude) * north)
        for p in poses
    ]


def _exceeds_a_turn(angles: Sequence[float]) -> bool:
    """A few wild values among others that could be radians do not count."""
    beyond = sum(abs(angle) > _FULL_TURN for angle in angles)
    within = sum(0 < abs(angle) <= _FULL_TURN for angle in angles)
    return beyond > (max(1, within / 50) if within else 0)


def _yaw_in_degrees(poses: _Poses, times: Sequence[float]) -> bool:
    track, yaws = _track(poses, times), _column(poses, "yaw")
    is_large = _exceeds_a_turn(yaws)
    headings = [(cmath.phase(s.way), s.yaw) for s in _strides(track) if s.yaw is not None]

    def mean_error(scale: float) -> complex:
        return sum(cmath.rect(1, yaw * scale - way) for way, yaw in headings) / len(headings)

    if len(headings) >= (2 if is_large else 10):
        # The right unit predicts the direction of travel better than the other, and than none.
        errors = {scale: mean_error(scale) for scale in (0, 1, _DEGREE, -_DEGREE)}
        misfits = [{scale: 1 - abs(error) for scale, error in errors.items()}]  # At any mounting.
        if is_large:
            misfits.append({scale: 1 - error.real for scale, error in errors.items()})
        for misfit in misfits:
            best, second = sorted(misfit, key=misfit.__getitem__)[:2]
            if best and misfit[best] < min(misfit[second] / 2 - 1e-6, 0.5):
                if best > 0:
                    return best == _DEGREE
                if is_large and misfit is misfits[0]:
                    raise ValueError(
                        "yaw is in degrees and turns against the direction of travel, as a "
                        "compass does; give it anticlockwise from +x, which is 90 less the bearing"
                    )
    if not is_large:
        return False
    # Radians that count on past a full turn start within one, and change smoothly.
    spaced = _column((pose for _, pose in track), "yaw")
    turns = [abs(b - a) for a, b in pairwise(spaced) if a != b]
    if sum(turn > math.pi for turn in turns) > max(1, len(turns) / 10):
        return True
    if all(yaw % 15 == 0 and abs(yaw) <= 360 for yaw in yaws):
        return True
    if abs(yaws[0]) <= _FULL_TURN and sum(turn <= math.pi for turn in turns) > 1:
        return False
    raise ValueError(
        f"yaw reaches {max(yaws, key=abs):g}, and the path does not show whether that is degrees "
        "or radians; write the unit in the header, as 'yaw (deg)' or 'yaw (rad)'"
    )
