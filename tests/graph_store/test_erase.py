import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from graph_store import Change, Edge, Erasure, Node, Store, StoreError, check_store


def traces(folder, *secrets):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if any(s in path.read_bytes() for s in secrets)]


def fill(store):
    change = Change()
    blobs = {"own": change.attach(b"secret picture"), "shared": change.attach(b"common")}
    first = Node("first", "note", "secret words", observed_at=1, blobs=blobs)
    other = Node("other", "note", observed_at=1, blobs={"shared": blobs["shared"]})
    child = Node("child", "guess", "secret guess", observed_at=2, derived_from=("first",))
    leaf = Node("leaf", "guess", observed_at=3, derived_from=("child",))
    change.nodes += [other, first, child, leaf]
    change.edges += [Edge("other", "near", "first"), Edge("other", "near", "child")]
    store.add(change)
    store.add(Change(revisions=[replace(child, content="plain", derived_from=())]))


def test_nothing_is_left_of_a_node_or_of_what_any_revision_took_from_it(store):
    fill(store)
    (store.folder / "cache").mkdir()
    for name in ("cache/copy", "blobs/incoming"):
        (store.folder / name).write_bytes(b"secret")
    before = store.view()
    version = before.version(["guess"])
    assert store.erase(Erasure(["first"])).counts == {"guess": 2, "note": 1}
    graph = store.view()
    assert traces(store.folder, b"secret") == check_store(store.folder) == graph.edges() == []
    assert [node.id for node in before.nodes()] == ["other"]
    assert graph.blob(graph.node("other").blobs["shared"]) == b"common"
    assert graph.seq > before.seq and graph.version(["guess"]) > version
    assert [(n.content, n.attributes) for n in graph.nodes("erasure")] == [("", {"nodes": 3})]


def test_a_kept_node_loses_only_its_past(store):
    fill(store)
    store.erase(Erasure(["first"], kept=[store.view().node("child")]))
    graph = store.view()
    assert [node.content for node in graph.history("child")] == ["plain"]
    assert graph.node("leaf") and graph.edges() == [Edge("other", "near", "child")]
    assert traces(store.folder, b"secret") == check_store(store.folder) == []


def test_erasing_nothing_writes_nothing(store):
    assert store.erase(Erasure(["missing"])).counts == {}
    assert store.view().seq == 0


@pytest.mark.parametrize(("step", "is_erased"), [("_writer.apply", False), ("_erase.sweep", True)])
def test_a_crash_leaves_a_whole_store_and_the_next_writer_finishes(
    tmp_path, monkeypatch, step, is_erased
):
    def fail(*_):
        raise OSError("power cut")

    with monkeypatch.context() as patch, Store(tmp_path, write=True) as store:
        fill(store)
        patch.setattr(f"graph_store.{step}", fail)
        with pytest.raises(StoreError):
            store.erase(Erasure(["first"]))
    assert check_store(tmp_path) == [] and traces(tmp_path, b"secret")
    with Store(tmp_path, write=True) as store:
        assert (store.view().node("first") is None) == is_erased
        assert (traces(tmp_path, b"secret") == []) == is_erased


def test_it_says_when_a_reader_holds_on_to_traces(store):
    fill(store)
    store._writer.execute("PRAGMA busy_timeout = 10")
    with closing(sqlite3.connect(store.folder / "graph.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM nodes").fetchall()
        with pytest.raises(StoreError, match="keeps traces"):
            store.erase(Erasure(["first"]))
    store.erase(Erasure())
    assert traces(store.folder, b"secret") == []


def test_the_work_grows_no_faster_than_the_store(tmp_path):
    def steps(count):
        nodes = [Node(f"note {n}", "note", observed_at=n) for n in range(count)]
        with Store(tmp_path / str(count), write=True) as store:
            store.add(Change(nodes))
            store.add(Change(revisions=[replace(node, content="later") for node in nodes]))
            ticks = []
            store._writing().set_progress_handler(lambda: ticks.append(None), 100)
            store.erase(Erasure([nodes[0].id], kept=nodes[1::10]))
            return len(ticks)

    assert steps(2000) <= 13 * steps(200)
