import sqlite3
from contextlib import closing

import pytest

from graph_store import (
    Change,
    Erasure,
    Node,
    Store,
    TourgraphError,
    back_up,
    check_store,
    read_memory,
)
from verbalizer import Parameters, verbalize


def visit(name, start):
    totals = {"location": None, "ended_at": start + 1, "metres": None}
    where = {"tour": name, "derived_from": (name,)}
    return Node(f"in {name}", "visit", observed_at=start, attributes=totals, **where)


def add(store, name, start, *, visited=True):
    tour = Node(name, "tour", name, observed_at=start, tour=name, attributes={"utc_offset": 0})
    store.add(Change([tour, visit(name, start)] if visited else [tour]))


def numbers(store):
    return {tour.id: tour.number for tour in read_memory(store.view()).tours}


def unnumbered(folder, *tours):
    """A store that has no `tour_number` nodes, like those of the first release."""
    with Store(folder, write=True) as store:
        for name, start, visited in tours:
            add(store, name, start, visited=visited)
    with closing(sqlite3.connect(folder / "graph.sqlite")) as connection, connection:
        connection.execute("DELETE FROM nodes WHERE type = 'tour_number'")
        connection.execute("DELETE FROM derivations WHERE node LIKE 'tour_number:%'")


def test_an_older_tour_gets_the_next_number(store):
    add(store, "june", 600)
    add(store, "may", 500)
    add(store, "april", 400)
    memory = read_memory(store.view())
    assert [(t.id, t.number) for t in memory.tours] == [("april", 3), ("may", 2), ("june", 1)]
    assert (memory.tour().id, memory.tour(3).id) == ("june", "april")
    assert verbalize(store.view(), Parameters()).startswith("Tour 3")


@pytest.mark.parametrize("erased", [["a"], ["c"], ["c", "b"], ["a", "b", "c"]])
def test_no_number_moves_or_is_given_twice(store, tmp_path, erased):
    for start, name in enumerate("abc"):
        add(store, name, start)
    for name in erased:
        store.erase(Erasure([name]))
    left = {name: n for n, name in enumerate("abc", 1) if name not in erased}
    assert numbers(store) == left
    with pytest.raises(TourgraphError, match="no tour"):
        read_memory(store.view()).tour("abc".index(erased[0]) + 1)
    back_up(store.folder, tmp_path / "copy")
    with Store(tmp_path / "copy", write=True) as copy:
        add(copy, erased[0], 0)
        assert numbers(copy) == left | {erased[0]: 4}
    assert check_store(tmp_path / "copy") == []


@pytest.mark.parametrize("change", ["add", "erase"])
def test_a_store_without_written_numbers_keeps_those_of_its_order(tmp_path, change):
    unnumbered(tmp_path, ("june", 600, True), ("may", 500, True), ("july", 700, True))
    with Store(tmp_path, write=True) as store:
        assert numbers(store) == {"may": 1, "june": 2, "july": 3}
        if change == "add":
            add(store, "april", 400)
            assert numbers(store) == {"may": 1, "june": 2, "july": 3, "april": 4}
        else:
            store.erase(Erasure(["may"]))
            assert numbers(store) == {"june": 2, "july": 3}


def test_a_half_imported_tour_pushes_no_other_on(tmp_path):
    unnumbered(tmp_path, ("june", 600, True), ("may", 500, False))
    with Store(tmp_path, write=True) as store:
        store.add(Change([visit("may", 500)]))
        assert numbers(store) == {"june": 1, "may": 2}
