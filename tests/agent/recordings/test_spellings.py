"""One tour as people and spreadsheets save it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.recordings import Pose, RecordingError

TOUR = (
    "time,x,y,yaw,place,image,seen\n"
    "2024-05-14T13:38:00,0.25,-1.5,0.125,café,rgb/a.jpg,chair 0.9|plant 0.3\n"
    "2024-05-14T13:38:02,1.125,-0.0,3.1,,,\n"
    "2024-05-14T13:38:05,12,2.75,-0.5,dining area,rgb/b.jpg,cup 0.5\n"
)


def dated(pattern):
    return re.sub(r"2024-05-14T13:38:(\d\d)", pattern, TOUR)


def header(change):
    first, rest = TOUR.split("\n", 1)
    return f"{change(first)}\n{rest}"


SPELLINGS = {
    "semicolons": TOUR.replace(",", ";"),
    "tabs": TOUR.replace(",", "\t"),
    "decimal commas": re.sub(r"(\d)\.(\d)", r"\1,\2", TOUR.replace(",", ";")),
    "quoted decimal commas": re.sub(r"(?<=,)(-?\d+)\.(\d+)", r'"\1,\2"', TOUR),
    "bom": TOUR.encode("utf-8-sig"),
    "utf-16": TOUR.encode("utf-16"),
    "windows-1252": TOUR.encode("cp1252"),
    "decomposed accents": TOUR.replace("é", "e\u0301"),
    "crlf": TOUR.replace("\n", "\r\n"),
    "cr": TOUR.replace("\n", "\r"),
    "padding": TOUR.replace(",", " , "),
    "header case": header(str.title),
    "other header names": header(lambda h: h.replace("time", "Timestamp").replace("yaw", "theta")),
    "blank rows": "\n" + TOUR.replace("\n", "\n,,,,,,\n\n"),
    "title": "Tour of the office, second time,,,,,\n\n" + TOUR,
    "sep line": "sep=;\n" + TOUR.replace(",", ";"),
    "comment": TOUR + "# checked by Kim\n",
    "trailing commas": TOUR.replace("\n", ",\n"),
    "short rows": TOUR.replace(",,,\n", "\n"),
    "n/a": TOUR.replace(",,,\n", ",N/A,NULL,-\n"),
    "minus sign": TOUR.replace(",-", ",−"),
    "negatives in brackets": re.sub(r",-([\d.]+)", r",(\1)", TOUR),
    "trailing minus": re.sub(r",-([\d.]+)", r",\1-", TOUR),
    "full-width digits": TOUR.replace("0.25", "０．２５"),
    "units row": header(lambda h: f"{h}\n,m,m,[rad],-,-,-"),
    "rule under the header": header(lambda h: f"{h}\n---,---,---"),
    "markdown fence": f"```csv\n{TOUR}```\n",
    "nul and colour codes": TOUR.replace("café", "\x1b[32mcafé\x1b[0m\0"),
    "backslashes": TOUR.replace("rgb/", ".\\RGB\\"),
    "drive letter": TOUR.replace("rgb/", "C:\\Users\\Kim\\walk\\rgb\\"),
    "space before time": dated(r"2024-05-14 13:38:\1"),
    "zulu": dated(r"2024-05-14T13:38:\1.000Z"),
    "american": dated(r"5/14/2024 1:38:\1 PM"),
    "german": dated(r"14.05.2024 13:38:\1"),
    "month name": dated(r"14 May 2024 13:38:\1"),
    "slashes": dated(r"2024/05/14 13:38:\1"),
    "compact": dated(r"20240514_1338\1"),
    "date column": "date," + dated(r"14/05/2024,13:38:\1"),
    "epoch": dated(lambda m: str(1715693880 + int(m[1]))),
    "epoch in ms": dated(lambda m: f"{1715693880 + int(m[1])}000"),
    "spreadsheet days": dated(lambda m: f"{45426 + (49080 + int(m[1])) / 86400:.10f}"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_spelling_gives_the_same_moments_and_fingerprint(tmp_path, tour, picture, name):
    picture(tmp_path / "rgb/a.jpg")
    picture(tmp_path / "rgb/b.jpg", "blue")
    clean, spelled = tour(TOUR), tour(SPELLINGS[name])
    assert (clean.colours, clean.places[0], clean.elapsed) == ("rb", "café", [0, 2, 5])
    assert spelled.problems == []
    assert spelled.moments == clean.moments
    assert spelled.recording.fingerprint == clean.recording.fingerprint


def test_an_ambiguous_date_needs_an_option(tour):
    text = "time\n03/04/2024 10:00\n"
    with pytest.raises(RecordingError, match=r"line 2.*03/04/2024.*--day-first"):
        tour(text)
    assert tour(text, day_first=True).moments == tour("time\n2024-04-03T10:00\n").moments
    assert tour(text, day_first=False).moments == tour("time\n2024-03-04T10:00\n").moments


def test_curly_apostrophes_are_straightened_in_names_only(tmp_path, tour, picture):
    picture(tmp_path / "Kim’s.jpg")
    result = tour("time,place,image\n0,Kim’s office,Kim’s.jpg\n")
    assert (result.places, result.colours) == (["Kim's office"], "r")


def test_a_stopwatch_is_no_clock(tour):
    result = tour("time\n0:00\n0:30\n1:05\n")
    assert (result.elapsed, result.recording.utc_offset) == ([0, 30, 65], None)


def test_times_of_day_run_past_midnight(tour):
    result = tour("time\n23:59:58\n23:59:59\n00:00:01\n")
    assert result.elapsed == [0, 1, 3]
    assert "no date" in result.problems[0]


def test_a_number_that_may_be_thousands_is_not_guessed(tour):
    result = tour("time;x;y\n0;0,5;0,25\n1;1.234;0,5\n")
    assert result.moments[1].pose is None
    assert "thousands or decimals" in result.problems[0]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "tour.csv"


coordinates = st.floats(-1e4, 1e4, allow_subnormal=False).map(lambda value: round(value, 3))


@given(points=st.lists(st.tuples(coordinates, coordinates), min_size=1), mark=st.sampled_from(".,"))
def test_any_position_survives_either_decimal_mark(scratch, load, points, mark):
    rows = "".join(f"{n};{x};{y}\n" for n, (x, y) in enumerate(points))
    scratch.write_text("time;x (m);y (m)\n" + rows.replace(".", mark))
    assert [moment.pose for moment in load(scratch).moments] == [Pose(*p) for p in points]


@given(at=st.integers(0, len(TOUR)), cut=st.integers(0, 20), junk=st.text('0189,;"\n:.-/eT é'))
def test_a_damaged_table_is_read_or_refused_but_never_crashes(scratch, load, at, cut, junk):
    scratch.write_text(TOUR[:at] + junk + TOUR[at + cut :], encoding="utf-8")
    try:
        assert load(scratch).moments
    except RecordingError as error:
        assert "tour.csv" in str(error)
