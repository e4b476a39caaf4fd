import cmath
import math
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from agent import Manager
from benchmarks.drift import corrected, corridor_gap, error, name_places, points, read_fixes
from graph_store import Change, Edge, Node, Store, node_id
from modules.protocols.alignment import ALIGNMENT, Alignment, Knot
from modules.protocols.places import location_id, place_name
from modules.spatial.drift import Drift, _align
from modules.spatial.drift._align import align
from modules.spatial.drift._walk import Entry, Fix
from modules.spatial.places import Places

TOUR = Node("t", "tour", observed_at=0, tour="t")
# Place, metres, and the heading in quarter turns.
OUT_AND_BACK = [
    ("lobby", 4, 0),
    ("hall", 40, 0),
    ("lab", 4, 0),
    ("lab", 4, 2),
    ("hall", 40, 2),
    ("lobby", 4, 2),
]


def walk(legs=OUT_AND_BACK, veer=0.006):
    """A metre a second."""
    fixes, entries, point = [], [], 0j
    for place, metres, quarters in legs:
        if not entries or entries[-1].place != place:
            entries.append(Entry(float(len(fixes)), place))
        for _ in range(metres):
            yaw = quarters * math.pi / 2 + veer * len(fixes)
            fixes.append(Fix(float(len(fixes)), point.real, point.imag, yaw))
            point += cmath.exp(1j * yaw)
    return fixes, entries


def position(fix):
    pose = {"x": fix.x, "y": fix.y, "yaw": fix.yaw, "frame": fix.frame}
    return Node(f"p{fix.time}", "position", observed_at=fix.time, tour="t", attributes=pose)


def stream(fixes, entries):
    names = [place_name("t", place, time) for time, place in entries]
    return [TOUR, *sorted([*names, *map(position, fixes)], key=lambda node: node.observed_at)]


async def alignment_after(store, *changes):
    async with Manager(store, [Places(), Drift()]) as manager:
        for change in changes:
            await manager.add(change)
            await manager.settle()
    return Alignment.of(store.view(), "t")


def in_batches(nodes, size):
    return [Change(nodes[start : start + size]) for start in range(0, len(nodes), size)]


def on_map(alignment, fixes):
    return [alignment.apply(*fix)[:2] for fix in fixes]


def test_knots_are_blended_within_a_frame_and_held_beyond_it():
    knots = Knot(0, 0, 0, 0, "a"), Knot(10, 2, 0, 0, "a"), Knot(20, 0, 5, math.pi / 2, "b")
    apply = Alignment(knots).apply
    assert [apply(time, 1, 0)[0] for time in (-5, 5, 15)] == [1, 2, 3]
    assert apply(15, 1, 0, frame="b") == apply(99, 1, 0) == pytest.approx((0, 6, math.pi / 2))
    assert Alignment().apply(3, 1, 2, 7) == (1, 2, 7)


async def test_coming_back_corrects_the_map_and_keeps_the_raw_positions(store):
    fixes, entries = walk()
    alignment = await alignment_after(store, Change(stream(fixes, entries)))
    path = on_map(alignment, fixes)
    assert math.dist(fixes[4][1:3], fixes[92][1:3]) > 10
    assert math.dist(path[4], path[92]) < 1
    assert max(math.dist(a, b) for a, b in pairwise(path)) < 1.1
    assert store.view().nodes("position") == [position(fix) for fix in fixes]
    assert store.view().node(node_id(ALIGNMENT, "t")).derived_from == ("t",)


async def test_batches_do_not_matter_and_only_a_return_is_fitted(store, tmp_path, monkeypatch):
    nodes = stream(*walk())
    with Store(tmp_path / "other", write=True) as other:
        at_once = await alignment_after(other, Change(nodes))
    fits = []
    monkeypatch.setattr(_align, "align", lambda *walk: fits.append(walk) or align(*walk))
    assert await alignment_after(store, *in_batches(nodes, 7)) == at_once != Alignment()
    assert len(fits) == 2


