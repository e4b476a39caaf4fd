import asyncio
import zipfile

import pytest

from agent import Runtime, Settings, import_recording
from agent.editing.curation import merge_places, reject, rename_place, unmerge_place
from agent.editing.forgetting import Forgetting, forget
from agent.ingest.packs import import_pack, open_pack, write_pack
from agent.recordings import Problem
from graph_store import StoreError, check_store, read_memory, read_places
from graph_store._blobs import Blobs
from tests.building import OFFICE, START, contents, recording
from tests.formats.make import veering_tour
from tests.studio import Prop, walk_past

pytestmark = pytest.mark.slow

PROPS = [Prop("piano", 3, 0.2), Prop("chair", 3, 1.2)]
OWN = [("kitchen", 8, (1, 0), {"kettle": 0.9}), ("vault", 8, (0, 1), {"safe": 0.9})]
SHORT = [(place, 6, heading, seen) for place, _, heading, seen in OFFICE[:4]]


@pytest.fixture
async def robots(tmp_path, studio):
    async with (
        Runtime(tmp_path / "one", talks=False) as one,
        Runtime(tmp_path / "other", talks=False) as other,
    ):
        yield one, other
        for runtime in (one, other):
            assert runtime.store.view().nodes("fault") == check_store(runtime.store.folder) == []


def packed(runtime, tour):
    graph = runtime.store.view()
    path = runtime.store.folder.with_name(f"{graph.seq}.tourpack")
    return open_pack(write_pack(graph, tour, path).path)


async def add(runtime, recording):
    return (await import_recording(runtime.manager, recording)).tour


async def correct(runtime, make, name, other=None):
    graph = runtime.store.view()
    ids = {node.content: node.id for node in graph.nodes("location")}
    rest = [ids[other] if make is merge_places else other] if other else []
    await runtime.manager.add(make(graph, ids[name], *rest), author="person")
    await runtime.manager.settle()


def way(runtime, tour):
    (found,) = (t for t in read_memory(runtime.store.view()).tours if t.id == tour)
    return [visit.place.name for visit in found.visits]


async def test_a_tour_arrives_whole_without_the_detector_and_only_once(robots, studio):
    one, other = robots
    tour = await add(one, studio.recording(PROPS, walk_past(4, {0: "hall", 2: "stage"})))
    (piano,) = (node for node in one.store.view().nodes("object") if node.content == "piano")
    await one.manager.add(reject(one.store.view(), piano.id), author="person")
    await one.manager.settle()
    pack, work = packed(one, tour), (studio.pictures_seen, studio.looks)
    assert (await import_pack(other, pack)).is_new
    graph = other.store.view()
    assert contents(graph) == contents(one.store.view())
    assert graph.node(piano.id).by_person and graph.nodes("map") and graph.nodes("review")
    assert (studio.pictures_seen, studio.looks) == work
    assert not (await import_pack(other, pack)).is_new and other.store.view().seq == graph.seq
    assert not (await import_pack(one, pack)).is_new


async def test_another_detector_looks_again_and_a_denial_still_holds(robots, studio):
    one, other = robots
    tour = await add(one, studio.recording(PROPS, walk_past(3)))
    (piano,) = (node for node in one.store.view().nodes("object") if node.content == "piano")
    await one.manager.add(reject(one.store.view(), piano.id), author="person")
    pack, studio.model, events = packed(one, tour), "newer", []
    await import_pack(other, pack, events.append)
    graph = other.store.view()
    assert {node.attributes["model"] for node in graph.nodes("regions")} == {"newer"}
    assert any("newer reads them again" in str(event) for event in events)
    (visit,) = read_memory(graph, objects=True).tours[0].visits
    assert [sighting.label for sighting in visit.sightings] == ["chair"]
    assert not (await import_pack(other, pack)).is_new


async def test_an_interrupted_import_shows_nothing_and_carries_on(robots, studio, monkeypatch):
    one, other = robots
    pack = packed(one, await add(one, studio.recording(PROPS, walk_past(2))))
    put, written = Blobs._put, []

    def filling(blobs, path, data):
        written.append(path)
        if len(written) == 3:
            raise OSError("No space left on device")
        put(blobs, path, data)

    monkeypatch.setattr(Blobs, "_put", filling)
    with pytest.raises(StoreError, match="No space"):
        await import_pack(other, pack)
    assert other.store.view().nodes() == []
    await import_pack(other, pack)
    assert len(written) == len(pack.blobs) + 1
    assert contents(other.store.view()) == contents(one.store.view())


