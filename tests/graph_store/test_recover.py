"""Seeded damage. TOURGRAPH_ROUNDS multiplies the rounds."""

import io
import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from graph_store import (
    Change,
    Edge,
    Node,
    Store,
    StoreError,
    Submission,
    check_store,
    export,
    read_memory,
    recover_store,
)
from tests.rounds import ROUNDS

PAGE, FRAME, NOTES = 4096, 4096 + 24, 120


def note(number, revision=1):
    """Its marks show where its row begins and ends in the file."""
    mark = f"{number}.{revision}"
    filler = "long " * 2000 if number == 7 else "é" * (number % 40)
    return Node(f"note:{number:03}", "note", f"<{mark}<{filler}>{mark}>", observed_at=number + 0.5)


def fill(store, numbers):
    submissions = []
    for number in numbers:
        change, node = Change(), note(number)
        if number % 40 == 3:
            node = replace(node, blobs={"picture": change.attach(b"picture %d" % number)})
        change.nodes.append(node)
        if number:
            change.edges.append(Edge(node.id, "follows", note(number - 1).id, 0.5))
        if number % 10 == 9:
            change.revisions.append(note(number - 4, 2))
        if number % 50 == 30:
            change.retracted_nodes.append(note(number - 2))
        submissions.append(Submission(change, "writer", cursor=number))
    store.commit(submissions)


def table(folder, name):
    with closing(sqlite3.connect(folder / "graph.sqlite")) as connection:
        return connection.execute(f"SELECT * FROM {name}").fetchall()


def everything(folder):
    names = ("nodes", "edges", "changes", "cursors", "derivations", "sqlite_sequence")
    return [set(table(folder, name)) for name in names]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Store(folder := tmp_path_factory.mktemp("whole"), write=True) as store:
        fill(store, range(NOTES))
    table(folder, "cursors")  # The last to close moves the log into the file.
    return folder


@pytest.fixture
def damaged(original, tmp_path):
    return shutil.copytree(original, tmp_path / "damaged")


def recovered(folder):
    before = files(folder)
    saved = recover_store(folder, target := folder.with_name("saved"))
    assert files(folder) == before
    assert check_store(target) == []
    return target, saved.lost


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def test_a_whole_store_comes_out_the_same(office):
    target, lost = recovered(office)
    assert lost == [] and everything(target) == everything(office)


@pytest.mark.parametrize("size", [16, 100, PAGE])
def test_the_header_and_the_schema_are_not_needed(original, damaged, size):
    overwrite(damaged / "graph.sqlite", 0, bytes(size))
    assert check_store(damaged) == [
        f"{damaged}/graph.sqlite is damaged: its header is not that of a tourgraph store"
    ]
    target, lost = recovered(damaged)
    assert lost == [] and everything(target) == everything(original)


def spoil(path, kind, dice):
    """Gives the numbers of the pages that it touched, from 0."""
    pages = path.stat().st_size // PAGE
    if kind == "cut":
        first = path.read_bytes().index(b"<0.1<")
        os.truncate(path, size := dice.randrange(first + PAGE, pages * PAGE))
        return set(range(size // PAGE, pages))
    touched = set(dice.sample(range(pages), dice.randint(1, 4)))
    for page in touched:
        start = dice.randrange(PAGE - 600) if kind == "patch" else 0
        size = dice.randint(100, 600) if kind == "patch" else PAGE
        overwrite(path, page * PAGE + start, dice.choice([bytes, dice.randbytes])(size))
    return touched


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2 * ROUNDS))
@pytest.mark.parametrize("kind", ["cut", "pages", "patch"])
def test_all_outside_the_damage_is_recovered(original, damaged, kind, seed):
    data = (original / "graph.sqlite").read_bytes()
    touched = spoil(damaged / "graph.sqlite", kind, random.Random(f"{kind} {seed}"))
    target, lost = recovered(damaged)

    def is_spared(*marks):
        pages = (data[page * PAGE : (page + 1) * PAGE] for page in touched)
        return not any(mark.encode() in page for page in pages for mark in marks)

    # Which revision is current, the last column, changes where a later one is lost.
    before, after = ({row[:-1] for row in table(f, "nodes")} for f in (original, target))
    for row in before - after:
        mark = row[3].split("<")[1]
        assert not is_spared(f"<{mark}<", f">{mark}>", *["long long"] * (mark == "7.1"))
        assert any(row[1] in line or "without a trace" in line or "count" in line for line in lost)
    # Only the middle of a long text can be overwritten without a sign.
    assert {row[1] for row in after - before} <= {note(7).id}
    whole = {row[1] for row in before} - {row[1] for row in before - after}
    edges = {row[:4] for row in table(target, "edges")}
    assert edges <= {row[:4] for row in table(original, "edges")}
    for source, relation, end, seq, *_ in table(original, "edges"):
        if {source, end} <= whole and is_spared(f"{source}{relation}{end}"):
            assert (source, relation, end, seq) in edges
    if before - after and not after - before:
        assert check_store(damaged)
    with suppress(StoreError), Store(damaged) as store:  # No other error may come out.
        export(store.view(), "jsonl", io.BytesIO())
    with Store(target, write=True) as store:
        store.add(Change([note(NOTES)]))
    assert check_store(target) == []


