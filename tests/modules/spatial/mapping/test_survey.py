from dataclasses import replace
from itertools import permutations

import pytest

from benchmarks.floors import Floor
from benchmarks.mapping import score
from modules.spatial.mapping._stays import Stay
from modules.spatial.mapping._survey import survey
from tests.floors import FLOOR, surveyed, way


@pytest.fixture(scope="module")
def layout():
    return surveyed()


def behaviours(layout, start, goal):
    return " ".join(step.behaviour for step in way(layout, start, goal).ways)


@pytest.mark.parametrize(
    ("start", "goal", "expected"),
    [
        ("kitchen", "lab 3", "ool cf ior"),
        ("lab 3", "kitchen", "ool cf ior"),
        ("kitchen", "store", "ool cf cf iol ior"),
        ("store", "lab 3", "oio oor cf iol"),
        ("lab 2", "library", "ool cf sp cf sp"),
        ("lab 2", "Lisa's office", "ool cf rt cf iol"),
        ("Lisa's office", "library", "oor cf rt cf sp"),
        ("library", "Lisa's office", "sp cf lt cf iol"),
    ],
)
def test_the_triplets_include_ways_that_the_tour_never_went(layout, start, goal, expected):
    assert behaviours(layout, start, goal) == expected


def test_every_node_has_a_pose_and_every_edge_joins_its_ends(layout):
    assert all(spot.point and spot.heading is not None for spot in layout.spots.values())
    for edge in layout.ways:
        assert edge.points[0] == pytest.approx(layout.spots[edge.origin].point, abs=1.1)
        assert edge.points[-1] == pytest.approx(layout.spots[edge.target].point, abs=1.1)


def test_a_corridor_is_known_by_its_shape_and_a_room_is_none_by_its_name():
    names = {"hallway": "Everest", "lab 2": "corridor lab", "store": "hallway 2"}
    layout = surveyed([(names.get(name, name), corners) for name, corners in FLOOR])
    assert layout.places - layout.rooms == {"Everest", "north corridor"}


def test_doors_that_face_each_other_lead_straight_across():
    legs = [*FLOOR[:3], ("hallway", [(5, -1), (5, 1)]), ("spa", [(5, 1), (5, 4)])]
    layout = surveyed(legs)
    assert behaviours(layout, "spa", "lab 3") == "oio"
    assert behaviours(layout, "kitchen", "spa") == "ool cf iol"


def test_a_corridor_goes_on_where_the_tour_went_round_but_is_not_covered_there():
    layout = surveyed(
        [
            ("hallway", [(0, 0), (6, 0), (6, 1)]),
            ("A", [(6, 1), (6, 4), (10, 4)]),
            ("B", [(10, 4), (14, 4), (14, 1)]),
            ("hallway", [(14, 1), (14, 0), (20, 0), (20, -1)]),
            ("C", [(20, -1), (20, -4)]),
        ]
    )
    assert way(layout, "A", "C").places == ["A", "hallway", "C"]
    assert way(layout, "A", "C", covered=True).places == ["A", "B", "hallway", "C"]


def test_a_room_may_lead_into_any_number_of_others():
    stays = [Stay(name, bool(n)) for n, name in enumerate("XAXBXCXDXE")]
    layout = survey(stays, {name: name for name in "XABCDE"})
    assert all(layout.behaviour_map.shortest_route(*pair) for pair in permutations("XABCDE", 2))


def test_crooked_walks_with_late_names_give_true_directions():
    floor, stays = Floor(30), []
    for moment in floor.tour(late=3.0, drift=0.02).read():
        point = moment.pose.x, moment.pose.y
        if moment.place:
            for stay in stays[-1:]:
                stay.points.append(point)
            stays.append(Stay(moment.place, bool(stays)))
        stays[-1].points.append(point)
    names = {stay.place: stay.place for stay in stays}
    counts = score(floor, replace(survey(stays, names), names=names, tour="t"))
    assert counts["doors_right"] == counts["doors"] > 4
    assert counts["routes_right"] == counts["routes"]
