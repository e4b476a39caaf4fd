import subprocess
import sys

import pytest

from graph_store import TourgraphError
from modules.tasks.gttp import GttpPlanner
from modules.tasks.world import Step, run

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def planner():
    return GttpPlanner()


def changes(scene, proposal):
    """What the plan leaves different, as words."""
    end = run(scene, proposal.steps)
    assert (proposal.refusal, end.obstacle) == (None, None)
    state = end.state

    def named(node):
        return f"{scene[scene.room_of(state, node)].name} {scene[node].name}"

    moved = {f"{scene[node].name} > {named(host)}" for node, (_, host) in state.put.items()}
    states = ((node, now - scene[node].states) for node, now in state.states.items())
    held = {f"holding {scene[node].name}" for node in state.held}
    return moved | held | {f"{named(node)} {word}" for node, new in states for word in new}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Put the apple in the fridge and turn off the kitchen light",
            {"apple > kitchen fridge", "kitchen light switch OFF"},
        ),
        ("put the mug and the book on the bed", {"mug > bedroom bed", "book > bedroom bed"}),
        ("Switch on the television, please.", {"bedroom TV ON"}),
    ],
)
def test_commands_in_an_apartment(planner, flat, text, expected):
    assert changes(flat, planner.plan(flat, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bring the backpack to the kitchenette", "backpack > kitchenette surface"),
        ("take the theremin to Lisa's office", "theremin > Lisa's office desk"),
        ("carry the cup to the games corner", "cup > games corner table"),
        ("turn off the lamp in the lobby", "lobby lamp OFF"),
        ("turn off the lamp in the games corner", "games corner lamp OFF"),
        ("turn on the coffee machine", "kitchenette coffee machine ON"),
    ],
)
def test_commands_on_a_tour(planner, toured, text, expected):
    assert changes(toured, planner.plan(toured, text)) == {expected}


def test_it_carries_on_from_the_middle_of_a_plan_and_knows_the_end(planner, toured):
    text = "bring the backpack to the kitchenette"
    steps = planner.plan(toured, text).steps
    assert steps[1] == Step("Grab", 6)
    for done in (2, 3, 4):
        proposal = planner.plan(toured.starting(run(toured, steps[:done]).state), text)
        assert (proposal.steps, proposal.refusal) == (steps[done:], None)


@pytest.mark.parametrize("text", ["bring the giraffe to the lobby", "", "?!", "go on " * 100])
def test_refusals_have_no_steps(planner, toured, text):
    proposal = planner.plan(toured, text)
    assert proposal.refusal
    assert not proposal.steps


def test_damaged_weights_are_named(flat, tmp_path):
    (weights := tmp_path / "broken.safetensors").write_text("not weights")
    with pytest.raises(TourgraphError, match=r"broken\.safetensors"):
        GttpPlanner(weights).plan(flat, "open the fridge")


def test_importing_and_making_it_loads_no_torch():
    code = "import sys, modules.tasks.gttp as g; g.GttpPlanner(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