def test_check_names_a_file_that_is_cut_short_or_overwritten(damaged):
    path = damaged / "graph.sqlite"
    overwrite(path, path.read_bytes().index(b"<60.1<") // PAGE * PAGE, bytes(PAGE))
    assert check_store(damaged)[0].startswith(f"{path} is damaged")
    assert "node note:060 is lost" in recovered(damaged)[1]
    os.truncate(path, 5 * PAGE)
    assert f"{path} is damaged: it is cut short" in check_store(damaged)[0]
    os.truncate(path, 0)
    assert check_store(damaged) == [f"{path} is damaged: it is empty"]
    with pytest.raises(StoreError, match="no node can be read"):
        recover_store(damaged, damaged.with_name("none"))
    assert not damaged.with_name("none").exists()


def test_a_lost_picture_costs_only_itself(original, damaged):
    altered, missing, _ = sorted(files(damaged / "blobs").items(), key=lambda item: item[1])
    altered[0].write_bytes(b"rot")
    missing[0].unlink()
    assert sorted(check_store(damaged)) == [
        f"the picture of node note:003: {altered[0]} is damaged",
        f"the picture of node note:043: {missing[0]} is missing",
    ]
    target, lost = recovered(damaged)
    assert [line[:34] for line in lost] == [
        f"the picture of node note:{n} is lo" for n in ("003", "043")
    ]
    with Store(target) as store:
        graph = store.view()
        assert graph.node("note:003") == note(3)
        assert graph.blob(graph.node("note:083").blobs["picture"]) == b"picture 83"


def test_a_tour_that_lost_its_own_node_is_still_found(office):
    with closing(sqlite3.connect(office / "graph.sqlite", isolation_level=None)) as connection:
        connection.execute("DELETE FROM nodes WHERE type = 'tour'")
    target, lost = recovered(office)
    assert any("stands in" in line for line in lost)
    with Store(target) as store:
        assert len(read_memory(store.view()).tours[0].visits) == 6


@pytest.fixture(scope="module")
def crashed(original, tmp_path_factory):
    """As a kill leaves it, with six commits that are only in the log."""
    folder = tmp_path_factory.mktemp("crashed")
    with Store(shutil.copytree(original, folder / "live"), write=True) as store:
        for number in range(NOTES, NOTES + 6):
            fill(store, [number])
        shutil.copytree(store.folder, folder / "killed")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1 + 2 * ROUNDS))
def test_changes_behind_a_damaged_log_are_recovered(crashed, tmp_path, seed):
    damaged = shutil.copytree(crashed / "killed", tmp_path / "damaged")
    log, dice = damaged / "graph.sqlite-wal", random.Random(seed)
    frames = log.stat().st_size // FRAME
    at = 32 + dice.randrange(frames // 2) * FRAME + dice.randrange(FRAME) if seed else 0
    overwrite(log, at, dice.randbytes(30))
    target, _ = recovered(damaged)
    assert check_store(damaged)[0].startswith(f"{log} is damaged")
    assert set(table(target, "nodes")) == set(table(crashed / "live", "nodes"))


@pytest.mark.parametrize("was_acknowledged", [False, True])
def test_a_torn_end_of_the_log_is_a_loss_only_if_acknowledged(crashed, tmp_path, was_acknowledged):
    torn = shutil.copytree(crashed / "killed", tmp_path / "torn")
    os.truncate(log := torn / "graph.sqlite-wal", log.stat().st_size - FRAME - 100)
    (torn / "synced").write_text(str(NOTES + 5 + was_acknowledged))
    target, lost = recovered(torn)
    assert len(lost) == len(check_store(torn)) == was_acknowledged
    assert everything(target) == everything(torn)
