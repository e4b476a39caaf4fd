"""Reading the days and times of day in a span: "ten past nine", "last Friday morning"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

from modules.services.names.quantities import read_ordinal, read_quantity
from modules.services.names.words import fold, read_number

HOUR, DAY = 3600, 86_400
_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 24)}
_SPELT_OUT = {
    r"\b([ap])\.? ?m\b\.?": r"\1m",
    r"(?<=\d)([ap]m)\b": r" \1",
    r"['’]s\b|['’,]|\bo['’ ]?clock": "",
    r"\b(the|on|at|in|of|about|around|minutes?(?= past| to| after))\b": "",
    r"\b(noon|midday)\b": "12:00 pm",
    r"\bmidnight\b": "12:00 am",
    r"\btonight\b": "today night",
    r"\blast night\b": "yesterday night",
    r"\bthis (?=morning|afternoon|evening)": "today ",
    r"\bchristmas eve\b": "december 24",
    r"\bchristmas( day)?\b": "december 25",
    r"\bnew years? eve\b": "december 31",
    r"\bnew years?( day)?\b": "january 1",
    r"\bhalloween\b": "october 31",
}
_DAYS_AGO = {"today": 0, "yesterday": 1, "day before yesterday": 2, "tomorrow": -1}
_DEFAULTS = (2000, 1, 1), (2004, 3, 9)

DayTest = Callable[[date, date], bool]
"""Whether the first is a day that was meant, if the second is today."""


@dataclass(frozen=True)
class When:
    fits: DayTest | None = None
    is_period: bool = False
    """All the days that fit are meant, as in "last week", and not just the latest."""
    clock: int | None = None
    """Seconds past midnight."""
    length: int = 60
    repeats: int = DAY
    """Half a day, if the clock may be am or pm."""


@lru_cache(maxsize=256)
def read_when(text: str) -> When | None:
    """None unless every word is read."""
    plain = fold(text).replace("-", " ") if not re.search(r"\d-\d", text) else fold(text)
    for pattern, replacement in _SPELT_OUT.items():
        plain = re.sub(pattern, replacement, plain)
    marks = [word for word in plain.split() if word in ("am", "pm", *_PARTS)]
    said = [word for word in plain.split() if word not in marks]
    # The time of day stands at one end, and the rest is the day.
    splits = [(said, said[:0]), (said[:0], said)]
    splits += [p for n in range(1, len(said)) for p in ((said[:n], said[n:]), (said[n:], said[:n]))]
    for time, day in splits:
        clock, (fits, is_period) = _clock(time), _days(day) if day else (None, False)
        if (time and clock is None) or (day and not fits):
            continue
        if clock is not None and marks:
            is_early = marks[0] in ("am", "morning") or (marks[0] == "night" and clock < 5 * HOUR)
            return When(fits, is_period, clock % (DAY // 2) + (0 if is_early else DAY // 2))
        if clock is not None:
            return When(fits, is_period, clock, 60, DAY // 2 if HOUR <= clock < 13 * HOUR else DAY)
        if marks and marks[0] in _PARTS:
            start, end = _PARTS[marks[0]]
            return When(fits, is_period, start * HOUR, (end - start) * HOUR)
        return When(fits, is_period) if fits else None
    return None


def _clock(said: list[str]) -> int | None:
    hour: int | None
    if found := re.fullmatch(r"(\d\d?)[:.](\d\d)", " ".join(said)):
        hour, minute = int(found[1]), int(found[2])
    elif link := next((word for word in ("past", "after", "to") if word in said), None):
        before = tuple(word for word in said[: said.index(link)] if word != "a")
        minutes = {"half": 30, "quarter": 15}.get(" ".join(before)) or read_number(before)
        hour = read_number(tuple(said[said.index(link) + 1 :]))
        if minutes is None or hour is None:
            return None
        hour, minute = divmod((hour or 24) * 60 + (-minutes if link == "to" else minutes), 60)
        hour = hour or 12
    elif (number := read_number(tuple(said))) is not None:
        hour, minute = divmod(number, 100) if number > 24 else (number, 0)
    else:
        return None
    return hour % 24 * HOUR + minute * 60 if hour <= 24 and minute < 60 else None


def _days(said: list[str]) -> tuple[DayTest | None, bool]:
    from dateutil.easter import easter

    text, back = " ".join(said), int(said[0] == "last")
    ago = _DAYS_AGO.get(text)
    if said[-1] == "ago" and (size := {"day": 1, "week": 7}.get("".join(said[-2:-1]).rstrip("s"))):
        count = read_quantity(" ".join(said[:-2]).replace("a", "one", said[:-2] == ["a"]))
        ago = round(count.value * size) if count else None
    if ago is not None:
        return lambda day, today: (today - day).days == ago, False
    periods: dict[str, DayTest] = {
        "week": lambda day, today: (_monday(today) - _monday(day)).days == 7 * back,
        "weekend": lambda day, today: day.weekday() > 4 and 0 <= (today - day).days < 7,
        "month": lambda d, today: (today.year - d.year) * 12 + today.month - d.month == back,
        "year": lambda day, today: today.year - day.year == back,
        "easter": lambda day, today: day == easter(day.year),
    }
    rest = said[said[0] in ("last", "this") :]
    if len(rest) == 1 and rest[0] in periods:
        return periods[rest[0]], True
    return _date(rest) if rest else (None, False)


def _date(said: list[str]) -> tuple[DayTest | None, bool]:
    from dateutil import parser

    if len(said) == 1 and (weekday := parser.parserinfo().weekday(said[0])) is not None:
        return lambda day, today: day.weekday() == weekday, False
    text = " ".join(f"{n}th" if w.isalpha() and (n := read_ordinal(w)) else w for w in said)
    text = re.sub(r"\b([23])0th (\d)th", r"\1\2th", text)
    if re.search(r":|\b\d\d?\.\d\d(?!\.)\b", text):
        return None, False
    try:
        # What two different defaults agree on was said.
        one, other = (parser.parse(text, default=datetime(*day)) for day in _DEFAULTS)
    except (ValueError, OverflowError):
        return None, False
    given = [
        part for part in ("year", "month", "day") if getattr(one, part) == getattr(other, part)
    ]
    if not given or one.hour or one.minute:
        return None, False
    return lambda day, _: all(getattr(day, p) == getattr(one, p) for p in given), "day" not in given


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())
