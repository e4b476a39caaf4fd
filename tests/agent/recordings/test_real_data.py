import csv
import math
from itertools import pairwise

import pytest


@pytest.mark.parametrize("name", ["corridors", "flat", "freiburg", "ljubljana", "lounge"])
def test_a_real_tour_is_read_row_for_row(shared_data, load, name):
    folder = shared_data / "tours" / name
    rows = list(csv.DictReader((folder / "tour.csv").read_text().splitlines()))
    result = load(folder)
    assert result.problems == []
    for row, moment in zip(rows, result.moments, strict=True):
        assert (moment.place or "") == row["place"]
        assert bool(moment.image) == bool(row.get("image"))
        assert bool(moment.depth) == bool(row.get("depth"))
        assert len(moment.seen) == len([s for s in row.get("seen", "").split("|") if s])
        if row.get("x"):
            assert (moment.pose.x, moment.pose.y) == (float(row["x"]), float(row["y"]))


@pytest.mark.parametrize(
    ("name", "seconds", "metres"),
    [("husky_outdoor_ros1.bag", 395, 358.8), ("nav2_simulated.mcap", 97, 34.3)],
)
def test_a_real_bag_gives_its_whole_path(shared_data, load, name, seconds, metres):
    """`metres` is the sum over every odometry message."""
    result = load(shared_data / "bags" / name)
    points = [(moment.pose.x, moment.pose.y) for moment in result.moments]
    assert result.problems == []
    assert result.elapsed[-1] == pytest.approx(seconds, abs=1)
    assert sum(math.dist(a, b) for a, b in pairwise(points)) == pytest.approx(metres, rel=0.01)


def test_a_real_clock_that_steps_back_loses_no_row(shared_data, load):
    path = shared_data / "odometry" / "intel.csv"
    result = load(path)
    assert len(result.moments) == len(path.read_text().splitlines()) - 1
    assert len(result.problems) == 4
    assert all("steps back" in problem for problem in result.problems)


def test_real_heic_photos_are_read(shared_data, load):
    result = load(shared_data / "phone")
    assert (result.problems, len(result.pictures)) == ([], 2)
    assert any(picture.height > picture.width for picture in result.pictures)
