import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from graph_store import TourgraphError
from modules.routes.planners import open_planner
from modules.routes.walks.tree import Tree
from modules.routes.walks.words import Names
from modules.services.wayfinding.behaviours import BehaviourMap
from tests.modules.routes.floor import floor

FLOOR, PLANNER = floor(), open_planner()


@pytest.mark.parametrize(
    ("start", "text", "end"),
    [
        ("lab", "go out turn left and take the first door on the right", "restroom"),
        ("lab", "Leave, go left. It's the 3rd door on your left.", "archive"),
        (
            "lab",
            "go out turn left then turn right at the printer first door on the left",
            "library",
        ),
        ("lab", "exit left, take the door on the right after the plant", "kitchenette"),
        ("lab", "go out turn left and enter the door opposite the archive", "kitchenette"),
        ("lab", "turn left, turn right at the end and take the second door on the left", "store"),
        ("lab", "go straight across the corridor", "office 21"),
        ("lab", "take me to office three", "office 3"),
        ("gym", "go to office twenty one", "office 21"),
        ("lab", "how do I get to Lisas office", "Lisa's office"),
        ("lab", "go to the toilet", "restroom"),
        ("lab", "go to the libary", "library"),
        ("lab", "go to the pantry", "pantry"),
        ("lab", "go out turn left and stop at the printer", "A3+"),
        ("lab", "go out and turn left", "A0+"),
        ("gym", "go out turn left and take the door at the end", "studio"),
        ("library", "go out turn left and go to the end of the corridor", "D2+"),
        ("B0+", "take the second door on the left", "archive"),
        ("B2-", "take the first left and then the first door on the right", "workshop"),
    ],
)
def test_directions_are_followed(start, text, end):
    plan = PLANNER.plan(FLOOR, start, text)
    assert (plan.end, plan.misfit, plan.alternative) == (end, None, None)
    assert FLOOR.end_of(start, plan.behaviours) == end


@pytest.mark.parametrize(
    ("start", "text", "reached", "words"),
    [
        (
            "lab",
            "go out turn left and take the fifth door on the left",
            "A0+",
            "take the fifth door on the left",
        ),
        (
            "gym",
            "Go out, turn left, then take the third door on the left.",
            "C1+",
            "take the third door on the left",
        ),
        (
            "D0+",
            "turn left at the end and take the first door on the right",
            "D0+",
            "turn left at the end",
        ),
        ("lab", "go to Bob's office", "lab", "go to Bob's office"),
        ("lab", "go to office 17", "lab", "go to office 17"),
        ("lab", "", "lab", ""),
    ],
)
def test_a_misfit_says_where_the_directions_stop_fitting(start, text, reached, words):
    plan = PLANNER.plan(FLOOR, start, text)
    assert (plan.misfit.end, plan.misfit.words) == (reached, words)
    assert FLOOR.end_of(start, plan.behaviours) == plan.end


def test_two_likely_readings_are_both_given():
    plan = PLANNER.plan(FLOOR, "lab", "go to the office")
    assert plan.end != plan.alternative.end
    assert all("office" in end for end in (plan.end, plan.alternative.end))


@pytest.mark.parametrize(
    ("start", "text", "end"),
    [
        ("lab", "go out turn left and take the second door on the right", "Lisa's office"),
        ("A1+", "take the second door on the left", "office 3"),
        ("A1+", "turn around and take the first door on the right", "lab"),
    ],
)
def test_where_it_is_known_to_be_unsure_the_right_reading_is_offered(start, text, end):
    """Counting across a junction that goes unmentioned, and turning around."""
    plan = PLANNER.plan(FLOOR, start, text)
    assert end in [reading.end for reading in (plan, plan.alternative) if reading]


