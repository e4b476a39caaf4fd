import gzip
import json
from dataclasses import replace

import pytest

from graph_store import TourgraphError
from modules.tasks.world import (
    Goal,
    Scene,
    Step,
    feasible_steps,
    obstacle,
    read_scene,
    relied_on,
    run,
    scene_from,
)
from tests.modules.tasks.flat import flat

HOME = flat()


def steps(script):
    made = []
    for line in script.split(", "):
        action, names = line.split(" ", 1)
        made.append(Step(action, *(HOME.id[name] for name in names.split(" > "))))
    return made


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("Grab apple", "I am not near the apple."),
        ("Walk fridge, Grab pie", "The pie is shut in the fridge."),
        ("Walk guitar, Grab guitar", "The guitar cannot be picked up."),
        ("Walk desk, Grab fork, Grab water glass, Grab other apple", "no hand free for the apple"),
        (
            "Walk desk, Grab fork, Grab water glass, Walk fridge, Open fridge",
            "no hand free to open",
        ),
        ("Walk apple, Grab apple, Walk fridge, PutIn apple > fridge", "The fridge is not open."),
        ("Walk apple, Grab apple, PutIn apple > table", "Nothing can be put in the kitchen table."),
        ("Walk apple, Grab apple, PutBack apple > apple", "is no place to put"),
        ("Walk table, PutBack apple > table", "I am not holding the apple."),
        ("Walk microwave, SwitchOn microwave, Open microwave", "The microwave is switched on."),
        ("Walk fridge, SwitchOn fridge", "The fridge cannot be switched on."),
        ("Walk tv, SwitchOff tv", "The TV is already off."),
    ],
)
def test_the_last_step_is_refused_with_its_reason(script, reason):
    outcome = run(HOME.scene, steps(script))
    assert outcome.done == script.count(",")
    assert reason in outcome.obstacle


def test_an_appliance_treats_its_contents_only_with_its_door_shut():
    loading = "Walk apple, Grab apple, Walk microwave, Open microwave, PutIn apple > microwave"
    ajar = run(HOME.scene, steps(f"{loading}, SwitchOn microwave")).state
    shut = run(HOME.scene, steps(f"{loading}, Close microwave, SwitchOn microwave")).state
    assert "apple MICROWAVED" in HOME.changes(shut) - HOME.changes(ajar)


def test_what_is_put_on_a_carried_thing_travels_with_it():
    script = "Walk cupboard, Open cupboard, Grab plate, Walk apple, Grab apple"
    state = run(HOME.scene, steps(f"{script}, PutBack apple > plate, Walk sofa")).state
    assert HOME.scene.room_of(state, HOME.id["apple"]) == HOME.id["livingroom"]


def test_the_feasible_steps_are_those_without_an_obstacle():
    scene = HOME.scene
    state = run(scene, steps("Walk apple, Grab apple, Walk fridge, Open fridge")).state
    actions = ("Walk", "Find", "Grab", "Open", "Close", "SwitchOn", "SwitchOff")
    every = [Step(action, thing) for action in actions for thing in scene.things]
    every += [Step(a, HOME.id["apple"], t) for a in ("PutIn", "PutBack") for t in scene.things]
    assert set(feasible_steps(scene, state)) == {s for s in every if not obstacle(scene, state, s)}


def test_only_the_assumed_states_that_matter_are_relied_on():
    things = [replace(thing, assumed=thing.states) for thing in HOME.scene.things.values()]
    scene = Scene(things, HOME.relations, HOME.scene.start.room)
    plan, tv_off = steps("Walk fridge, Open fridge"), Goal((HOME.id["tv"],), "OFF")
    assert relied_on(scene, plan) == [(HOME.id["fridge"], "CLOSED")]
    assert (HOME.id["tv"], "OFF") in relied_on(scene, plan, [tv_off])


def test_a_file_may_be_gzipped_or_have_a_byte_order_mark(tmp_path):
    graph = HOME.graph()
    graph["edges"].append({"from_id": 1, "relation_type": "HOLDS_RH", "to_id": HOME.id["fork"]})
    text = json.dumps(graph)
    for data in (gzip.compress(text.encode()), text.encode("utf-8-sig"), text.encode("utf-16")):
        (tmp_path / "scene").write_bytes(data)
        scene = read_scene(tmp_path / "scene")
        assert scene.things == HOME.scene.things
        assert scene.start.held == (HOME.id["fork"],)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda g: g["nodes"][4].pop("class_name"), "Node 14 has no class_name"),
        (lambda g: g["nodes"][4].update(states="OPEN"), r"states of node 14 \(fridge\)"),
        (lambda g: g["nodes"][4].update(states=["ON", "OFF"]), "Node 14 .* both ON and OFF"),
        (lambda g: g["nodes"][4].update(id="14"), "Entry 5 of the nodes"),
        (lambda g: g["nodes"].append(g["nodes"][4]), "Node 14 .* appears twice"),
        (lambda g: g["edges"].pop(2), r"Node 16 \(dishwasher\) is in no room"),
        (lambda g: g["edges"][0].update(to_id=999), "names node 999"),
        (lambda g: g["edges"].pop(), r"Node 1 \(character\) is in no room"),
        (lambda g: g["nodes"].pop(), "one node of class character"),
        (lambda g: g.pop("edges"), "a list of edges"),
    ],
)
def test_a_malformed_scene_is_refused_by_naming_the_node(spoil, message):
    graph = HOME.graph()
    spoil(graph)
    with pytest.raises(TourgraphError, match=message):
        scene_from(graph)


def test_without_a_character_it_may_start_in_the_first_room():
    graph = HOME.graph()
    graph["nodes"].pop()
    graph["edges"].pop()
    first = next(node["id"] for node in graph["nodes"] if node["category"] == "Rooms")
    assert scene_from(graph, needs_character=False).start.room == first