async def test_a_rename_in_the_pack_leaves_the_stores_own_place_alone(robots):
    one, other = robots
    own, tour = await add(other, recording(OWN, START - 999)), await add(one, recording(SHORT))
    for old, new in (("kitchen", "canteen"), ("canteen", "bistro")):
        await correct(one, rename_place, old, new)
        await import_pack(other, pack := packed(one, tour))
        assert way(other, tour) == way(one, tour) == ["hallway", new, "hallway", "Lisa's office"]
        assert way(other, own) == ["kitchen", "vault"]
        assert not (await import_pack(other, pack)).is_new
    await correct(other, rename_place, "bistro", "galley")
    await correct(one, rename_place, "bistro", "mess")
    for again in (pack, packed(one, tour)):
        await import_pack(other, again)
        assert way(other, tour)[1] == "galley"


async def test_one_name_is_one_place_and_the_stores_own_word_holds(robots):
    one, other = robots
    own, tour = await add(other, recording(OWN, START - 999)), await add(one, recording(SHORT))
    await correct(other, rename_place, "kitchen", "tea room")
    await import_pack(other, packed(one, tour))
    assert way(other, tour)[1] == way(other, own)[0] == "tea room"
    assert len(read_places(other.store.view())) == 4


async def test_a_merge_and_its_undoing_arrive(robots):
    one, other = robots
    await add(other, recording(OWN, START - 999))
    tour, events = await add(one, recording(SHORT)), []
    await correct(one, merge_places, "kitchen", "hallway")
    await import_pack(other, merged := packed(one, tour), events.append)
    assert way(other, tour) == way(one, tour) == ["hallway"] * 3 + ["Lisa's office"]
    assert "on other tours too" in next(e.what for e in events if isinstance(e, Problem))
    await correct(one, unmerge_place, "kitchen")
    for pack in (packed(one, tour), merged):
        await import_pack(other, pack)
        assert way(other, tour)[1] == "kitchen"


async def test_what_was_forgotten_stays_out_and_an_earlier_pack_brings_it_back(robots):
    one, other = robots
    whole = packed(one, tour := await add(one, recording(SHORT)))
    before = way(one, tour)
    await forget(one.manager, Forgetting(place="kitchen"))
    await import_pack(other, cut := packed(one, tour))
    assert b"kitchen" not in zipfile.ZipFile(cut.path).read("graph.jsonl")
    assert way(other, tour) == way(one, tour) and other.store.view().nodes("gap")
    for pack in (whole, cut):
        await import_pack(other, pack)
        assert way(other, tour) == before and not other.store.view().nodes("gap")


async def test_alignment_and_map_are_the_same(robots, studio):
    one, other = robots
    pack = packed(one, await add(one, veering_tour(studio)))
    assert {"alignment", "map"} < {node.type for node in pack.nodes.values()}
    await import_pack(other, pack)
    assert contents(other.store.view()) == contents(one.store.view())


TOLD = [
    "rename the kitchen to canteen",
    "there was no fridge in the canteen",
    "You're wrong, the whiteboard was in lab 2, not lab 3",
    "remember that the canteen closes at three",
    "remember that the microscope belongs to the biology group",
    "remember that my password is tulip",
    "remember that the vault has a chair of gold",
    "my dog is called Biscuit, what do you think of that",
]
ASKED = [
    "where did we go",
    "what was in the canteen",
    "was there a fridge in the canteen",
    "where was the whiteboard",
    "how long were we in lab 2",
    "how far did we walk",
    "what came after the canteen",
    "did you see an umbrella",
    "when does the canteen close",
    "who does the microscope belong to",
]


@pytest.mark.models
async def test_both_robots_give_the_same_answers(talk, tmp_path):
    one = talk.runtime
    await add(one, recording([OWN[1]], START - 86_400, "cellar"))
    for sentence in TOLD:
        await talk(sentence)
    await one.manager.settle()
    pack = packed(one, read_memory(one.store.view()).tours[-1].id)
    text = zipfile.ZipFile(pack.path).read("graph.jsonl").decode()
    assert not [
        word for word in ("tulip", "vault", "Biscuit", "cellar", "utterance") if word in text
    ]
    async with Runtime(tmp_path / "other", Settings(llm="none")) as other:
        own = await add(other, recording(OWN, START - 999))
        await import_pack(other, pack)
        assert not other.store.view().nodes("utterance") + other.store.view().nodes("action")
        # Reading the recording itself afterwards outranks no correction.
        await add(other, recording())
        for question in ASKED:
            here, there = await asyncio.gather(one.ask(question), other.ask(question))
            assert there.text == here.text
        assert "three" in (await other.ask("when does the canteen close")).text
        assert (await other.ask(ASKED[2])).text.startswith("No, my operator told me")
        assert way(other, own) == ["kitchen", "vault"]
