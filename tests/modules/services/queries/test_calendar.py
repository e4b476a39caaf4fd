from datetime import date

import pytest

from modules.services.queries._calendar import DAY, read_when

TODAY = date(2024, 5, 15)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "clock", "may_be_either"),
    [
        ("8:41", "08:41", True),
        ("8:41 p.m.", "20:41", False),
        ("16.25", "16:25", False),
        ("12:10 am", "00:10", False),
        ("a quarter to one", "12:45", True),
        ("ten minutes past nine", "09:10", True),
        ("ten oh five", "10:05", True),
        ("two thirty in the afternoon", "14:30", False),
        ("noon", "12:00", False),
        ("yesterday at 3pm", "15:00", False),
    ],
)
def test_a_time_of_day(text, clock, may_be_either):
    when = read_when(text)
    assert "{:02}:{:02}".format(*divmod(when.clock // 60, 60)) == clock
    assert (when.repeats < DAY) == may_be_either


@pytest.mark.parametrize(
    ("text", "fits", "does_not"),
    [
        ("yesterday's", "2024-05-14", "2024-05-15"),
        ("two days ago", "2024-05-13", "2024-05-14"),
        ("last friday", "2024-05-10", "2024-05-09"),
        ("last week", "2024-05-12", "2024-05-13"),
        ("the 14th of February 2025", "2025-02-14", "2024-02-14"),
        ("the twenty first of march", "2023-03-21", "2023-03-20"),
        ("2 March 2024", "2024-03-02", "2024-02-03"),
        ("New Year's Day", "2024-01-01", "2023-12-31"),
    ],
)
def test_a_day(text, fits, does_not):
    when = read_when(text)
    assert when.clock is None
    assert when.fits(date.fromisoformat(fits), TODAY)
    assert not when.fits(date.fromisoformat(does_not), TODAY)


@pytest.mark.parametrize("text", ["lunchtime", "two minutes", "8:75", "", "last"])
def test_what_is_neither_is_not_guessed(text):
    assert read_when(text) is None
