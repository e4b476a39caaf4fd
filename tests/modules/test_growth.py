"""Work must grow with a tour's rows alone. It is counted here, and timed in benchmarks.growth."""

import math
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from agent import Manager, import_recording
from agent.editing.curation import rename_place
from agent.editing.forgetting import Forgetting, forget
from agent.recordings import open_recording
from benchmarks import growth
from benchmarks.mapping import directions_between, mapped
from graph_store import Change, Node, Store, _view, read_memory
from modules import Module
from modules.protocols.places import location_id, place_name
from modules.services.sight import merging
from modules.services.sight.detections import Detection, Sightline
from modules.services.wayfinding.maps import read_layouts
from modules.spatial.drift import Drift, _align, _filter
from modules.spatial.drift._walk import Entry, Fix
from modules.spatial.mapping import Mapping, _axis, _survey
from modules.spatial.path import Path
from modules.spatial.places import Places
from tests.building import START
from tests.floors import FLOOR, along, floor_tour


def modules():
    return [Places(), Path(), Drift(), Mapping()]


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


@pytest.mark.slow
async def test_an_import_is_fitted_and_mapped_a_few_times_however_long(
    store, tmp_path, monkeypatch
):
    fits, surveys = calls_of(monkeypatch, _align, "align"), calls_of(monkeypatch, _survey, "survey")
    tour = growth.write_tour(tmp_path / "tour", growth.offices(3), 4000)
    async with Manager(store, modules()) as manager:
        await import_recording(manager, open_recording(tour))
    assert len(fits) <= 3 and len(surveys) <= 4
    assert len(fits[-1][0]) == 4000


async def test_bulk_waits_for_a_small_change_and_holds_nothing_older(store):
    class Reader(Module):
        name, types, waits_for_lull, batch_size = "reader", ("fact",), True, 10_000

        async def process(self, nodes, graph):
            return Change([Node(f"read {nodes[-1].id}", "note", str(len(nodes)), observed_at=0)])

    async with Manager(store, [Reader()]) as manager:
        for part in "abcd":
            await manager.add(
                Change([Node(f"{part}{n}", "fact", observed_at=0) for n in range(100)])
            )
            await manager.wait_for("read a99")
        await manager.add(Change([Node("word", "utterance", observed_at=0)]))
        assert (await manager.wait_for("read d99")).content == "300"


@pytest.mark.slow
async def test_forgetting_a_place_of_many_visits_reads_in_proportion(tmp_path, monkeypatch):
    counts = Counter()
    for rows in (300, 1200):
        with Store(tmp_path / f"store {rows}", write=True) as store:
            tour = growth.write_tour(tmp_path / f"tour {rows}", growth.offices(2), rows)
            async with Manager(store, modules()) as manager:
                await import_recording(manager, open_recording(tour))
                with monkeypatch.context() as patch:
                    reads = calls_of(patch, _view, "node_from")
                    await forget(manager, Forgetting(place="office 2"))
                counts[rows] = len(reads)
                assert set(names_on_the_map(store)) == {"office 1", "hallway"}
    assert 0 < counts[1200] < 4.5 * counts[300]


def names_on_the_map(store):
    return next(read_layouts(store.view(), read_memory(store.view()))).names.values()


async def test_a_rename_maps_only_the_tours_whose_shape_it_changes(store, monkeypatch):
    elsewhere = [(f"west {name}", corners) for name, corners in FLOOR[:4]]
    async with Manager(store, modules()) as manager:
        await import_recording(manager, floor_tour(FLOOR[:4]))
        await import_recording(manager, floor_tour(elsewhere, START + 1000))
        updates = calls_of(monkeypatch, Mapping, "_update")
        for old, new, tours in (("lab 3", "lab 4", []), ("hallway", "dining room", [START])):
            await manager.add(rename_place(store.view(), location_id(store.view(), old), new))
            await manager.settle()
            assert [tour.observed_at for _, _, tour, _ in updates] == tours
    hallway = location_id(store.view(), "hallway")
    assert hallway in store.view().nodes("map")[0].attributes["rooms"]


