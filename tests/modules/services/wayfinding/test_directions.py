import math

import pytest

from graph_store import Memory
from modules.services.wayfinding.behaviours import BehaviourMap
from modules.services.wayfinding.directions import is_corridor_name
from modules.services.wayfinding.journeys import NoWayError, journey_on_a_file
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.maps import as_file, file_layout, imported_map
from tests.floors import surveyed, way

NO_TOURS = Memory([], {}, [])
FILE = BehaviourMap(
    ["O-1", "K-0", "B-2"],
    [
        *(("O-1", "oor", "a"), ("a", "cf", "b"), ("b", "iol", "B-2")),
        *(("b", "cf", "c"), ("c", "iol", "K-0")),
    ],
    landmarks={"b": ["vase"]},
)


@pytest.fixture(scope="module")
def layout():
    return surveyed()


@pytest.mark.parametrize(
    ("start", "goal", "expected"),
    [
        (
            "library",
            "kitchen",
            "Leave the library and go straight on. Follow the hallway for about 21 meters."
            " The kitchen is then on your right, at the second door that I know of.",
        ),
        (
            "store",
            "Lisa's office",
            "Go from the store into lab 2. Leave lab 2 and turn left. Follow the hallway for about"
            " 5 meters. Turn right into the north corridor, at the first turning that I know of."
            " Follow the north corridor for about 12 meters."
            " Lisa's office is then on your left, at the first door that I know of.",
        ),
    ],
)
def test_wording(layout, start, goal, expected):
    assert way(layout, start, goal).text == expected


@pytest.mark.parametrize(
    ("heading", "opening"),
    [
        (math.pi, "Facing the way I face, follow the hallway for about 7 meters."),
        (0.0, "Facing the way I face, turn around. Follow the hallway for about 7 meters."),
        (math.pi / 2, "Facing the way I face, turn left. Follow the hallway for about 7 meters."),
        (None, "Stand in the hallway with lab "),
    ],
)
def test_a_start_in_a_corridor_goes_by_the_heading(layout, heading, opening):
    text = way(layout, Location("hallway", "t", (7.0, 0.2), heading), "kitchen").text
    assert text.startswith(opening)
    assert text.endswith("kitchen is then on your right, at the first door that I know of.")


def test_the_way_through_a_room_makes_no_detour(layout):
    journey = way(layout, "lab 3", "store")
    assert len(set(journey.points)) == len(journey.points)
    assert journey.metres == pytest.approx(14.5, abs=1.5)


def test_corridor_names():
    assert all(map(is_corridor_name, ["Hallway 2", "corridor to the lab", "hall", "passage B"]))
    assert not any(map(is_corridor_name, ["lecture hall", "corridor kitchen", "room 2", "?"]))


@pytest.mark.parametrize("text", ["from office one to kitchen 0", "to K-0 from O-1"])
def test_a_map_file_gives_directions(text):
    layouts = [file_layout(imported_map("plan", FILE), NO_TOURS)]
    assert journey_on_a_file(layouts, text, None, NO_TOURS).text == (
        "Leave office 1 and turn right. Follow the corridor, past the vase."
        " Kitchen 0 is the second door on your left."
    )


@pytest.mark.parametrize(
    ("text", "reason"), [("to office 1", "not where we are"), ("from K-0 to O-1", "no way from")]
)
def test_a_map_file_may_know_no_way(text, reason):
    with pytest.raises(NoWayError, match=reason):
        journey_on_a_file([file_layout(imported_map("plan", FILE), NO_TOURS)], text, None, NO_TOURS)


def test_an_exported_map_gives_the_same_turns(layout):
    file = BehaviourMap.from_dict(as_file(layout).to_dict())
    again = file_layout(imported_map("plan", file), NO_TOURS)
    before, after = (way(each, "kitchen", "Lisa's office").ways for each in (layout, again))
    assert [step.behaviour for step in before] == [step.behaviour for step in after]
