from datetime import datetime

import pytest
from PIL import ExifTags, Image

from agent import Manager, import_recording
from agent.editing.naming import name_change
from graph_store import read_memory
from modules.spatial.places import Places
from verbalizer import figures

BERLIN, NEW_YORK = "CET-1CEST,M3.5.0,M10.5.0/3", "EST5EDT,M3.2.0,M11.1.0"
SPRING = "2024-03-31", "01:59:40 01:59:50 03:00:00 03:00:10"
AUTUMN = "2024-10-27", "02:59:40 02:59:50 02:00:00 02:00:10"
CHANGES = {
    "spring": (BERLIN, *SPRING),
    "autumn": (BERLIN, *AUTUMN),
    "spring, imported elsewhere": ("UTC0", *SPRING),
    "autumn, imported elsewhere": (NEW_YORK, *AUTUMN),
    "american": (NEW_YORK, "2024-11-03", "01:59:40 01:59:50 01:00:00 01:00:10"),
    "zones": ("UTC0", SPRING[0], "01:59:40+01 01:59:50+01 03:00:00+02 03:00:10+02"),
}


def table(date, clocks):
    return "time,place\n" + "".join(f"{date} {c},room {n}\n" for n, c in enumerate(clocks.split()))


@pytest.mark.parametrize("name", CHANGES)
async def test_a_change_takes_no_time_and_times_are_spoken_as_written(tour, set_zone, store, name):
    zone, date, clocks = CHANGES[name]
    set_zone(zone)
    result = tour(table(date, clocks))
    assert (result.elapsed, result.problems) == ([0, 10, 20, 30], [])
    async with Manager(store, [Places()]) as manager:
        await import_recording(manager, result.recording)
    (stored,) = read_memory(store.view()).tours
    spoken = [f"{figures.local_time(stored, visit.start):%X}" for visit in stored.visits]
    assert spoken == [clock[:8] for clock in clocks.split()]
    for visit, clock in zip(stored.visits, spoken, strict=True):
        assert name_change(store.view(), "attic", clock).revisions[0].observed_at == visit.start


@pytest.mark.parametrize(
    ("date", "clocks", "elapsed"),
    [
        ("2024-05-14", "01:59:50 03:00:00", [0, 3610]),
        ("2024-03-31", "01:59:50 02:00:00 02:59:50 03:00:00", [0, 10, 3600, 3610]),
        ("2024-10-27", "02:30:00 02:30:10 02:30:08 02:30:30", [0, 10, 20, 30]),
        ("2024-03-31", "01:30:00 03:20:00", [0, 3000]),
    ],
    ids=["a pause", "a clock that is never changed", "a glitch", "a pause across the change"],
)
def test_other_steps_keep_their_length(tour, set_zone, date, clocks, elapsed):
    set_zone(BERLIN)
    assert tour(table(date, clocks)).elapsed == elapsed


def test_the_fingerprint_does_not_depend_on_the_importing_machine(tour, set_zone):
    elsewhere = tour(table(*SPRING)).recording.fingerprint
    set_zone(BERLIN)
    assert tour(table(*SPRING)).recording.fingerprint == elsewhere


def test_unix_times_follow_the_local_change(tour, set_zone):
    set_zone(BERLIN)
    change = datetime.fromisoformat("2024-03-31T01:00Z").timestamp()
    recording = tour(f"time\n{change - 5}\n{change + 8}\n{change + 9}\n").recording
    assert (recording.utc_offset, recording.clock_changes) == (3600, ((5, 7200),))


@pytest.mark.parametrize(("date", "clocks"), [SPRING, AUTUMN])
def test_photos_and_their_side_file_cross_a_change(tmp_path, load, picture, set_zone, date, clocks):
    set_zone(BERLIN)
    for n, clock in enumerate(clocks.split()):
        exif = Image.Exif()
        exif[ExifTags.Base.DateTime] = f"{date} {clock}"
        picture(tmp_path / f"{n}.jpg", ("red", "green", "blue", "red")[n], exif=exif)
    (tmp_path / "places.csv").write_text(table("", clocks))
    result = load(tmp_path)
    assert (result.colours, result.elapsed) == ("rgbr", [0, 10, 20, 30])
    assert result.places == ["room 0", "room 1", "room 2", "room 3"]
