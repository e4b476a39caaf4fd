import pytest

from modules.routes.planners import open_planner
from modules.services.wayfinding.behaviours import BehaviourMap
from tests.modules.routes.floor import floor

pytestmark = pytest.mark.models

TEXT = "Leave the lab and turn left. Walk down the corridor and enter {} on your right."


@pytest.fixture(scope="module")
def planner():
    return open_planner("rnet")


@pytest.mark.parametrize("goal", [None, "restroom"])
def test_it_follows_directions_with_and_without_the_destination(planner, goal):
    plan = planner.plan(floor(), "lab", TEXT.format("the restroom"), goal)
    assert (plan.behaviours, plan.end) == (("ool", "cf", "cf", "ior"), "restroom")


def test_the_names_of_rooms_make_no_difference(planner):
    map = floor()
    renamed = BehaviourMap(map.rooms, map.edges, names={"restroom": "Zoë's den"})
    one = planner.plan(BehaviourMap(map.rooms, map.edges), "lab", TEXT.format("restroom"))
    assert planner.plan(renamed, "lab", TEXT.format("Zoë's den")) == one


@pytest.mark.parametrize("text", ["", "banana", "take the ninth door on the left"])
def test_any_text_gives_a_walk_that_the_map_allows(planner, text):
    plan = planner.plan(floor(), "A1+", text)
    assert floor().end_of("A1+", plan.behaviours) == plan.end