async def stored_floor(folder, move, seconds=1.0):
    """Written straight into the store, so that no importer mends the poses."""
    walk = [(name, n, pose) for name, corners in FLOOR for n, pose in enumerate(along(corners))]
    nodes = [
        Node("t", "tour", observed_at=0, tour="t", attributes={"ended_at": len(walk) * seconds})
    ]
    for index, (name, number, pose) in enumerate(walk):
        x, y = move(index, pose.x, pose.y)
        place = {"observed_at": index * seconds, "tour": "t"}
        nodes.append(Node(f"p{index}", "position", attributes={"x": x, "y": y}, **place))
        if not number:
            nodes.append(place_name("t", name, index * seconds))
    with Store(folder, write=True) as store:
        async with Manager(store, modules()) as manager:
            await manager.add(Change(nodes))
            await manager.settle()
        assert store.view().nodes("fault") == []
        return next(read_layouts(store.view(), read_memory(store.view())))


@pytest.mark.parametrize(
    "move",
    [
        pytest.param(lambda n, x, y: (1e4 if n == 20 else x, y), id="one pose 10 km off"),
        pytest.param(lambda n, x, y: (1e8 if n == 20 else x, y), id="one pose 1e8 m off"),
        pytest.param(lambda n, x, y: (x + 412_986.0, y + 5_317_999.0), id="UTM"),
        pytest.param(lambda n, x, y: (x + 1e6 * (n > 50), y), id="a jump for good"),
        pytest.param(lambda n, x, y: (0, 0) if n == 20 else (x + 4e5, y + 5e6), id="UTM dropout"),
    ],
)
async def test_far_poses_leave_the_map_as_it_is(tmp_path, move):
    layout = await stored_floor(tmp_path, move)
    assert directions_between(layout, "kitchen", "lab 2") == (
        "Leave the kitchen and turn left. Follow the hallway for about 9 meters."
        " Lab 2 is then on your left, at the first door that I know of."
    )


async def test_poses_far_apart_are_joined_without_an_axis(tmp_path, monkeypatch):
    axes = calls_of(monkeypatch, _axis, "_medial_axis")
    layout = await stored_floor(tmp_path, lambda _, x, y: (5000 * x, 5000 * y), seconds=600)
    assert not axes
    assert directions_between(layout, "kitchen", "lab 2").startswith("Go from the kitchen into")


@pytest.mark.slow
def test_drift_is_corrected_among_more_doors_than_the_filter_holds(monkeypatch):
    fixes, entries, truth, point = [], [], [], 0j
    for row, (step, place) in enumerate(islice(growth._steps(growth.offices(160)), 5400)):
        turned = step * np.exp(1j * 0.0005 * row)
        point += turned
        truth.append(step + (truth[-1] if truth else 0))
        fixes.append(Fix(row, point.real, point.imag, float(np.angle(turned))))
        if not entries or entries[-1].place != place:
            entries.append(Entry(row, place))
    growths = calls_of(monkeypatch, _filter.Filter, "_make_room")
    alignment = _align.align(fixes, entries)
    assert max(Counter(growths).values()) <= 250
    first, last = (alignment.apply(*fixes[index][:3])[:2] for index in (0, -1))
    assert abs(point - complex(*fixes[0][1:3])) > 100
    assert math.dist(first, last) == pytest.approx(abs(truth[-1] - truth[0]), abs=5)


def test_a_detection_is_compared_only_with_things_nearby(monkeypatch):
    def detection(number, x):
        line = Sightline(np.array([x, 0, 1.0]), np.array([0, 1.0, 0]), (0.2, 0.2), 2.0, None)
        box, look = (0, 0, 1, 1), np.ones(1)
        return Detection("", f"image {number}", number, "chair", 0, box, 3.0, look, "hall", line)

    comparisons = calls_of(monkeypatch, merging, "misfit")
    # Each second view lies across a border of the index's cells.
    things = merging.merge(
        detection(n, 20 * (n % 300) + 0.1 * (n // 300) - 0.05) for n in range(600)
    )
    assert [len(thing.detections) for thing in things] == [2] * 300
    assert len(comparisons) < 5000


def test_a_long_place_with_many_doors_is_a_corridor_whatever_its_name(tmp_path):
    corners = ((x, y, place.replace("hallway", "gallery")) for x, y, place in growth.offices(40))
    layout = mapped(open_recording(growth.write_tour(tmp_path / "tour", corners, 680)))
    assert "Go along the gallery for about 12 meters" in directions_between(
        layout, "office 35", "office 39"
    )
