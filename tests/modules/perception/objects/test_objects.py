import math
from dataclasses import replace

import pytest

from agent import Manager, Settings
from agent.ingest.observations import observation_change
from agent.runtime.wiring import Parts
from graph_store import Change, Node, Store, check_store, node_id, read_memory
from modules.perception.objects import Objects
from modules.protocols.places import place_name
from modules.spatial.places import Places
from tests.studio import Prop, walk_past

SOFA = Prop("couch", 3, 1, width=1.6)
CHAIRS = [Prop("chair", 3, 0.2), Prop("chair", 3, 1.4)]


def objects(store, label=None):
    return [node for node in store.view().nodes("object") if label in (None, node.content)]


def places_of(store, label):
    (tour,) = read_memory(store.view(), objects=True).tours
    return [v.place.name for v in tour.visits for s in v.sightings if s.label == label]


async def test_one_sofa_seen_forty_times_is_one_sofa(store, studio):
    await studio.tour(store, [SOFA], walk_past(40, stride=(0, 0.05)))
    (sofa,) = objects(store)
    assert sofa.attributes["views"] == 40
    assert sofa.attributes["position"] == pytest.approx([3, 1, 1.2], abs=0.1)
    assert sofa.attributes["size"] == pytest.approx([1.6, 0.5], abs=0.15)
    assert check_store(store.folder) == []


@pytest.mark.parametrize("depth", [True, False])
async def test_two_alike_are_told_apart_by_depth_or_by_bearings(store, studio, depth):
    await studio.tour(store, CHAIRS, walk_past(10, y=-0.5), depth=depth)
    positions = sorted((node.attributes["position"] for node in objects(store)), key=lambda p: p[1])
    assert len(positions) == 2
    for position, chair in zip(positions, CHAIRS, strict=True):
        assert math.dist(position[:2], (chair.x, chair.y)) < 0.3


async def test_without_poses_only_things_seen_together_count_as_two(store, studio):
    await studio.tour(store, [*CHAIRS, Prop("lamp", 4, 0.8)], walk_past(6), poses=False)
    assert sorted(node.content for node in objects(store)) == ["chair", "chair", "lamp"]
    assert all("position" not in node.attributes for node in objects(store))


async def test_a_thing_seen_through_a_door_belongs_to_the_room_where_it_stands(store, studio):
    steps = walk_past(10, {0: "hall", 7: "kitchen"}, stride=(0.6, 0))
    await studio.tour(store, [Prop("printer", 4.6, 0.4)], steps)
    assert places_of(store, "printer") == ["kitchen"]
    (printer,) = objects(store)
    assert [n.content for n in store.view().targets(printer.id, "in_location")] == ["kitchen"]
    (tour,) = read_memory(store.view()).tours
    assert [visit.place.name for visit in tour.visits if visit.sightings] == ["hall"]


async def test_a_late_name_moves_the_objects(store, studio):
    await studio.tour(store, [Prop("printer", 4.6, 0.4)], walk_past(10, stride=(0.6, 0)))
    (tour,) = store.view().nodes("tour")
    async with Manager(store, [Places(), Objects()]) as manager:
        await manager.add(Change([place_name(tour.id, "print room", tour.observed_at + 14)]))
        await manager.settle()
    assert places_of(store, "printer") == ["print room"]


async def test_a_corrected_map_moves_the_objects_and_leaves_the_poses(store, studio):
    await studio.tour(store, [SOFA], walk_past(4))
    (tour,), poses = store.view().nodes("tour"), store.view().nodes("position")
    shift = Node(node_id("alignment", tour.id), "alignment", observed_at=0, tour=tour.id)
    async with Manager(store, [Places(), Objects()]) as manager:
        await manager.add(Change([replace(shift, attributes={"knots": [[0, 10, 0, 0, None]]})]))
        await manager.settle()
    assert objects(store)[0].attributes["position"][0] == pytest.approx(13, abs=0.1)
    assert store.view().nodes("position") == poses


async def test_a_live_tour_gives_the_objects_of_its_import(store, studio, tmp_path):
    props = [Prop("printer", 4.6, 0.4), Prop("chair", 5, -0.5), Prop("chair", 8, 0.5, z=2.2)]
    recording = studio.recording(props, walk_past(12, {0: "hall", 7: "lab"}, stride=(0.6, 0)))
    await studio.play(store, recording)
    (tour,) = store.view().nodes("tour")
    with Store(tmp_path / "live", write=True) as live:
        modules = Parts(Settings(llm="none"), live.folder).modules(sees=True, talks=False)
        async with Manager(live, modules) as manager:
            await manager.add(Change([store.view().history(tour.id)[0]]))
            for moment in recording.read():
                change = observation_change(tour, moment)
                change.nodes += (
                    [place_name(tour.id, moment.place, moment.time)] if moment.place else []
                )
                await manager.add(change)
                await manager.settle()
            await manager.add(Change(revisions=[tour]))
            await manager.settle()
        assert len(objects(live)) == 3
        assert objects(live) == objects(store)


async def test_the_review_takes_back_what_a_second_look_does_not_bear_out(store, studio):
    props = [Prop("piano", 3, 1, logit=-2.0, really="desk"), Prop("lamp", 3, 0, logit=-2.0)]
    await studio.tour(store, props, walk_past(6, stride=(0, 0.1)))
    graph = store.view()
    before = graph.at(graph.nodes("review")[0].stamp.seq - 1)
    assert {n.content for n in before.nodes("object") if n.probability > 0.5} == {"piano", "lamp"}
    assert [node.content for node in objects(store)] == ["lamp"]
    assert studio.looks == 2


async def test_of_two_names_for_one_spot_the_better_supported_stays(store, studio):
    steps = walk_past(8, stride=(0, 0.1))
    usual = studio.recording([Prop("desk", 3, 0.4)], steps, name="a")
    mistaken = studio.recording([Prop("bed", 3, 0.4)], steps)
    moments = [*list(usual.read())[:6], *list(mistaken.read())[6:]]
    await studio.play(store, replace(usual, read=lambda: iter(moments)))
    assert [node.content for node in objects(store)] == ["desk"]


async def test_a_damaged_file_costs_only_its_own_picture(store, studio):
    await studio.tour(store, [SOFA], walk_past(4))
    (tour,), name = store.view().nodes("tour"), store.view().nodes("regions")[0].blobs["regions"]
    next(store.folder.rglob(name)).write_bytes(b"damaged")
    async with Manager(store, [Places(), Objects()]) as manager:
        await manager.add(Change([place_name(tour.id, "lounge", tour.observed_at + 3)]))
        await manager.settle()
    assert objects(store)[0].attributes["views"] == 3
