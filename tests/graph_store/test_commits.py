import hashlib
import itertools
import json
import shutil
from dataclasses import FrozenInstanceError, replace

import pytest

from graph_store import (
    Change,
    Erasure,
    InvalidChangeError,
    Node,
    NodeType,
    Receipt,
    Store,
    StoreError,
    Submission,
    node_id,
)


def note(id, content=""):
    return Node(id, "note", content, observed_at=1.0)


def adding(*ids, **origin):
    return Submission(Change([note(id) for id in ids]), **{"author": "me", **origin})


@pytest.mark.parametrize("key", [(), ("a", None), ('ü"\n\ud800', 1, 2.5, True), ([NodeType.TOUR],)])
def test_an_id_is_the_hash_of_its_keys_json(key):
    digest = hashlib.blake2b(json.dumps(key).encode(), digest_size=10).hexdigest()
    assert node_id("note", *key) == f"note:{digest}"


def test_a_derived_node_is_an_ordinary_node():
    node = replace(note("a"), tour="t", conversation="c").derive("echo", "text", size=1)
    fields = {"tour": "t", "conversation": "c", "attributes": {"size": 1}, "derived_from": ("a",)}
    assert node == Node(node.id, "echo", "text", observed_at=1.0, **fields)
    with pytest.raises(FrozenInstanceError):
        node.content = "other"


def test_changes_in_one_commit_build_on_each_other(store):
    ids = [f"{n:03}" for n in range(295)]
    revision = Submission(Change(revisions=[note("000", "new")]), "me")
    retraction = Submission(Change(retracted_nodes=[note("001")]), "me")
    results = store.commit([adding(*ids), adding("000"), revision, retraction])
    assert [result.seq for result in results] == [1, 1, 2, 3]
    found = store.view().by_id([*ids, "absent"])
    assert (sorted(found), found["000"].content) == (["000", *ids[2:]], "new")
    assert store.view().at(1).by_id(ids[:2]) == {id: note(id) for id in ids[:2]}


def test_a_cursor_never_passes_a_refused_change(store):
    steps = [adding(id, cursor=n) for n, id in enumerate(["a", "\ud800", "c"])]
    results = store.commit([*steps, adding("d", author="other", cursor=7)])
    assert list(map(type, results)) == [Receipt, InvalidChangeError, InvalidChangeError, Receipt]
    assert store.cursors() == {"me": 0, "other": 7}


def test_sqlite_syncs_each_commit(store):
    full = 2
    assert store._writer.execute("PRAGMA synchronous").fetchone() == (full,)


@pytest.mark.parametrize("was_synced", [False, True])
def test_a_hole_in_the_log_is_damage_only_if_it_hides_what_was_synced(store, tmp_path, was_synced):
    store.add(Change([note("kept")]))
    hole = (store.folder / "graph.sqlite-wal").stat().st_size + 100
    before = (store.folder / "synced").read_bytes()
    store.commit([adding(id) for id in "abcd"])
    copy = shutil.copytree(store.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    if not was_synced:  # The power went in the middle of that commit.
        (copy / "synced").write_bytes(before)
    with (copy / "graph.sqlite-wal").open("r+b") as log:
        log.seek(hole)
        log.write(b"\xff" * 100)
    if was_synced:
        with pytest.raises(StoreError, match="recover"):
            Store(copy, write=True)
    else:
        with Store(copy, write=True) as reopened:
            assert reopened.view().nodes() == [note("kept")]


@pytest.mark.parametrize("room", [3, 1000])
def test_the_writer_reads_the_same_from_memory_as_a_reader_from_disk(store, monkeypatch, room):
    def seen(graph):
        found = [[graph.node(id) for id in "abcd"], sorted(graph.by_id("abcd").values(), key=str)]
        for after, limit in itertools.product(range(8), (1, 9)):
            found.append(graph.written(["note", "tour"], after=after, limit=limit))
        return [[(repr(node), node and node.stamp) for node in nodes] for nodes in found]

    monkeypatch.setattr("graph_store._recent._MOST_ROWS", room)
    tour = Node("b", NodeType.TOUR, NodeType.TOUR, observed_at=1, attributes={"pair": (1, 2)})
    steps = [
        lambda: store.add(Change([note("a"), tour])),
        lambda: store.add(Change([note("c")], revisions=[note("a", "new")])),
        lambda: store.add(Change(retracted_nodes=[note("c")])),
        lambda: store.erase(Erasure(["a"])),
        lambda: store.add(Change(revisions=[note("d"), note("c", "back")])),
        lambda: store.commit([adding("\ud800"), Submission(Change(revisions=[note("c")]), "me")]),
    ]
    with Store(store.folder) as reader:
        for step in steps:
            step()
            for seq in (store.view().seq, store.view().seq - 1):
                assert seen(store.view().at(seq)) == seen(reader.view().at(seq))
