"""The many spellings of a time."""

import re
import statistics
import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import Enum, auto
from itertools import pairwise

from agent.recordings._model import RecordingError
from agent.recordings._table import Row, Table

DAY = 86_400
EPOCH_SIZED = 1e8
"""Three years: no tour lasts that long, and no clock that was set reads less."""

_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = 25_569
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_COLONS = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
_COMPACT = re.compile(r"((?:19|20)\d{6})[_-]?(\d{6})")


class Kind(Enum):
    DATED = auto()
    """A date and a time. Without a zone, the seconds count as if it were UTC."""
    EPOCH = auto()
    ELAPSED = auto()
    TIME_OF_DAY = auto()
    TWO_PARTS = auto()
    """8:38, taken as minutes and seconds, though it may be hours and minutes."""
    THREE_PARTS = auto()
    """0:08:38, either a time of day or a time since the start."""


@dataclass(frozen=True)
class Stamp:
    kind: Kind
    seconds: float
    zone: int | None = None

    @classmethod
    def of(cls, moment: datetime) -> "Stamp":
        zone = moment.utcoffset()
        seconds = (moment.replace(tzinfo=None) - _EPOCH).total_seconds()
        return cls(Kind.DATED, seconds, None if zone is None else int(zone.total_seconds()))

    def utc(self, default_zone: int) -> float:
        return self.seconds - (default_zone if self.zone is None else self.zone)


def offset_at(epoch: float) -> int | None:
    """This machine's offset from UTC at that instant, or None if it is no clock reading."""
    if epoch < EPOCH_SIZED:
        return None
    return Stamp.of(datetime.fromtimestamp(epoch, UTC).astimezone()).zone


def parse_times(table: Table, day_first: bool | None) -> list[Stamp | None]:
    """The `time` of each row, joined to its `date` if any. None where it cannot be read."""
    texts = [_time_text(row) for row in table.rows]
    if day_first is None:
        day_first = _date_order(table.rows, texts)
    numbers: dict[int, float] = {}
    for index, (row, text) in enumerate(zip(table.rows, texts, strict=True)):
        with suppress(ValueError):
            if not _COMPACT.fullmatch(text):
                numbers[index] = table.number(row, "time")
    numeric = dict(zip(numbers, _numeric(list(numbers.values())), strict=True))
    return [
        numeric[index] if index in numeric else _written(text, day_first)
        for index, text in enumerate(texts)
    ]


def _time_text(row: Row) -> str:
    time = row["time"].lstrip("'")
    if row["date"] and re.match(r"\d{1,2}:\d\d", time):
        return f"{row['date']} {time}"
    return time


def _date_order(rows: Sequence[Row], texts: Sequence[str]) -> bool:
    """Whether the day comes first, going by the dates that can be read only one way."""
    votes: Counter[bool] = Counter()
    doubtful = None
    for row, text in zip(rows, texts, strict=True):
        if match := _NUMERIC_DATE.search(text):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                votes[first > 12] += 1
            elif first != second and 0 < min(first, second) <= 12:
                doubtful = doubtful or (row.where, text)
    if doubtful and len(votes) != 1:
        raise RecordingError(
            f"{doubtful[0]}: the date in {doubtful[1]!r} can be read two ways; "
            "pass --day-first or --month-first"
        )
    return votes[True] >= votes[False]


def _numeric(values: Sequence[float]) -> list[Stamp | None]:
    """Judge a column of numbers as a whole, so that one glitch cannot change its meaning."""
    if not values:
        return []
    middle = statistics.median_high(values)
    steps = [b - a for a, b in pairwise(values) if b > a]
    # Spreadsheets count days. As seconds, these rows would be absurdly close together.
    crowded = steps and (statistics.median(steps) < 0.005 or sum(steps) < 0.5)
    if 36_526 < middle < 73_050 and crowded:
        kind, values = Kind.DATED, [round((v - _SPREADSHEET_EPOCH) * DAY, 3) for v in values]
    elif middle < EPOCH_SIZED:
        kind = Kind.ELAPSED
    else:
        per_second = next((unit for unit in (1, 1e3, 1e6) if middle / unit < 1e11), 1e9)
        kind, values = Kind.EPOCH, [value / per_second for value in values]
    return [Stamp(kind, value) if abs(value) < 1e11 else None for value in values]


def _written(text: str, day_first: bool) -> Stamp | None:
    if match := _COLONS.fullmatch(text):
        seconds = int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))
        if match[1]:
            return Stamp(Kind.THREE_PARTS, seconds)
        return Stamp(Kind.TWO_PARTS if match[3].isdigit() else Kind.ELAPSED, seconds)
    if match := _COMPACT.fullmatch(text):
        text = f"{match[1]}T{match[2]}"
    if not any(character.isdigit() for character in text):
        return None
    try:
        stamp = Stamp.of(datetime.fromisoformat(text))
    except ValueError:
        return _free_form(text, day_first)
    return stamp if _plausible(stamp) else None


def _free_form(text: str, day_first: bool) -> Stamp | None:
    from dateutil import parser

    def year_first(match: re.Match[str]) -> str:
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        return f"{int(match[4]) % 100 + 2000 if len(match[4]) == 2 else match[4]}-{month}-{day}"

    # dateutil silently swaps a day and month that do not fit, so the order is settled here.
    text = _NUMERIC_DATE.sub(year_first, text, count=1)
    text = re.sub(r"^(\d{4})[:./](\d\d?)[:./](\d\d?)", r"\1-\2-\3", text)
    text = re.sub(r"(?<=[ T_])(\d\d?)([.-])(\d\d)\2(\d\d)\b", r"\1:\3:\4", text)
    # It also reads UTC+2 the POSIX way, as two hours behind.
    text = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text).replace("_", " ")
    if (month := re.search(r"\d{4}-(\d\d?)-\d", text)) and int(month[1]) > 12:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Two defaults show which parts the text left out. Zone abbreviations are not
            # unique, so such times count as written without a zone.
            one, other = (
                parser.parse(text, default=default, tzinfos=lambda _, offset: offset)
                for default in (_EPOCH, datetime(1972, 3, 3))
            )
            stamp = Stamp.of(one)
    except (ValueError, OverflowError):
        return None
    if one == other:
        return stamp if _plausible(stamp) else None
    if one.date() == _EPOCH.date() and re.search(r":|[ap]\.?m", text, re.IGNORECASE):
        return replace(stamp, kind=Kind.TIME_OF_DAY)
    return None


def _plausible(stamp: Stamp) -> bool:
    return -DAY <= stamp.seconds < 1e11
