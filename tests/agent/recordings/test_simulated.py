import math
from itertools import pairwise

import pytest

from agent.recordings import RecordingError, write_simulated_tour
from agent.recordings.floor_plan import CAMERA, room_at


def test_a_simulated_tour_reads_back_and_says_what_it_is(tmp_path, load):
    write_simulated_tour(tmp_path, minutes=0.5)
    result = load(tmp_path)
    assert result.recording.simulated
    assert result.recording.camera == CAMERA
    assert (result.elapsed[-1], result.problems) == (30, [])
    assert {picture.size for picture in result.pictures} == {(CAMERA.width, CAMERA.height)}
    assert list(result.recording.read()) == result.moments


def test_the_walk_stays_indoors_sees_things_and_comes_back(tmp_path, load):
    write_simulated_tour(tmp_path, pictures=False)
    moments = load(tmp_path).moments
    points = [(moment.pose.x, moment.pose.y) for moment in moments]
    assert all(room_at(*point) for point in points)
    assert max(math.dist(a, b) for a, b in pairwise(points)) < 1
    assert [moment.place for moment in moments].count("mail room") > 1
    assert any(moment.seen for moment in moments)


def test_the_seed_decides_the_tour(tmp_path):
    def written(seed):
        write_simulated_tour(tmp_path, seed=seed, minutes=1, pictures=False)
        return (tmp_path / "tour.csv").read_text()

    assert written(1) == written(1) != written(2)


def test_a_real_tour_is_never_overwritten(tmp_path):
    (tmp_path / "tour.csv").write_text("time\n0\n")
    with pytest.raises(RecordingError, match="real tour"):
        write_simulated_tour(tmp_path)
