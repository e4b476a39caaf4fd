import csv
import math
from dataclasses import replace
from itertools import islice, pairwise

import pytest

from agent import Manager, Runtime, import_recording
from agent.editing.naming import name_change
from agent.recordings import open_recording
from graph_store import Store, TourgraphError, Visits, check_store, read_memory
from modules.spatial.path import Path
from modules.spatial.places import Places
from tests.building import OFFICE, START, add_tour, contents, moments, recording

LONG = OFFICE * 7


def names(graph):
    return [visit.place and visit.place.name for visit in read_memory(graph).tours[0].visits]


async def test_a_second_import_adds_nothing(store):
    assert (await add_tour(store)).is_new
    seq = store.view().seq
    assert not (await add_tour(store)).is_new
    assert store.view().seq == seq


async def test_an_interrupted_import_carries_on(store, tmp_path):
    def broken():
        yield from islice(moments(LONG), 550)
        raise OSError("unplugged")

    async with Manager(store, [Places(), Path()]) as manager:
        with pytest.raises(OSError, match="unplugged"):
            await import_recording(manager, replace(recording(LONG), read=broken))
    assert store.view().nodes("position")
    await add_tour(store, LONG)
    with Store(tmp_path / "undisturbed", write=True) as other:
        await add_tour(other, LONG)
        assert contents(store.view()) == contents(other.view())


async def test_the_same_recording_in_another_time_zone_adds_nothing(store):
    await add_tour(store)
    shifted = replace(recording(), read=lambda: moments(start=START + 3600))
    async with Manager(store, [Places(), Path()]) as manager:
        assert not (await import_recording(manager, shifted)).is_new


async def test_names_can_come_afterwards(store):
    await add_tour(store, [(None, *rest) for _, *rest in OFFICE])
    store.add(name_change(store.view(), "galley", "10"))
    store.add(name_change(store.view(), "attic", "8:39:00"))
    await add_tour(store)
    expected = ["hallway", "galley", "hallway", "attic", "Lisa's office", "lab 2", "lab 3"]
    assert names(store.view()) == expected


@pytest.mark.parametrize(("at", "message"), [("999", "outside"), ("soon", "neither"), ("nan", "")])
def test_a_name_needs_a_time_within_the_tour(office, at, message):
    with Store(office) as store, pytest.raises(TourgraphError, match=message or "outside"):
        name_change(store.view(), "attic", at)


@pytest.mark.parametrize(
    "path",
    ["tours/ljubljana", "tours/lounge", "bags/husky_outdoor_ros1.bag", "bags/nav2_simulated.mcap"],
)
async def test_real_recordings_import(shared_data, tmp_path, path):
    async with Runtime(tmp_path, sees=False, talks=False) as runtime:
        await import_recording(runtime.manager, open_recording(shared_data / path))
        graph = runtime.manager.view()
        assert graph.nodes("fault") == []
        assert Visits.of(read_memory(graph).tours[0]).total("distance") > 20
    assert check_store(tmp_path) == []


async def test_freiburgs_distances_agree_with_its_odometry(shared_data, tmp_path):
    with (shared_data / "tours/freiburg/tour.csv").open(encoding="utf-8") as file:
        points = [(float(row["x"]), float(row["y"])) for row in csv.DictReader(file)]
    odometry = sum(math.dist(*step) for step in pairwise(points))
    async with Runtime(tmp_path, talks=False) as runtime:
        await import_recording(runtime.manager, open_recording(shared_data / "tours/freiburg"))
        visits = Visits.of(read_memory(runtime.manager.view()).tours[0])
    assert visits.total("distance") == pytest.approx(odometry, rel=0.001)
    moved = sum(move.metres for visit in visits for move in visit.moves)
    assert moved == pytest.approx(odometry, rel=0.1)
