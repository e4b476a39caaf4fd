"""Place names: from a side file, and each given only on entering."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agent.recordings._clock import instant
from agent.recordings._model import Moment, Problem, Recording
from agent.recordings._pictures import path_key
from agent.recordings._source import Source
from agent.recordings._table import read_table
from agent.recordings._times import DAY, Kind, Stamp, parse_times

_TOLERANCE = 5e-4
"""Times are written to the millisecond at best."""


@dataclass(frozen=True)
class _Mark:
    time: float
    place: str
    where: str


def is_side_file(path: Path) -> bool:
    return f".{path.name}".lower().endswith((".places.csv", ".places.xlsx"))


def find_side_file(path: Path) -> Path | None:
    """The side file of a recording, which is a file or a folder."""
    folder = path if path.is_dir() else path.parent
    files = {path_key(file.name): file for file in sorted(folder.iterdir()) if file != path}
    stems = (f"{path.stem}.places", f"{path.name}.places", "places")
    names = [stem + suffix for stem in stems for suffix in (".csv", ".xlsx")]
    return next((files[key] for key in map(path_key, names) if key in files), None)


def with_places(source: Source, side_file: Path | None, day_first: bool | None) -> Recording:
    marks, problems = _read_marks(side_file, source, day_first) if side_file else ([], [])

    def read() -> Iterator[Moment | Problem]:
        yield from problems
        # A name repeated on every row must not undo the side file's name one row later.
        yield from _entries_only(_marked(_entries_only(source.recording.read()), marks))

    return replace(source.recording, read=read)


def _read_marks(
    path: Path, source: Source, day_first: bool | None
) -> tuple[list[_Mark], list[Problem]]:
    table = read_table(path, ("time", "date", "image", "place"), "place", ("time", "place"))
    stamps = parse_times(table, day_first)
    by_clock = _colons_mean_clock([stamp for stamp in stamps if stamp], source)
    pictures = _picture_times(source)
    marks: list[_Mark] = []
    problems = list(table.problems)
    for row, stamp in zip(table.rows, stamps, strict=True):
        if not (place := row.words("place")):
            problems.append(Problem(row.where, "there is no place name; row left out"))
            continue
        try:
            if stamp and not row.text("image"):
                time = _time(stamp, source, by_clock, marks[-1].time if marks else -math.inf)
            else:
                time = _picture_time(row.text("image") or row["time"], pictures)
        except ValueError as error:
            problems.append(Problem(row.where, f"{error}; {place!r} left out"))
        else:
            marks.append(_Mark(time, place, row.where))
    return sorted(marks, key=lambda mark: mark.time), problems


def _colons_mean_clock(stamps: Sequence[Stamp], source: Source) -> bool:
    """10:05 is a time of day if most such times then fall within the recording."""
    zone = source.recording.utc_offset
    colons = [stamp for stamp in stamps if stamp.kind in (Kind.TWO_PARTS, Kind.THREE_PARTS)]
    if zone is None or not colons:
        return False
    as_clock = sum(source.start - 60 < _time(s, source, True) <= source.end for s in colons)
    as_elapsed = sum(source.start + s.seconds <= source.end for s in colons)
    return as_clock > 0 and (as_clock >= as_elapsed or as_clock > len(colons) / 2)


def _time(stamp: Stamp, source: Source, by_clock: bool, after: float = -math.inf) -> float:
    colons = stamp.kind in (Kind.TWO_PARTS, Kind.THREE_PARTS)
    if stamp.kind is Kind.ELAPSED or (colons and not by_clock):
        return source.start + stamp.seconds
    zone = source.recording.utc_offset
    if zone is None:
        raise ValueError("the recording has no clock, so give seconds or m:ss from the start")
    if stamp.kind is Kind.EPOCH:
        return stamp.seconds
    time = stamp.seconds * 60 - zone if stamp.kind is Kind.TWO_PARTS else stamp.utc(zone)
    if stamp.kind is not Kind.DATED:
        time += DAY * round((source.start - time) / DAY)
    return instant(source, time + zone, after) if stamp.zone is None else time


def _picture_times(source: Source) -> dict[str, list[float]]:
    """Each picture under every tail of its path, with and without its suffix."""
    times: dict[str, list[float]] = {}
    first = {path_key(name): time for name, time in reversed(source.pictures)}
    for name, time in first.items():
        for tail in _tails(name):
            for key in {tail, tail.rpartition(".")[0] or tail}:
                times.setdefault(key, []).append(time)
    return times


def _picture_time(name: str, pictures: dict[str, list[float]]) -> float:
    for tail in _tails(path_key(name)):
        if times := pictures.get(tail):
            if len(times) > 1:
                raise ValueError(f"{len(times)} pictures are called {name!r}, so add the folder")
            return times[0]
    raise ValueError(f"{name!r} is neither a time nor a picture of the recording")


def _tails(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[skip:]) for skip in range(len(parts))]


def _marked(
    items: Iterable[Moment | Problem], marks: Sequence[_Mark]
) -> Iterator[Moment | Problem]:
    waiting = deque(marks)
    for item in items:
        if isinstance(item, Moment):
            mark = None
            while waiting and waiting[0].time <= item.time + _TOLERANCE:
                if mark and mark.place != waiting[0].place:
                    yield Problem(mark.where, f"nothing was recorded in {mark.place!r}; left out")
                mark = waiting.popleft()
            if mark:
                item = replace(item, place=mark.place)
        yield item
    for late in waiting:
        yield Problem(late.where, f"{late.place!r} comes after the recording's end; left out")


def _entries_only(items: Iterable[Moment | Problem]) -> Iterator[Moment | Problem]:
    current = None
    for item in items:
        if isinstance(item, Moment) and item.place:
            previous, current = current, item.place.casefold()
            if current == previous:
                item = replace(item, place=None)
        yield item
