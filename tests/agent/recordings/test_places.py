import pytest

TOUR = "time,image\n" + "".join(f"2024-05-14T10:0{n}:00,rgb/{n}a.jpg\n" for n in range(4))


@pytest.fixture
def named(tmp_path, tour, picture):
    for n in range(4):
        picture(tmp_path / f"rgb/{n}a.jpg")

    def named(text):
        (tmp_path / "places.csv").write_text(text)
        return tour(TOUR)

    return named


@pytest.mark.parametrize(
    "text",
    [
        "time,place\n0,hall\n100,dining area\n",
        "0,hall\n120,dining area\n",
        "time,place\n120,dining area\n0,hall\n",
        "Rooms of the tour\n\nPlace;Time\nhall;0,0\ndining area;119,5\n",
        "time,place\n0:00,hall\n2:00,dining area\n",
        "time,place\n10:00,hall\n10:02,dining area\n",
        "time,place\n10:00:00,hall\n10:02:00,dining area\n",
        "time,place\n2024-05-14 10:00,hall\n2024-05-14T12:02+02:00,dining area\n",
        "time,place\n45426.4166666667,hall\n45426.4180555556,dining area\n",
        "image,place\n0a.jpg,hall\nRGB\\2a.JPG,dining area\n",
    ],
)
def test_ways_to_say_when_a_place_begins(tour, named, text):
    before = tour(TOUR).recording.fingerprint
    result = named(text)
    assert result.places == ["hall", None, "dining area", None]
    assert result.problems == []
    assert result.recording.fingerprint == before


def test_spreadsheet_days_may_be_hours_apart(tmp_path, tour):
    (tmp_path / "places.csv").write_text("time,place\n45426.375,hall\n45426.5,lab\n")
    assert tour("time\n2024-05-14T09:00\n2024-05-14T12:00\n").places == ["hall", "lab"]


def test_names_that_fit_nowhere_are_reported(named):
    result = named("time,place\n0,hall\n10,\nsoon,den\n70,nook\n80,lab\n999,roof\n")
    assert result.places == ["hall", None, "lab", None]
    assert [p.split(":")[0] for p in result.problems] == [
        f"places.csv line {line}" for line in (3, 4, 5, 7)
    ]


def test_a_given_file_replaces_the_one_in_the_folder(tmp_path, tour):
    (tmp_path / "places.csv").write_text("time,place\n0,hall\n")
    (tmp_path / "names.txt").write_text("time,place\n1,lab\n")
    result = tour("time,place\n0,den\n1,den\n2,den\n", places=tmp_path / "names.txt")
    assert result.places == ["den", "lab", None]


def test_a_date_is_no_use_without_a_clock(tmp_path, tour):
    (tmp_path / "places.csv").write_text("time,place\n2024-05-14T10:00,hall\n")
    assert "no clock" in tour("time\n0\n1\n").problems[0]
