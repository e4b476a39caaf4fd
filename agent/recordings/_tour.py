"""A tour folder: tour.csv and the pictures that it names."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path

from agent.recordings._camera import read_camera
from agent.recordings._clock import ClockChanges, clock_of, local_clock, with_zones
from agent.recordings._model import Moment, Pose, Problem, Recording, RecordingError
from agent.recordings._order import fix_times
from agent.recordings._pictures import (
    PictureError,
    PictureFolder,
    checked_depth,
    checked_picture,
    path_key,
)
from agent.recordings._source import Source, fingerprint
from agent.recordings._table import Row, Table, read_table
from agent.recordings._times import DAY, Kind, Stamp, parse_times
from agent.recordings._units import in_metres_and_radians
from modules.protocols.limits import FARTHEST, LONGEST_NAME

TOUR_FILE = "tour.csv"
TOUR_FILES = (TOUR_FILE, "tour.xlsx")
SIMULATED_MARKER = "SIMULATED.txt"

_POSE = ("x", "y", "yaw", "z", "pitch", "roll")
_COLUMNS = ("time", "date", *_POSE, "longitude", "latitude", "place", "image", "depth", "seen")
_UNDATED = 946_684_800
_SEEN_SEPARATOR = re.compile(r"[|;]|(?<=[\d%)]), ?(?=[^\W\d])")
_SEEN_ITEM = re.compile(r"(.*?[^\W\d].*?)[ :=(]+(-?\d*[.,]?\d+(?:[eE]-?\d+)?) ?(%?)\)?")

_Seen = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class _Entry:
    row: Row
    stamp: Stamp | None
    pose: Pose | None
    seen: _Seen
    faults: list[str]

    def identity(self) -> object:
        # Rounded, as spreadsheets keep fewer digits; adding 0.0 turns -0.0 into 0.0.
        values = astuple(self.pose) if self.pose else ()
        return (
            self.stamp and round(self.stamp.utc(0) * 1000),
            [None if value is None else round(value, 6) + 0.0 for value in values],
            [(label.casefold(), round(probability, 6)) for label, probability in self.seen],
            [path_key(self.row.text(column)).rpartition("/")[2] for column in ("image", "depth")],
        )


def open_tour(path: Path, day_first: bool | None) -> Source:
    table = read_table(path, _COLUMNS, "time")
    folder = path.absolute().parent
    problems = list(table.problems)
    stamps = _one_kind(table, parse_times(table, day_first), problems)
    is_geographic = _has(table, "latitude", "longitude") and not _has(table, "x", "y")
    entries = _entries(table, stamps, is_geographic, problems)

    kind = next(filter(None, stamps)).kind
    stamps = [entry.stamp for entry in entries]
    if kind is Kind.DATED:
        stamps = with_zones(stamps)
    times, notes = fix_times([stamp.utc(0) if stamp else None for stamp in stamps])
    zone: int | None = None
    changes: ClockChanges = ()
    if kind is Kind.DATED:
        zone, changes = clock_of(stamps, times, notes)
    elif kind is Kind.EPOCH:
        zone, changes = local_clock(times[0], times[-1])
    for index, note in notes.items():
        entries[index].faults.append(note)

    poses, guesses = in_metres_and_radians(
        [entry.pose for entry in entries], times, table.scales, is_geographic, path.name
    )
    problems += guesses
    entries = [replace(entry, pose=pose) for entry, pose in zip(entries, poses, strict=True)]

    identity = [entry.identity() for entry in entries]
    if kind is Kind.DATED and all(e.stamp.zone is None for e in entries if e.stamp):
        # Changes alter the rows' spacing, which the stamps do not show.
        identity += [round(elapsed) for elapsed, _ in changes]
    if zone is None and not any(entry.pose for entry in entries):
        # Counted seconds and numbered file names are alike in any two such tours.
        identity += _picture_hashes(folder, entries)

    recording = Recording(
        name=folder.resolve().name if path.name.lower() in TOUR_FILES else path.stem,
        fingerprint=fingerprint(identity),
        read=partial(_read, folder, entries, times, problems),
        length=len(entries),
        utc_offset=zone,
        clock_changes=changes,
        camera=read_camera(folder / "camera.json", problems),
        simulated=(folder / SIMULATED_MARKER).is_file(),
    )
    pictures = [(e.row["image"], t) for e, t in zip(entries, times, strict=True) if e.row["image"]]
    return Source(recording, times[0], times[-1], pictures)


def _has(table: Table, *columns: str) -> bool:
    return any(all(map(row.text, columns)) for row in table.rows)


def _picture_hashes(folder: Path, entries: Sequence[_Entry]) -> list[str]:
    files, hashes = PictureFolder(folder), []
    for name in filter(None, (entry.row.text("image") for entry in entries)):
        with suppress(PictureError):
            hashes.append(hashlib.sha256(files.read(name)).hexdigest())
    return hashes


def _one_kind(
    table: Table, stamps: Sequence[Stamp | None], problems: list[Problem]
) -> list[Stamp | None]:
    """Settle what 8:38 and 0:08:38 mean here, and drop times unlike most of the others."""
    colons = (Kind.TWO_PARTS, Kind.THREE_PARTS)
    first = next((s for s in stamps if s and s.kind in colons), None)
    # Stopwatches start near zero.
    of_day = first and first.seconds >= (60 if first.kind is Kind.TWO_PARTS else 3600)
    of_day = of_day and all(s.seconds < 1440 for s in stamps if s and s.kind is Kind.TWO_PARTS)
    settled: list[Stamp | None] = []
    day, previous = _UNDATED, 0.0
    for stamp in stamps:
        if stamp and stamp.kind in colons:
            scale = 60 if of_day and stamp.kind is Kind.TWO_PARTS else 1
            stamp = Stamp(Kind.TIME_OF_DAY if of_day else Kind.ELAPSED, stamp.seconds * scale)
        if stamp and stamp.kind is Kind.TIME_OF_DAY:
            if previous - stamp.seconds > 0.75 * DAY:
                day += DAY
            previous = stamp.seconds
            stamp = replace(stamp, seconds=day + stamp.seconds)
        settled.append(stamp)

    kinds = Counter(stamp.kind for stamp in settled if stamp)
    row = table.rows[0]
    if kinds.total() < len(stamps) / 2:
        row = next(r for r, stamp in zip(table.rows, settled, strict=True) if not stamp)
        raise RecordingError(
            f"{row.where}: {row['time']!r} cannot be read as a time, nor can most other rows; "
            "use ISO 8601 (2024-05-14T08:38:00) or seconds, or check --day-first/--month-first"
        )
    kind = kinds.most_common(1)[0][0]
    settled = [stamp if stamp and stamp.kind is kind else None for stamp in settled]
    if kind is not Kind.TIME_OF_DAY:
        return settled
    what = f"{row['time']!r} is taken as a time of day; with no date, the tour is put on 2000-01-01"
    problems.append(Problem(row.where, what))
    return [stamp and replace(stamp, kind=Kind.DATED) for stamp in settled]


def _entries(
    table: Table, stamps: Sequence[Stamp | None], is_geographic: bool, problems: list[Problem]
) -> list[_Entry]:
    scored = any(re.search(r"\d", row["seen"]) for row in table.rows)
    columns = ("longitude", "latitude", *_POSE[2:]) if is_geographic else _POSE
    last = max(index for index, stamp in enumerate(stamps) if stamp)
    entries = []
    for index, (row, stamp) in enumerate(zip(table.rows, stamps, strict=True)):
        faults: list[str] = []
        pose = _pose(table, row, columns, faults)
        seen = _seen(row.words("seen"), scored, faults)
        if stamp is None:
            fault = f"time {row['time']!r} cannot be read" if row["time"] else "there is no time"
            # Numbers alone below the last time are a spreadsheet's totals, not a pose.
            if not (seen or row.text("place") or row.text("image") or (pose and index < last)):
                problems.append(Problem(row.where, f"{fault}; row left out"))
                continue
            faults.append(f"{fault}; time taken from nearby rows")
        entries.append(_Entry(row, stamp, pose, seen, faults))
    return entries


def _pose(table: Table, row: Row, columns: Sequence[str], faults: list[str]) -> Pose | None:
    if not any(row[column] for column in columns):
        return None
    values, errors = {}, []
    for field, column in zip(_POSE, columns, strict=True):
        if row[column] or field in ("x", "y"):
            try:
                if abs(value := table.number(row, column)) > FARTHEST:
                    raise ValueError(f"{column} {row[column]!r} is too large")
                values[field] = value
            except ValueError as error:
                errors.append(str(error) if row[column] else f"{column} is missing")
    pose = Pose(**values) if "x" in values and "y" in values else None
    if errors:
        faults.append(f"{', '.join(errors)}; {'value' if pose else 'pose'} left out")
    return pose


def _seen(cell: str, scored: bool, faults: list[str]) -> _Seen:
    """In a column with no probabilities at all, bare labels are certain."""
    seen = []
    for item in filter(None, map(str.strip, _SEEN_SEPARATOR.split(cell))):
        if len(item) > LONGEST_NAME:
            faults.append(f"seen {item[:20]!r}... has over {LONGEST_NAME} characters; left out")
            continue
        label, probability = item, math.nan if scored else 1.0
        if match := _SEEN_ITEM.fullmatch(item):
            label = match[1]
            probability = float(match[2].replace(",", ".")) / (100 if match[3] else 1)
        if 0 <= probability <= 1:
            seen.append((label, probability))
        else:
            faults.append(f"seen {item!r} is not a label and a probability from 0 to 1; left out")
    return tuple(seen)


def _read(
    folder: Path, entries: Sequence[_Entry], times: Sequence[float], problems: Sequence[Problem]
) -> Iterator[Moment | Problem]:
    yield from problems
    files = PictureFolder(folder)
    for entry, time in zip(entries, times, strict=True):
        row = entry.row
        yield from (Problem(row.where, fault) for fault in entry.faults)
        # Turning a picture would part it from its depth.
        check_image = partial(checked_picture, upright=not row.text("depth"))
        loaded = {}
        for column, check in (("image", check_image), ("depth", checked_depth)):
            if name := row.text(column):
                try:
                    loaded[column] = check(files.read(name))
                except PictureError as error:
                    yield Problem(row.where, f"{column} {name} {error}; left out")
        place = row.words("place") or None
        yield Moment(time, entry.pose, place, loaded.get("image"), loaded.get("depth"), entry.seen)
