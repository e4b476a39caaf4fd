"""Files that earlier versions wrote must open for ever."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from agent import Runtime, Settings
from agent.ingest.packs import import_pack, open_pack
from agent.ingest.packs._format import VERSION
from graph_store import Store, StoreError, back_up, check_store, read_memory, recover_store
from graph_store._database import FORMAT_VERSION
from tests.formats.make import FOLDER, held

STORES, PACKS = range(1, FORMAT_VERSION + 1), range(1, VERSION + 1)
ANSWERS = {
    "where was the fridge": "canteen",
    "was there a chair in the canteen": "No, my operator told me",
    "how long were we in the lab": "8 seconds",
    "did you see a theremin": "Yes",
    "when does the canteen close": "closes at three",
}


def unpacked(version, folder):
    with zipfile.ZipFile(FOLDER / f"store-{version}.zip") as archive:
        archive.extractall(folder)
    return folder


def pragma(folder, text):
    with closing(sqlite3.connect(folder / "graph.sqlite")) as connection:
        return connection.execute(text).fetchall()


def assert_has_the_tour(graph):
    tour = read_memory(graph, objects=True).tours[-1]
    assert [v.place.name for v in tour.visits] == ["canteen", "hall", "lab", "hall", "canteen"]
    assert [sighting.label for sighting in tour.visits[0].denied] == ["chair"]
    assert len(graph.nodes("alignment", tour=tour.id)[0].attributes["knots"]) > 1


def test_each_version_has_its_sample(tmp_path):
    advice = "a new format needs its own sample: run python -m tests.formats.make"
    names = {f"store-{n}.zip" for n in STORES} | {f"pack-{n}.tourpack" for n in PACKS}
    assert {path.name for path in FOLDER.glob("*-[0-9]*.*")} == names, advice
    Store(new := tmp_path / "new", write=True).close()
    sample = unpacked(FORMAT_VERSION, tmp_path / "sample")
    for query in ("PRAGMA user_version", "SELECT name, sql FROM sqlite_master ORDER BY name"):
        assert pragma(sample, query) == pragma(new, query), f"the schema has changed; {advice}"


@pytest.mark.parametrize("version", STORES)
def test_a_store_opens_with_all_that_it_held(version, tmp_path):
    folder = unpacked(version, tmp_path / "store")
    assert check_store(folder) == recover_store(folder, tmp_path / "saved").lost == []
    for each in (folder, tmp_path / "saved"):
        with Store(each, write=True) as store:
            assert held(store.view()) == json.loads((folder / "held.json").read_text())
            assert_has_the_tour(store.view())
            earlier = read_memory(store.view()).tours[0]
            assert [visit.place.name for visit in earlier.visits] == ["lobby", "lobby"]
            assert [gap.content for gap in earlier.gaps] == ["forgotten"]


@pytest.mark.slow
@pytest.mark.parametrize("version", PACKS)
async def test_a_pack_imports_with_all_that_it_held(version, tmp_path, studio):
    path = FOLDER / f"pack-{version}.tourpack"
    async with Runtime(tmp_path, sees=False, talks=False) as runtime:
        await import_pack(runtime, open_pack(path))
        graph = runtime.store.view()
        assert_has_the_tour(graph)
        first = graph.at(1)
        nodes, edges = {node.id: node for node in first.nodes()}, first.edges()
        for line in map(json.loads, zipfile.ZipFile(path).read("graph.jsonl").splitlines()):
            if line.pop("kind") == "node":
                item = nodes.pop(line["id"])
                line["derived_from"] = tuple(line["derived_from"])
            else:
                (item,) = first.edges(line["source"], line["relation"], line["target"])
                edges.remove(item)
            assert {name: getattr(item, name) for name in line} == line
        assert not nodes and not edges and not graph.nodes("fault")
    assert check_store(tmp_path) == []


@pytest.mark.models
@pytest.mark.parametrize("name", [path.name for path in sorted(FOLDER.glob("*-[0-9]*.*"))])
async def test_each_sample_still_gives_its_answers(name, tmp_path, studio, shared_language):
    if name.startswith("store"):
        zipfile.ZipFile(FOLDER / name).extractall(tmp_path)
    async with Runtime(tmp_path, Settings(llm="none")) as runtime:
        if name.startswith("pack"):
            await import_pack(runtime, open_pack(FOLDER / name))
        for question, answer in ANSWERS.items():
            assert answer in (await runtime.ask(question)).text


def test_a_store_from_a_newer_version_is_refused_and_left_alone(tmp_path):
    folder = unpacked(FORMAT_VERSION, tmp_path / "store")
    pragma(folder, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = (folder / "graph.sqlite").read_bytes()
    for attempt in (
        lambda: Store(folder, write=True),
        lambda: check_store(folder),
        lambda: back_up(folder, tmp_path / "copy"),
        lambda: recover_store(folder, tmp_path / "copy"),
    ):
        with pytest.raises(StoreError, match=r"newer tourgraph.*Upgrade"):
            attempt()
    assert (folder / "graph.sqlite").read_bytes() == before and not (tmp_path / "copy").exists()
