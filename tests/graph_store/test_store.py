import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_store import (
    Change,
    Edge,
    InvalidChangeError,
    Node,
    Store,
    StoreBusyError,
    StoreError,
    Submission,
    check_store,
)
from graph_store._database import store_error


def note(id, content="", **fields):
    return Node(id, "note", content, **{"observed_at": 1.0, **fields})


def test_a_change_survives_reopening_and_copying(tmp_path):
    change = Change()
    node = note("a", "ü\0'; --", attributes={"n": [1, None]}, blobs={"x": change.attach(b"data")})
    change.nodes += [node, note("b")]
    change.edges.append(Edge("a", "likes", "b", 0.5))
    with Store(tmp_path / "one", write=True) as store:
        store.add(change, author="me")
    shutil.move(tmp_path / "one", tmp_path / "two")
    with Store(tmp_path / "two") as store:
        graph = store.view()
        assert graph.node("a") == node
        assert graph.node("a").stamp.author == "me"
        assert graph.blob(node.blobs["x"]) == b"data"
        assert graph.edges() == change.edges


def test_adding_twice_does_nothing(store):
    first = store.add(Change([note("a", "one")]))
    assert store.add(Change([note("a", "two")])) == first
    assert store.view().node("a").content == "one"


def test_a_view_stays_as_it_was(store):
    store.add(Change([note("a", "one"), note("b")], [Edge("a", "r", "b")]))
    before = store.view()
    store.add(Change(revisions=[note("a", "two")], retracted_nodes=[note("b")]))
    assert [node.content for node in before.nodes()] == ["one", ""]
    assert before.edges() == [Edge("a", "r", "b")]
    assert store.view().nodes() == [note("a", "two")]
    assert store.view().edges() == []


def test_a_persons_word_outranks_inference(store):
    store.add(Change([note("a", "told", by_person=True)]))
    store.add(Change(revisions=[note("a", "inferred")], retracted_nodes=[note("a")]))
    assert store.view().node("a").content == "told"
    store.add(Change(revisions=[note("a", "told again", by_person=True)]))
    assert store.view().node("a").content == "told again"


@pytest.mark.parametrize(
    "bad",
    [
        Change([note("x", probability=1.5)]),
        Change([note("x", observed_at=float("nan"))]),
        Change([note("x", attributes={"v": object()})]),
        Change([note("x", blobs={"picture": "0" * 64})]),
        Change([note("x")], [Edge("x", "r", "nowhere")]),
    ],
)
def test_an_invalid_change_is_refused_whole_and_alone(store, bad):
    results = store.commit([Submission(bad, "one"), Submission(Change([note("good")]), "two")])
    assert isinstance(results[0], InvalidChangeError)
    assert [node.id for node in store.view().nodes()] == ["good"]


def test_a_second_writer_is_refused_but_a_reader_is_not(store):
    store.add(Change([note("a")]))
    with pytest.raises(StoreBusyError, match="another tourgraph process"):
        Store(store.folder, write=True)
    with Store(store.folder) as reader:
        assert reader.view().node("a")


@pytest.mark.parametrize("write", [False, True])
def test_a_store_from_a_newer_version_is_refused(office, write):
    with closing(sqlite3.connect(next(office.glob("*.sqlite*")))) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer"):
        Store(office, write=write)


def test_reading_a_missing_store_makes_none(tmp_path):
    with pytest.raises(StoreError, match="no store"):
        Store(tmp_path / "absent")
    assert not (tmp_path / "absent").exists()


def test_check_names_a_damaged_picture(store):
    change = Change()
    change.nodes.append(note("a", blobs={"picture": (name := change.attach(b"picture"))}))
    store.add(change)
    assert check_store(store.folder) == []
    next(store.folder.rglob(f"*{name[-20:]}")).write_bytes(b"rot")
    assert name[-20:] in "".join(check_store(store.folder))


def test_check_finds_a_damaged_database(office):
    database = max(office.glob("*.sqlite*"), key=lambda file: file.stat().st_size)
    with database.open("r+b") as file:
        file.seek(database.stat().st_size // 2)
        file.write(b"\xff" * 20_000)
    assert check_store(office)


STEPS = st.tuples(st.sampled_from(["add", "revise", "retract"]), st.sampled_from("abc"), st.text())


@given(st.lists(STEPS, max_size=8))
def test_every_past_state_equals_a_plain_dictionarys(tmp_path_factory, steps):
    model, used, states = {}, set(), []
    with Store(tmp_path_factory.mktemp("model"), write=True) as store:
        for action, id, content in steps:
            node = note(id, content)
            field = {"add": "nodes", "revise": "revisions", "retract": "retracted_nodes"}[action]
            seq = store.add(replace(Change(), **{field: [node]}))
            if action == "retract":
                model.pop(id, None)
            elif action == "revise" or id not in used:
                model[id] = content
                used.add(id)
            states.append((seq, dict(model)))
        for seq, expected in states:
            assert {n.id: n.content for n in store.view().at(seq).nodes()} == expected


def test_a_full_disk_is_named_where_sqlite_only_says_that_it_failed(tmp_path, monkeypatch):
    error = sqlite3.OperationalError("disk I/O error")
    assert "full" not in str(store_error(tmp_path, "open", error)).rpartition(":")[2]
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    assert str(store_error(tmp_path, "open", error)).endswith("the disk is full")
