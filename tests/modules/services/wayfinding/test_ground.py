import math
from itertools import pairwise

import pytest

from agent import Manager, import_recording
from agent.recordings import Moment, Pose, Recording
from graph_store import read_memory
from modules.services.wayfinding.ground import Ground
from modules.spatial.places import Places


async def ground_of(store, *corners):
    """Each corner is x, y and perhaps the place that begins there."""
    moments = [Moment(n, Pose(x, y), *place) for n, (x, y, *place) in enumerate(corners)]
    async with Manager(store, [Places()]) as manager:
        await import_recording(manager, Recording("t", "t", lambda: iter(moments)))
    return Ground(store.view(), read_memory(store.view()).tours[0])


@pytest.mark.parametrize(
    ("apart", "back", "metres"), [(0.4, "hall", 0.4), (0.4, "lab", 8.0), (1.0, "hall", 8.8)]
)
async def test_tracks_join_only_side_by_side_in_one_place(store, apart, back, metres):
    out = [(0, 0, "hall"), (2, 0), (4, 0)]
    ground = await ground_of(store, *out, (4, apart, back), (2, apart), (0, apart))
    way = ground.way((0, 0), [(0, apart)])
    assert sum(math.dist(*leg) for leg in pairwise(way)) == pytest.approx(metres, abs=0.5)


async def test_a_jump_in_the_positions_is_no_way(store):
    ground = await ground_of(store, (0, 0, "hall"), (1, 0), (9, 0, "lab"), (10, 0))
    assert ground.way((0, 0), place=ground.place_at((9, 0))) is None
