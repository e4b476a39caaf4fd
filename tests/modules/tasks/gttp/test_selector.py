from types import SimpleNamespace

import numpy as np
import pytest

from modules.tasks.gttp._observe import CHOICES
from modules.tasks.gttp._planner import effects
from modules.tasks.gttp._selector import Odds, select_plan
from modules.tasks.gttp._shortlist import shortlist
from modules.tasks.world import Goal, Scene, Step, Thing, run

FRIDGE, APPLE = 2, 3


def select(scene, odds):
    observer = SimpleNamespace(rows={node: node for node in scene.things}, look=lambda *_: None)
    return select_plan(scene, observer, odds)


def scripted(scene, *moments):
    """Each moment maps an action to its probability and its object."""

    def odds(moment):
        action, node = np.zeros(len(CHOICES)), np.zeros((len(CHOICES), len(scene.things)))
        for name, (chance, thing) in moment.items():
            action[CHOICES.index(name)], node[CHOICES.index(name), thing] = chance, 1
        return Odds(action, node, node[0])

    return map(odds, moments).__next__


def test_the_likeliest_step_gives_way_to_one_that_can_run(flat):
    odds = scripted(
        flat,
        {"Grab": (0.9, APPLE), "Find": (0.1, APPLE)},
        {"Grab": (1, APPLE)},
        {"Finish": (1, 0)},
    )
    assert select(flat, odds) == [Step("Find", APPLE), Step("Grab", APPLE)]


@pytest.mark.parametrize("last", [{"Grab": (1, FRIDGE)}, {"Refuse": (1, 0)}, {"Walk": (1, FRIDGE)}])
def test_a_dead_end_or_a_loop_is_a_refusal_and_no_half_plan(flat, last):
    assert isinstance(select(flat, scripted(flat, {"Walk": (1, FRIDGE)}, last)), str)


def test_whatever_the_network_says_the_plan_runs(flat):
    dice, lengths = np.random.default_rng(0), []

    def odds():
        nodes = dice.dirichlet([0.3] * len(flat.things), len(CHOICES))
        return Odds(dice.dirichlet([0.5] * (len(CHOICES) - 1) + [0.01]), nodes, nodes[0])

    for _ in range(25):
        if not isinstance(steps := select(flat, odds), str):
            assert run(flat, steps).obstacle is None
            lengths.append(len(steps))
    assert max(lengths) > 5


def test_a_plans_goals_are_what_it_leaves_changed(flat):
    steps = [Step("Find", APPLE), Step("Grab", APPLE), Step("Walk", FRIDGE), Step("Open", FRIDGE)]
    steps += [Step("PutIn", APPLE, FRIDGE), Step("Close", FRIDGE), Step("Walk", 1)]
    assert [*effects(flat, steps[:-1])] == [Goal((APPLE,), "INSIDE", (FRIDGE,))]
    assert [*effects(flat, [Step("Walk", 0)])] == [Goal((0,), "REACHED")]


def test_the_shortlist_keeps_what_is_said_and_its_container_among_hundreds():
    names = ["wall", *(f"thing {number}" for number in range(300)), "box", "key"]
    things = [Thing(node, name) for node, name in enumerate(names, 1)]
    relations = [*((thing.id, "INSIDE", 0) for thing in things), (303, "INSIDE", 302)]
    scene = Scene([Thing(0, "hall", category="Rooms"), *things], relations, 0)
    listed = shortlist(scene, dict.fromkeys([*names, "hall"], 0) | {"key": 9, "wall": 9})
    assert {0, 302, 303} <= set(listed)
    assert 1 not in listed
    assert len(listed) < 60
