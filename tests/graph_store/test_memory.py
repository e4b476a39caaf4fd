from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_store import Change, Erasure, MemoryCache, Node, Store, Visits, _tour_nodes, read_memory

LABELS = ("chair", "man", "person")


def tour(name, start=0):
    return Node(name, "tour", observed_at=start, tour=name, attributes={"utc_offset": 0})


def visit(tour, number, end=5):
    totals = {"location": "hall", "ended_at": 10 * number + end, "metres": 1.0}
    return Node(f"{tour} {number}", "visit", observed_at=10 * number, tour=tour, attributes=totals)


def seen(tour, number, label, probability=0.9, type="sighting", **marks):
    said = {"visit": f"{tour} {number}", **marks}
    id = f"{type} {tour} {number} {label}"
    return Node(id, type, label, probability, observed_at=number, tour=tour, attributes=said)


def turn(tour, number, degrees):
    said = {"degrees": degrees}
    return Node(f"turn {tour} {number}", "movement", observed_at=number, tour=tour, attributes=said)


def hall(name="hall"):
    return Node("hall", "location", name, observed_at=0)


def two_days(store):
    nodes = [hall(), tour("a"), tour("b", 1), visit("a", 0), visit("b", 0)]
    store.add(Change([*nodes, seen("a", 0, "piano"), seen("b", 0, "chair")]))


def flat(memory):
    def ids(sightings):
        return [(each.node, each.visit and each.visit.id) for each in sightings]

    assert all(v.place is memory.places["hall"] for t in memory.tours for v in t.visits)
    return [
        (t.node, ids(t.unplaced), v.place.name, v.end, ids(v.sightings), ids(v.denied), v.turns)
        for t in memory.tours
        for v in t.visits
    ]


tours, numbers = st.sampled_from("ab"), st.integers(0, 1)
labels, chances = st.sampled_from(LABELS), st.sampled_from([0.0, 0.3, 0.9])
any_node = st.one_of(
    st.builds(visit, tours, numbers, st.integers(1, 9)),
    st.builds(seen, tours, numbers, labels, chances, has_regions=st.booleans()),
    st.builds(seen, tours, numbers, labels, st.just(0.9), st.just("object")),
    st.builds(turn, tours, numbers, st.integers(-90, 90)),
)
steps = st.tuples(any_node, st.booleans()) | st.tuples(st.builds(hall, labels), st.just(False))


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("memory"), write=True) as store:
        two_days(store)
        yield store


@given(st.lists(steps, min_size=3, max_size=8), st.booleans())
def test_a_memory_that_is_kept_up_to_date_equals_one_read_afresh(shared_store, changes, objects):
    cache = MemoryCache(objects=objects)
    for node, is_retracted in changes:
        shared_store.add(Change(**{"retracted_nodes" if is_retracted else "revisions": [node]}))
        graph = shared_store.view()
        whole = read_memory(graph, objects=objects)
        assert flat(cache.read(graph)) == flat(whole)
        unread = MemoryCache(objects=objects).read(graph)
        for lazy, full in zip(unread.tours, whole.tours, strict=True):
            assert set(lazy.labels) >= set(full.labels)
            for label in LABELS:
                wanted = [sighting.node for sighting in Visits.of(full).sightings([label])]
                assert [sighting.node for sighting in lazy.sightings_of([label])] == wanted


def test_only_what_is_asked_for_and_what_has_changed_is_read(store, monkeypatch):
    two_days(store)
    read, parse = [], _tour_nodes.node_from
    monkeypatch.setattr(_tour_nodes, "node_from", lambda row: read.append(row[0]) or parse(row))
    cache = MemoryCache()
    earlier, latest = cache.read(store.view()).tours
    assert (latest.visits[0].sightings[0].label, earlier.labels) == ("chair", ("piano",))
    store.add(Change([seen("b", 0, "desk")]))
    assert cache.read(store.view()).tours[0] is earlier
    assert [s.label for s in cache.read(store.view()).tours[1].visits[0].sightings] == [
        "chair",
        "desk",
    ]
    assert read == ["b 0", "sighting b 0 chair"]


def test_a_memory_stays_as_of_its_view(store):
    two_days(store)
    cache, before = MemoryCache(), store.view()
    old = cache.read(before)
    store.add(Change(revisions=[replace(seen("b", 0, "chair"), content="stool")]))
    assert cache.read(store.view()).tours[1].labels == ("stool",)
    assert old.tours[1].labels == cache.read(before).tours[1].labels == ("chair",)


def test_what_is_erased_leaves_the_memory(store):
    two_days(store)
    cache = MemoryCache()
    assert cache.read(store.view()).tours[0].visits[0].sightings
    store.erase(Erasure({seen("a", 0, "piano").id}))
    assert cache.read(store.view()).tours[0].visits[0].sightings == []


def test_a_closed_store_does_not_stop_a_whole_memory_or_a_cache(tmp_path):
    cache = MemoryCache()
    with Store(tmp_path, write=True) as store:
        two_days(store)
        whole, _ = read_memory(store.view()), cache.read(store.view())
    with Store(tmp_path) as store:
        assert flat(cache.read(store.view())) == flat(whole)
