import json
from dataclasses import replace

import pytest

from agent import Manager, import_recording
from agent.editing.curation import merge_places, reject, rename_place
from agent.editing.forgetting import Forgetting, forget
from agent.recordings import open_recording
from benchmarks.mapping import directions_between, mapped
from graph_store import Change, Node, Store, check_store, read_memory
from modules.protocols.places import location_id, place_name
from modules.services.wayfinding.maps import read_layouts
from modules.spatial.drift import Drift
from modules.spatial.mapping import Mapping
from modules.spatial.places import Places
from tests.building import START
from tests.floors import FLOOR, along, floor_tour, way


def modules():
    return [Places(), Drift(), Mapping()]


def layout_in(manager):
    return next(read_layouts(manager.view(), read_memory(manager.view())))


def labels(layout):
    return {label for edge in layout.ways for label, _ in edge.landmarks}


@pytest.fixture
async def manager(store):
    async with Manager(store, modules()) as manager:
        await import_recording(manager, floor_tour(FLOOR[:7]))
        yield manager
        assert manager.view().nodes("fault") == []


async def change(manager, make, *arguments):
    await manager.add(make(manager.view(), *arguments))
    await manager.settle()


async def test_it_follows_rejections_renames_and_merges(manager):
    assert labels(layout_in(manager)) == {"printer"}
    printer = next(n for n in manager.view().nodes("sighting") if n.content == "printer")
    await change(manager, reject, printer.id)
    assert labels(layout_in(manager)) == set()
    store, lab = (location_id(manager.view(), name) for name in ("store", "lab 2"))
    await change(manager, rename_place, store, "vault")
    assert way(layout_in(manager), "kitchen", "vault").text.endswith("turn right into the vault.")
    await change(manager, merge_places, store, lab)
    assert set(layout_in(manager).names.values()) == {"kitchen", "hallway", "lab 2", "lab 3"}


async def test_what_is_forgotten_leaves_no_trace_in_any_revision(manager):
    def deepest():
        maps = [n for n in manager.view().revisions() if n.type == "map"]
        return min(y for n in maps for edge in n.attributes["ways"] for _, y in edge[3])

    def stored():
        return json.dumps([n.attributes for n in manager.view().revisions() if n.type == "map"])

    id = location_id(manager.view(), "lab 3")
    assert deepest() <= -2
    await forget(manager, Forgetting(since=START + 11, until=START + 15))
    await manager.settle()
    assert deepest() > -2 and id in stored()
    await forget(manager, Forgetting(place="lab 3"))
    await manager.settle()
    assert id not in stored()
    assert "left, at the first door" in way(layout_in(manager), "kitchen", "lab 2").text
    assert check_store(manager.store.folder) == []


async def test_a_live_tour_is_seldom_mapped_and_ends_as_if_it_had_been_imported(store, tmp_path):
    tour = Node("t", "tour", observed_at=0, tour="t")
    lap = [FLOOR[1], FLOOR[2], ("hallway", [(5, -1), (5, 0), (0, 0), (0, 1)])]
    changes = []
    for name, corners in [FLOOR[0], *lap]:
        for number, pose in enumerate(along(corners)):
            at, xy = len(changes), {"x": pose.x, "y": pose.y}
            changes.append([Node(f"p{at}", "position", observed_at=at, tour="t", attributes=xy)])
            changes[-1] += [place_name("t", name, at)] * (not number)
    ended = replace(tour, attributes={"ended_at": len(changes)})
    async with Manager(store, modules()) as manager:
        for nodes in [[tour], *changes]:
            await manager.add(Change(nodes))
            await manager.settle()
        (live,) = store.view().nodes("map")
        assert live.stamp.revision < 0.6 * len(changes)
        assert way(layout_in(manager), "lab 3", "kitchen").metres > 5
        await manager.add(Change(revisions=[ended]))
        await manager.settle()
    with Store(tmp_path / "late", write=True) as late:
        async with Manager(late, modules()) as manager:
            await manager.add(Change([ended, *(node for nodes in changes for node in nodes)]))
            await manager.settle()
        assert late.view().nodes("map") == store.view().nodes("map")


def test_without_odometry_places_are_only_joined():
    layout = mapped(floor_tour(FLOOR[:6], poses=False))
    journey = way(layout, "lab 3", "store")
    assert (journey.metres, journey.route) == (None, None)
    assert journey.text == (
        "Go from lab 3 into the hallway. Go through the hallway to lab 2."
        " Go through lab 2 to the store."
    )


@pytest.mark.parametrize(
    ("tour", "start", "goal", "parts"),
    [
        (
            "freiburg",
            "print room",
            "restroom",
            ["left into the stairwell, at the third door", "Then turn left"],
        ),
        (
            "ljubljana",
            "reception",
            "toilet",
            ["Leave the reception and", "right, at the second door"],
        ),
    ],
)
def test_real_tours(shared_data, tour, start, goal, parts):
    text = directions_between(mapped(open_recording(shared_data / "tours" / tour)), start, goal)
    assert all(part in text for part in parts), text
