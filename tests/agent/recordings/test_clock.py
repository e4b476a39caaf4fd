import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.recordings._order import fix_times


@pytest.mark.parametrize(
    ("times", "mended", "line"),
    [
        pytest.param("10 11 3 13 14", [0, 1, 2, 3, 4], 4, id="one row behind"),
        pytest.param("10 11 900 13 14", [0, 1, 2, 3, 4], 4, id="one row ahead"),
        pytest.param("10 11 12 0 1 3", [0, 1, 2, 3, 4, 6], 5, id="clock set back"),
        pytest.param("10 11 12 5", [0, 1, 2, 3], 5, id="last row"),
        pytest.param("10 11 ? 13", [0, 1, 2, 3], 4, id="unreadable"),
        pytest.param("0 1700000001 1700000002", [0, 1, 2], 2, id="clock not yet set"),
    ],
)
def test_a_bad_time_is_named_and_every_row_kept(tour, times, mended, line):
    result = tour("time,x,y\n" + "".join(f"{t},{n},0\n" for n, t in enumerate(times.split())))
    assert result.elapsed == mended
    assert [moment.pose.x for moment in result.moments] == list(range(len(mended)))
    (problem,) = result.problems
    assert problem.startswith(f"tour.csv line {line}: ")


def test_rows_with_one_time_keep_their_order(tour):
    result = tour("time,place\n5,a\n5,b\n6,c\n")
    assert (result.places, result.elapsed) == (["a", "b", "c"], [0, 0.001, 1])


readings = st.none() | st.integers(0, 20).map(float) | st.floats(0, 2e9, allow_subnormal=False)


@given(st.lists(readings).filter(lambda times: any(t is not None for t in times)))
def test_any_readings_give_strictly_increasing_times(times):
    mended, _ = fix_times(times)
    assert len(mended) == len(times)
    assert mended == sorted(set(mended))


@given(st.sets(st.integers(0, 10**6), min_size=1).map(sorted))
def test_a_sound_clock_is_left_alone(times):
    assert fix_times(times) == (times, {})
