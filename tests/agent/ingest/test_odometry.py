import math
from dataclasses import replace

import pytest

from agent import Manager, import_recording
from agent.ingest.sent_tours import AUTHOR, NewTour, Observation, observed
from agent.recordings import Moment, Pose, Problem, Recording
from graph_store import Change, Visits, read_memory
from modules.spatial.path import Path
from modules.spatial.places import Places

WALK = [n / 10 for n in range(101)]


def along(xs, every=0.25):
    return [Moment(n * every, None if x is None else Pose(x, 0, 0)) for n, x in enumerate(xs)]


async def imported(store, moments):
    reports = []
    async with Manager(store, [Places(), Path()]) as manager:
        recording = Recording("walk", "walk", lambda: iter(moments))
        await import_recording(manager, recording, reports.append)
    (tour,) = read_memory(store.view()).tours
    problems = [report.what for report in reports if isinstance(report, Problem)]
    return Visits.of(tour).total("distance"), problems, tour


@pytest.mark.parametrize(
    ("xs", "metres", "problem"),
    [
        (WALK + WALK[:51], 15, "starts again"),
        (WALK[:16] + WALK[:51], 6.5, "starts again"),
        (WALK + [0] * 100 + WALK[1:51], 15, "left out"),
        (WALK + [500 + x for x in WALK], 20, "starts again"),
        ([*WALK[:50], 1e4, *WALK[51:]], 10, "left out"),
        ([*WALK[:50], 1e4, 1e4, -3e6, *WALK[53:]], 10, "left out"),
        (WALK[:50] + [0] * 10 + WALK[60:], 10, "left out"),
        ([*WALK, 1e4], 10, "left out"),
        ([1e4, *WALK], 10, "left out"),
        ([0, 0, *(5e5 + x for x in WALK)], 10, "left out"),
    ],
)
async def test_a_jump_is_no_distance(store, xs, metres, problem):
    distance, problems, _ = await imported(store, along(xs))
    assert distance == pytest.approx(metres, abs=0.15)
    assert problem in problems[0]
    if problem == "left out":
        xs = [node.attributes["x"] for node in store.view().nodes("position")]
        assert max(xs) - min(xs) < 11


@pytest.mark.parametrize("missing", [None, 0])
async def test_a_dropout_leaves_a_gap(store, missing):
    xs = WALK + [missing] * 120 + [22 + x for x in WALK]
    distance, problems, tour = await imported(store, along(xs))
    (gap,) = tour.gaps
    assert (distance, gap.observed_at, gap.attributes["ended_at"]) == (20, 25, 55.25)
    assert "dropout" in problems[-1]


@pytest.mark.parametrize(
    ("moments", "metres"),
    [
        (along([0, 10, 20, 30, 40], every=1), 40),
        (along([0, 2, 4, 6, 4, 2, 0, 2], every=2), 14),
        (along([0, 30, 60, 90, 120, 150], every=60), 150),
        (along(WALK) + [replace(m, time=m.time + 600) for m in along([10, 10.1, 10.2])], 10.2),
    ],
)
async def test_long_strides_a_return_to_the_start_and_a_rest_are_no_faults(store, moments, metres):
    distance, problems, tour = await imported(store, moments)
    assert (distance, problems, tour.gaps) == (pytest.approx(metres), [], [])


async def test_what_was_seen_at_a_wild_pose_is_kept(store):
    moments = along(WALK)
    moments[50] = Moment(12.5, Pose(1e4, math.pi), "kitchen", seen=(("kettle", 0.9),))
    _, _, tour = await imported(store, moments)
    assert (tour.visits[-1].place.name, tour.labels) == ("kitchen", ("kettle",))


async def test_a_sent_tour_follows_the_same_rule(store):
    async with Manager(store, [Places()]) as manager:
        await manager.add(Change([new := NewTour(time=0).node()]), author=AUTHOR)
        for moment in along([*WALK[:20], 1e4, *WALK[21:40], *WALK[:11]]):
            sent, graph = Observation(time=moment.time, pose=moment.pose), manager.view()
            await manager.add(observed(graph, graph.node(new.id), sent), author=AUTHOR)
        await manager.settle()
    (tour,) = read_memory(store.view()).tours
    assert Visits.of(tour).total("distance") == pytest.approx(4.7)
