import math
from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st
from shapely import LineString, Point

from agent import Manager
from graph_store import Change, Node
from modules.spatial.path import Path, _module
from modules.spatial.path._corners import WINDOW, split
from tests.building import add_tour

STEP = st.floats(-0.5, 0.5, allow_subnormal=False)
WALKS = st.lists(st.tuples(STEP, STEP), min_size=2, max_size=3 * WINDOW).map(
    lambda steps: list(accumulate(steps, lambda a, b: (a[0] + b[0], a[1] + b[1])))
)


def position(time, x, y, **more):
    attributes = {"x": x, "y": y, **more}
    return Node(f"p{time}", "position", observed_at=time, tour="t", attributes=attributes)


async def movements(store, batches):
    async with Manager(store, [Path()]) as manager:
        for batch in batches:
            await manager.add(Change(batch))
            await manager.settle()
    return [node.content for node in store.view().nodes("movement")]


async def test_corners_become_turns_in_place(store):
    await add_tour(store)
    assert [node.content for node in store.view().nodes("movement")][:5] == [
        "Forward 5.0 meters",
        "Turn left 90 degrees",
        "Forward 20.0 meters",
        "Turn right 90 degrees",
        "Forward 10.0 meters",
    ]


async def test_wobble_and_standing_still_are_no_movements(store):
    still = [position(t, 0.01 * (t % 2), 0) for t in range(10)]
    assert await movements(store, [still]) == []
    wobbly = [position(10 + t, t, 0.1 * (t % 2)) for t in range(11)]
    assert await movements(store, [wobbly]) == ["Forward 10.0 meters"]


async def test_no_movement_crosses_a_restart_of_odometry(store):
    walk = [position(t, t % 4, 0, frame=t // 4) for t in range(8)]
    assert await movements(store, [walk]) == ["Forward 3.0 meters"] * 2


async def test_a_new_position_does_not_redo_the_whole_path(store, monkeypatch):
    walk = [position(t, t / 3, 2 * math.sin(t / 9)) for t in range(1000)]
    await movements(store, [walk[:-1]])
    lengths = []
    monkeypatch.setattr(_module, "split", lambda p, t: lengths.append(len(p)) or split(p, t))
    await movements(store, [walk[-1:]])
    assert 0 < max(lengths) <= 2 * WINDOW


@given(WALKS)
def test_the_simplified_path_stays_within_the_tolerance(walk):
    line = LineString([walk[corner.index] for corner in split(walk, 0.3)])
    assert max(line.distance(Point(point)) for point in walk) <= 0.3 + 1e-9


@given(WALKS, st.data())
def test_settled_corners_never_move(walk, data):
    early = split(walk[: data.draw(st.integers(1, len(walk)))], 0.3)
    settled = max((n + 1 for n, corner in enumerate(early) if corner.decided_by), default=1)
    assert split(walk, 0.3)[:settled] == early[:settled]
