from datetime import date, datetime, time

import pytest
from openpyxl import Workbook

from agent.recordings import RecordingError

CSV = 'time,x,y,place\n2024-05-14T08:38:00,0,1.234,"café; east"\n2024-05-14T08:39:25.5,2.5,1,\n'
ROWS = [
    ["A walk"],
    [],
    ["Time", "x", "y", "Place"],
    [datetime(2024, 5, 14, 8, 38), 0, 1.234, "café;\neast"],
    [datetime(2024, 5, 14, 8, 39, 25, 500_000), 2.5, 1],
]


def save(path, style=None, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"] if style else ():
            cell.number_format = style
    book.save(path)
    return path


def test_a_workbook_is_the_same_tour_as_its_csv_file(tmp_path, tour, load):
    save(tmp_path / "tour.xlsx", notes=[["time", "remark"], [1, "rain"]], walk=ROWS)
    result, expected = load(tmp_path), tour(CSV)
    assert (result.moments, result.problems) == (expected.moments, [])
    assert result.recording.fingerprint == expected.recording.fingerprint
    assert result.recording.name == tmp_path.name


def test_a_date_column_is_joined_and_a_fault_named_by_its_row(tmp_path, load):
    rows = [[], ["date", "time", "x", "y"], [date(2024, 5, 14), time(8, 38, 5), "#DIV/0!", 1]]
    result = load(save(tmp_path / "walk.xlsx", walk=rows))
    assert result.moments[0].time == datetime(2024, 5, 14, 8, 38, 5).timestamp()
    assert result.problems[0].startswith("walk.xlsx line 3: x '#DIV/0!'")


@pytest.mark.parametrize(
    ("value", "style"),
    [
        (time(1, 25), "h:mm"),
        (time(0, 1, 25), "mm:ss"),
        (time(0, 1, 25), "[h]:mm:ss"),
        (time(8, 39), "h:mm"),
        (time(8, 39), "h:mm AM/PM"),
        (85, "0"),
    ],
)
def test_times_of_places_are_read_as_the_sheet_shows_them(tmp_path, tour, value, style):
    save(tmp_path / "places.xlsx", style, places=[["time", "place"], [value, "lab"]])
    assert tour(CSV + "2024-05-14T08:39:30,3,1,\n").places == ["café; east", "lab", None]


def test_a_bad_workbook_is_refused_with_the_cause(tmp_path, load):
    path = save(tmp_path / "walk.xlsx", monday=ROWS, tuesday=ROWS)
    with pytest.raises(RecordingError, match=r"several sheets \(monday, tuesday\)"):
        load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(RecordingError, match="cannot be read as a workbook"):
        load(path)
