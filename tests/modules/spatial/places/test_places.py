import random
from dataclasses import replace

import pytest

from agent import Manager
from agent.ingest.observations import observation_change
from graph_store import Change, Edge, Node, Store, read_memory
from modules.protocols.places import place_name
from modules.spatial.path import Path
from modules.spatial.places import Places
from tests.building import OFFICE, START, add_tour, contents, moments

TOUR = Node("tour:t", "tour", observed_at=START, tour="tour:t", attributes={"utc_offset": 0})


def changes(stays=OFFICE):
    for moment in moments(stays):
        yield observation_change(TOUR, moment)
        if moment.place:
            yield Change([place_name(TOUR.id, moment.place, moment.time)])


async def play(store, steps, settle_every):
    async with Manager(store, [Places(), Path()]) as manager:
        await manager.add(Change([TOUR]))
        for number, change in enumerate(steps):
            await manager.add(change)
            if number % settle_every == 0:
                await manager.settle()
        await manager.settle()
    assert store.view().nodes("fault") == []
    return store.view()


def stays_of(graph):
    visits = read_memory(graph).tours[0].visits
    return [(v.place and v.place.name, v.seconds, v.metres) for v in visits]


async def test_coming_back_is_a_new_visit_to_the_same_location(store):
    await add_tour(store)
    graph = store.view()
    assert stays_of(graph) == [(name, seconds, seconds / 2) for name, seconds, *_ in OFFICE]
    assert len(graph.nodes("location")) == 5


async def test_a_name_applies_to_all_later_positions(store):
    await add_tour(store)
    graph = store.view()
    names = [graph.targets(node.id, "in_location")[0].content for node in graph.nodes("position")]
    assert names[:26] == ["hallway"] * 5 + ["kitchen"] * 20 + ["hallway"]


@pytest.mark.parametrize(("seed", "settle_every"), [(None, 1), (1, 7), (2, 30)])
async def test_the_graph_does_not_depend_on_lag_or_arrival_order(tmp_path, seed, settle_every):
    steps = list(changes())
    with Store(tmp_path / "all at once", write=True) as store:
        for change in (Change([TOUR]), *steps):
            store.add(change)
        expected = contents(await play(store, [], 1))
    if seed:
        random.Random(seed).shuffle(steps)
    with Store(tmp_path / "bit by bit", write=True) as store:
        nodes, edges = contents(await play(store, steps, settle_every))
    # A location dates from whichever of its names came first.
    assert [n for n in nodes if n.type != "location"] == [
        n for n in expected[0] if n.type != "location"
    ]
    assert edges == expected[1]


async def test_saying_a_name_again_does_not_leave_the_room(store):
    stays = [("Kitchen", 4, (1, 0), {}), ("the kitchen.", 6, (1, 0), {})]
    assert stays_of(await play(store, changes(stays), 1)) == [("Kitchen", 10, 5)]


async def test_what_comes_before_the_first_name_is_kept(store):
    stays = [(None, 4, (1, 0), {"door": 0.9}), ("lab", 6, (1, 0), {})]
    graph = await play(store, changes(stays), 1)
    assert stays_of(graph) == [(None, 4, 2), ("lab", 6, 3)]
    assert read_memory(graph).tours[0].visits[0].sightings[0].label == "door"


async def test_a_mended_name_leaves_no_place_behind(store):
    mended = replace(place_name(TOUR.id, "chicken", START), content="kitchen")
    steps = [*changes([("chicken", 6, (1, 0), {"sink": 0.9})]), Change(revisions=[mended])]
    graph = await play(store, steps, 1)
    assert [node.content for node in graph.nodes("location")] == ["kitchen"]
    assert graph.targets(graph.nodes("entity")[0].id, "in_location")[0].content == "kitchen"


async def test_a_merge_is_an_edge_that_can_be_taken_back(store):
    await add_tour(store)
    two, three = (n.id for n in store.view().nodes("location") if n.content.startswith("lab"))
    merge = Edge(three, "same_as", two, by_person=True)
    store.add(Change(edges=[merge]))
    assert stays_of(store.view())[-1][0] == "lab 2"
    store.add(Change(retracted_edges=[merge]))
    assert stays_of(store.view())[-1][0] == "lab 3"