async def test_a_position_that_comes_late_counts(store):
    fixes, entries = walk()
    early = Change(stream(fixes[:20] + fixes[40:], entries))
    late = Change([position(fix) for fix in fixes[20:40]])
    assert await alignment_after(store, early, late) == align(fixes[:93], entries)


async def test_the_end_of_the_tour_is_corrected_too(store):
    fixes, entries = walk()
    ended = Change(revisions=[replace(TOUR, attributes={"ended_at": 96})])
    alignment = await alignment_after(store, Change(stream(fixes, entries)), ended)
    assert alignment.knots[-1].time == fixes[-1].time


async def test_a_mended_name_is_followed_both_ways(store):
    fixes, entries = walk()
    right, wrong = (Change(revisions=[place_name("t", name, 92.0)]) for name in ("lobby", "hobby"))
    assert await alignment_after(store, Change(stream(fixes, entries)), wrong) == Alignment()
    assert await alignment_after(store, right) != Alignment()


async def test_merged_places_are_one(store):
    fixes, entries = walk()
    entries[-1] = Entry(92.0, "foyer")
    assert await alignment_after(store, Change(stream(fixes, entries))) == Alignment()
    foyer, lobby = (location_id(store.view(), name) for name in ("foyer", "lobby"))
    revised = replace(store.view().node(foyer), attributes={"named_by": "Ann"})
    merge = Change(edges=[Edge(foyer, "same_as", lobby)], revisions=[revised])
    assert await alignment_after(store, merge) != Alignment()


async def test_the_path_carries_on_where_odometry_restarted(store):
    truth, entries = walk([("hall", 20, 1)], veer=0)
    fixes = [*truth[:10], *(Fix(10.0 + n, n, 0, 0, "again") for n in range(10))]
    alignment = await alignment_after(store, *in_batches(stream(fixes, entries), 8))
    assert on_map(alignment, fixes)[-1] == pytest.approx((0, 18), abs=0.01)


def test_a_pause_is_no_restart():
    truth, entries = walk(veer=0)
    fixes = truth[:10] + [fix._replace(frame="later") for fix in truth[30:]]
    assert align(fixes, entries) == Alignment()


def test_a_second_door_is_not_taken_for_drift():
    legs = [("hall", 4, 0), ("lab", 3, 1), ("lab", 9, 0), ("lab", 3, -1), ("hall", 9, 0)]
    assert align(*walk(legs, veer=0)) == Alignment()


def test_a_room_that_is_come_back_to_by_another_door_draws_the_loop_in():
    sides = [(f"side {n}", 40 if n else 36, n) for n in range(4)]
    legs = [("lobby", 4, 0), *sides[:3], ("side 3", 38, 3), ("lobby", 2, 3)]
    (fixes, entries), (truth, _) = walk(legs, veer=-0.008), walk(legs, veer=0)
    assert error(corrected(fixes, entries), points(truth)) < error(points(fixes), points(truth)) / 3


def test_standing_still_and_missing_yaw_are_no_trouble():
    fixes, entries = walk()
    assert align([Fix(fix.time, 1, 1) for fix in fixes], entries) == Alignment()
    path = corrected([fix._replace(yaw=None) for fix in fixes], entries)
    assert abs(path[4] - path[92]) < 1


@pytest.mark.parametrize("name", ["clinic", "company", "hotel", "library", "school", "university"])
def test_a_tour_without_drift_is_left_alone(name):
    file = Path(__file__).parents[4] / "benchmarks/questions/tours" / name / "tour.csv"
    assert align(*read_fixes(file)) == Alignment()


def test_ljubljana_has_one_corridor(shared_data):
    fixes, entries = read_fixes(shared_data / "tours/ljubljana/tour.csv")
    assert corridor_gap(points(fixes), fixes, entries) > 4
    assert corridor_gap(corrected(fixes, entries), fixes, entries) < 1.5


def test_real_drift_is_corrected(shared_data):
    truth, _ = read_fixes(shared_data / "odometry/intel.csv")
    raw, _ = read_fixes(shared_data / "odometry/intel.csv", "raw_")
    assert error(corrected(raw, name_places(truth, 0)), points(truth)) < 2