def ring():
    """Two ways of one length lead to the goal, and a longer one too."""
    edges = [
        ("a", "ool", "1"), ("1", "rt", "2"), ("2", "ior", "b"),
        ("a", "oor", "3"), ("3", "lt", "4"), ("4", "iol", "b"),
        ("3", "sp", "5"), ("5", "lt", "6"), ("6", "ior", "b"),
    ]  # fmt: skip
    return BehaviourMap(["a", "b", "c"], edges, names={"b": "kitchen"})


def test_with_a_goal_the_text_only_breaks_ties():
    for one, other, first in (("left", "right", "ool"), ("right", "left", "oor")):
        plan = PLANNER.plan(ring(), "a", f"go out and turn {one}, then turn {other}", "b")
        assert (plan.behaviours[0], len(plan.behaviours)) == (first, 3)
    assert PLANNER.plan(FLOOR, "lab", "turn right", "restroom").behaviours == (
        "ool",
        "cf",
        "cf",
        "ior",
    )
    assert PLANNER.plan(FLOOR, "lab", "", "A1-").behaviours == ("ool", "cf", "ta")


def test_directions_need_not_be_a_shortest_path():
    text = "go out turn right go straight at the junction turn left, first door on the right"
    assert PLANNER.plan(ring(), "a", text).behaviours == ("oor", "sp", "lt", "ior")


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (("z", "go", None), "'z' is not on the map"),
        (("a", "go", "z"), "'z' is not on the map"),
        (("a", "go", "c"), "no way leads from 'a' to 'c'"),
        (("c", "go", None), "no way leads from 'c'"),
        (("a", "go " * 2000, None), "longer than"),
    ],
)
def test_a_bad_request_is_refused(request_, cause):
    with pytest.raises(TourgraphError, match=cause):
        PLANNER.plan(ring(), *request_)


def test_an_unknown_planner_is_refused_with_the_valid_ones():
    with pytest.raises(TourgraphError, match="walks or rnet"):
        open_planner("pointer")


@pytest.mark.parametrize("said", ["Office-21", "O-21", "o21", "office no. 21", "office twenty one"])
def test_a_name_is_one_token_however_it_is_said(said):
    names = Names(BehaviourMap(["O-2", "O-20", "O-21"], []))
    _, name, _ = names.tokens(f"enter {said} now")
    assert (name.text, name.things) == ("<room>", {("node", "O-21")})


@pytest.mark.parametrize("name", ["Room 3.14", "Prof. Zoë's lab", "left wing", "3D lab", "会議室"])
def test_any_name_is_found(name):
    tokens = Names(BehaviourMap([name, "Room 3"], [])).tokens(f"go to {name} and stop")
    assert [token.things for token in tokens if token.things] == [{("node", name)}]


@given(st.text(max_size=30))
@example("a's " * 990)
@example("²x " + "9" * 50 + "th")
@settings(max_examples=15, derandomize=True, deadline=None)
def test_any_text_gives_a_walk_that_the_map_allows(text):
    plan = PLANNER.plan(ring(), "a", text)
    assert ring().end_of("a", plan.behaviours) == plan.end


def test_a_grid_has_a_bounded_tree_that_still_reaches_the_far_room():
    size, edges = 7, [("in", "ool", "0 0 0"), ("6 6 0", "iol", "out")]
    for x in range(size):
        for y in range(size):
            for heading in range(4):
                for way, turn in (("sp", 0), ("rt", 1), ("lt", 3)):
                    new = (heading + turn) % 4
                    dx, dy = ((0, 1), (1, 0), (0, -1), (-1, 0))[new]
                    if 0 <= x + dx < size and 0 <= y + dy < size:
                        edges.append((f"{x} {y} {heading}", way, f"{x + dx} {y + dy} {new}"))
    steps = Tree(BehaviourMap(["in", "out"], edges), "in").steps
    assert len(steps) < 1600
    assert any(step.target == "out" for step in steps)


@pytest.mark.models
def test_the_default_needs_no_torch():
    code = (
        "import sys; from modules.routes.planners import open_planner;"
        "open_planner().load(); open_planner('rnet'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
