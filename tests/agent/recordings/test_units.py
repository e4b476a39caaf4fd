"""Poses whose units the header does not give."""

import cmath
import math

import pytest

from agent.recordings import RecordingError


def walk(speed=0.5, laps=0.75, rows=60):
    """Anticlockwise round a circle, a row a second, with the yaw counted on past a full turn."""
    step = math.tau * laps / rows
    points = (speed / step * (cmath.rect(1, n * step) - 1) * -1j for n in range(rows))
    return [(point.real, point.imag, n * step) for n, point in enumerate(points)]


def table(rows, header="x,y,yaw"):
    lines = (",".join(f"{value:.9f}" for value in (n, *row)) for n, row in enumerate(rows))
    return f"time,{header}\n" + "\n".join(lines)


def poses(result):
    return [pytest.approx((m.pose.x, m.pose.y, m.pose.yaw), abs=0.01) for m in result.moments]


WALKS = {
    "three laps": walk(laps=3),
    "less than a lap": walk(),
    "a bend of five degrees": walk(laps=5 / 360),
    "a camera that looks sideways": [(x, y, yaw + 1.5) for x, y, yaw in walk(laps=2)],
    "straight north": [(0, n / 2, math.pi / 2) for n in range(9)],
    "on the spot": [(0, 0, n * 0.4) for n in range(99)],
    "corners": [(0, 0, 0), (2, 0, 0), (2, 2, math.pi / 2), (0, 2, math.pi)],
}


@pytest.mark.parametrize("name", WALKS)
def test_yaw_is_read_in_either_unit(tour, name):
    rows = WALKS[name]
    radians, degrees = tour(table(rows)), tour(table((x, y, math.degrees(a)) for x, y, a in rows))
    assert poses(radians) == rows == poses(degrees)
    assert radians.problems == []
    assert "degrees" in degrees.problems[0]


@pytest.mark.parametrize("yaw", [lambda n: math.sin(n / 3), lambda n: n / 2], ids=["pans", "spins"])
def test_a_camera_that_turns_on_a_straight_path_stays_in_radians(tour, yaw):
    rows = [(n / 2, 0.01 * math.sin(n), yaw(n)) for n in range(40)]
    assert poses(tour(table(rows))) == rows


def test_one_wild_yaw_does_not_make_degrees(tour):
    rows = [(0, 0, yaw) for yaw in (0.1, 0.2, 999, 0.4, 0.5)]
    assert poses(tour(table(rows))) == rows


def test_the_tilt_is_in_degrees_with_the_yaw_or_by_its_size(tour):
    for header, row in (("yaw (deg),pitch", (90, 3)), ("roll,pitch", (-20, 3))):
        pose = tour(table([(0, 0, *row)], f"x,y,{header}")).moments[0].pose
        assert pose.pitch == pytest.approx(math.radians(3))


@pytest.mark.parametrize(("speed", "scale"), [(0.2, 1), (3, 1), (0.2, 100), (0.9, 100), (0.3, 1e3)])
def test_lengths_are_known_by_the_speed_despite_standing_a_glitch_and_a_restart(tour, speed, scale):
    rows = [(0.001 * math.sin(n * n), 0, 0) for n in range(300)] + walk(speed) + walk(speed)
    rows[320] = (10_000, 0, 0)
    assert poses(tour(table((x * scale, y * scale, yaw) for x, y, yaw in rows))) == rows


@pytest.mark.parametrize("height", [1.2, 1200])
def test_the_height_may_share_the_unit(tour, height):
    result = tour(table(((x * 1000, y * 1000, height) for x, y, _ in walk()), "x,y,z"))
    assert result.moments[0].pose.z == pytest.approx(1.2)


def test_times_rounded_to_the_minute_are_no_high_speed(tour):
    text = "time,x,y\n" + "".join(f"{n // 30 * 60},{n},0\n" for n in range(200))
    assert tour(text).moments[-1].pose.x == 199


def test_utm_is_kept_as_it_is(tour):
    rows = [(x + 413_000, y + 5_318_000, yaw) for x, y, yaw in walk()]
    rows[9] = (0, 0, 0)
    assert poses(tour(table(rows, "easting,northing,yaw"))) == rows


def in_degrees(latitude, longitude):
    """At 48 degrees, one of latitude is 111,190 metres and one of longitude 74,625."""
    return [(latitude + y / 111_190, longitude + x / 74_625) for x, y, _ in walk()]


@pytest.mark.parametrize(("header", "longitude"), [("lat,lon", 7.8), ("x,y", -122), ("y,x", -122)])
def test_latitude_and_longitude_become_metres(tour, header, longitude):
    first, *_, last = tour(table(in_degrees(48, longitude), header)).moments
    way = (last.pose.x - first.pose.x, last.pose.y - first.pose.y)
    assert way == pytest.approx(walk()[-1][:2], abs=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table((x * 100, y * 100, a) for x, y, a in walk(1.4)), r"both centi.*'x \(mm\)'"),
        (table((x * 1e5, y * 1e5, a) for x, y, a in walk()), "too fast"),
        (table(in_degrees(48, 7.8), "x,y"), "name the columns 'latitude'"),
        (table([(0, 0, 41.3), (0, 0, 41.4)]), r"41.4.*'yaw \(deg\)'"),
        (table((x, y, 90 - math.degrees(a)) for x, y, a in walk()), "compass"),
    ],
    ids=["cm or mm", "no unit fits", "which is latitude", "standing", "bearing"],
)
def test_what_cannot_be_told_is_refused_with_the_cure(tour, text, cause):
    with pytest.raises(RecordingError, match=cause):
        tour(text)


def test_a_written_unit_is_believed(tour):
    rows = [(x * 100, y * 100, math.degrees(yaw)) for x, y, yaw in walk()]
    assert poses(tour(table(rows, "x (m),y,yaw (rad)"))) == rows
