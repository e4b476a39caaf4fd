import pytest

from agent.recordings import RecordingError
from tests.agent.recordings.bags import START, Bag


def exact(time):
    return time


def unset(time):
    return time - START + 900


def stepping(time):
    return unset(time) if time < 8 else time


# Each gives, for the true time, the record time and the stamp: of odometry, and of pictures.
CLOCKS = {
    "late pictures": (exact, exact, lambda t: t + 2.4, exact),
    "late odometry": (lambda t: t + 2, exact, exact, exact),
    "a stall": (exact, exact, lambda t: 17 + t / 1e3 if 2 < t < 17 else t, exact),
    "bursts": (lambda t: t // 4 * 4 + 4 + t / 1e3, exact, exact, exact),
    "no stamps": (exact, lambda t: None, exact, lambda t: None),
    "unstamped pictures": (exact, exact, exact, lambda t: None),
    "unstamped odometry": (exact, lambda t: None, lambda t: t + 1, exact),
    "frozen stamps": (exact, lambda t: -5, exact, lambda t: -9),
    "some zero stamps": (exact, lambda t: None if 4 < t < 7 else t, exact, lambda t: t or None),
    "wild stamps": (exact, lambda t: t + 30 * (t == 5), exact, lambda t: t + 40 * (t == 6)),
    "a robot's unset clock": (exact, unset, lambda t: t + 1, unset),
    "a camera's unset clock": (exact, exact, exact, unset),
    "a camera's clock ahead": (exact, exact, exact, lambda t: t + 3),
    "a camera's clock an hour behind": (exact, exact, exact, lambda t: t - 3600),
    "a slow simulation": (lambda t: 3 * t, unset, lambda t: 3 * t, unset),
    "the robot's clock is set": (exact, stepping, exact, stepping),
    "the camera's clock is set": (exact, exact, exact, stepping),
    "the recorder's clock is set": (stepping, exact, stepping, exact),
    "the one clock is set": (stepping, stepping, stepping, stepping),
    "the robot's clock steps back": (
        exact,
        lambda t: t + 20 * (t < 8),
        exact,
        lambda t: t + 20 * (t < 8),
    ),
    "a replay": (lambda t: 1e6 + t / 2, exact, lambda t: 1e6 + t / 2, exact),
    "a conversion": (lambda t: 1e6 + t / 1e3, exact, lambda t: 1e6 + 30 + t / 1e3, exact),
    "the recorder has no clock": (lambda t: -START, exact, lambda t: -START, exact),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_pictures_meet_their_poses_on_any_clocks(tmp_path, load, name):
    bag, (recorded, stamp, picture_recorded, picture_stamp) = Bag(tmp_path), CLOCKS[name]
    for n in range(101):
        bag.odometry(recorded(n / 5), n / 10, stamp=stamp(n / 5))
    for time in range(0, 21, 2):
        bag.raw(picture_recorded(time), stamp=picture_stamp(time))
    result = load(bag.write(), interval=1)
    pictures = [moment for moment in result.moments if moment.image]
    assert [m.pose.x for m in pictures] == pytest.approx(range(11), abs=0.01)
    assert [m.time - START for m in pictures] == pytest.approx(range(0, 21, 2), abs=0.01)
    assert (result.elapsed[-1], result.problems) == (20, [])


@pytest.mark.parametrize("kind", ["ros1", "sqlite3", "mcap"])
@pytest.mark.parametrize("start", [START, 40])
@pytest.mark.parametrize("stamp", [None, 0.001])
def test_messages_at_time_zero_do_not_lengthen_the_tour(tmp_path, load, kind, start, stamp):
    bag = Bag(tmp_path, kind, start).drive(5)
    for _ in range(80):
        bag.odometry(-start, 0, stamp=stamp and stamp - start)
        bag.raw(-start)
    bag.raw(1)
    (tmp_path / "names.csv").write_text("time,place\n2,lab\n")
    result = load(bag.write(), places=tmp_path / "names.csv")
    assert (result.moments[0].time, result.elapsed[-1], result.colours) == (start, 5, "r")
    assert result.elapsed[result.places.index("lab")] == 2


def test_a_simulation_may_start_at_zero(tmp_path, load):
    result = load(Bag(tmp_path, start=0).drive(5).write())
    assert (result.moments[0].time, result.elapsed[-1]) == (0, 5)


def test_a_bag_without_any_time_is_refused(tmp_path, load):
    bag = Bag(tmp_path, start=0)
    for x in range(3):
        bag.odometry(0, x)
    with pytest.raises(RecordingError, match="all of its messages are at time zero"):
        load(bag.write())


def test_a_bag_follows_the_change_to_summer_time(tmp_path, load, set_zone):
    set_zone("CET-1CEST,M3.5.0,M10.5.0/3")
    recording = load(Bag(tmp_path, start=1_711_846_798).drive(5).write()).recording
    assert (recording.utc_offset, recording.clock_changes) == (3600, ((2, 7200),))
