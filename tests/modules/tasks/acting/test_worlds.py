import json

import pytest

from agent import import_recording
from agent.editing.forgetting import Forgetting, forget
from modules.protocols.intent import Intent
from modules.tasks.acting import scene_change
from modules.tasks.acting._command import aim_of
from modules.tasks.acting._properties import likely_properties
from modules.tasks.acting._reports import read_report
from modules.tasks.world import scene_from
from tests.studio import Prop, walk_past


def flat(*without):
    things = [
        (1, "character", "Characters", [], [], 2),
        (2, "kitchen", "Rooms", [], [], None),
        (3, "livingroom", "Rooms", [], [], None),
        (4, "fridge", "Appliances", ["CAN_OPEN", "CONTAINERS"], ["CLOSED"], 2),
        (5, "coffeetable", "Furniture", ["SURFACES"], [], 3),
        (6, "apple", "Food", ["GRABBABLE"], [], 3),
        (7, "lightswitch", "Electronics", ["HAS_SWITCH"], ["ON"], 2),
    ]
    things = [thing for thing in things if thing[1] not in without]
    keys = "id", "class_name", "category", "properties", "states"
    edges = [(id, "INSIDE", room) for id, *_, room in things if room] + [(6, "ON", 5)]
    return {
        "nodes": [dict(zip(keys, thing, strict=False)) for thing in things],
        "edges": [dict(zip(("from_id", "relation_type", "to_id"), e, strict=True)) for e in edges],
    }


def test_a_scene_becomes_nodes_and_edges_and_replaces_the_last(store):
    for graph in (flat(), flat("fridge")):
        store.add(scene_change(store.view(), scene_from(graph)), author="scene")
    view = store.view()
    things = {node.content: node for node in view.nodes("thing")}
    assert "fridge" not in things
    assert things["light switch"].attributes["states"] == ["ON"]
    around = {e.relation: view.node(e.target).content for e in view.edges(things["apple"].id)}
    assert around == {"on": "coffee table", "in_location": "living room"}


@pytest.mark.models
async def test_the_simulator_carries_out_a_command_in_an_imported_scene(helper_in, tmp_path):
    from agent.cli._scene import scene

    (file := tmp_path / "flat.json").write_text(json.dumps(flat()))
    scene(file, tmp_path / "flat")
    helper = await helper_in(tmp_path / "flat")
    assert await helper.say("Put the apple in the fridge and turn off the kitchen light") == (
        "I have done that in simulation, in 7 steps. The apple is in the fridge in the kitchen."
        " The light switch is off."
    )
    assert {result for _, result in helper.results} == {"done"}
    assert helper.around("apple") == {"in": "fridge", "in_location": "kitchen"}
    assert await helper.say("is the fridge open?") == "No, the fridge is closed."
    assert await helper.say("is the kitchen light on?") == "No, the light switch is off."
    await forget(helper.manager, Forgetting(conversation=helper.conversation))
    assert helper.graph.nodes("plan") == []
    assert await helper.say("where is the apple?") == "The apple is in the fridge in the kitchen."


@pytest.mark.parametrize(
    ("name", "properties"),
    [
        ("backpack", "GRABBABLE CONTAINERS"),
        ("fridges", "CAN_OPEN CONTAINERS"),
        ("old filing cabinet", "CAN_OPEN CONTAINERS"),
        ("office chair", "GRABBABLE SURFACES"),
        ("desk lamp", "GRABBABLE HAS_SWITCH"),
        ("ceiling light", "HAS_SWITCH"),
        ("door handle", ""),
    ],
)
def test_likely_properties(name, properties):
    assert likely_properties(name, None) == set(properties.split())


@pytest.mark.models
def test_an_unknown_name_has_the_properties_of_the_nearest_known_one(shared_language):
    assert likely_properties("wardrobey closet thing", shared_language.meanings) >= {"CAN_OPEN"}
    assert likely_properties("didgeridoo", shared_language.meanings) == {"GRABBABLE"}


@pytest.mark.parametrize(
    ("text", "verdict", "state"),
    [
        ("I've got it", "done", None),
        ("I haven't done it", "no", None),
        ("not yet", "wait", None),
        ("okay", "agreed", None),
        ("I can't find it", "absent", None),
        ("it won't open", "cannot", None),
        ("I don't know", "unsure", None),
        ("no, it's already open", "no", "OPEN"),
        ("it isn't switched on", "other", "OFF"),
    ],
)
def test_what_is_said_of_a_step(text, verdict, state):
    report = read_report(Intent("chat", text))
    assert (report.verdict, report.state) == (verdict, state)


def test_a_command_is_said_back_from_the_robots_side():
    assert aim_of("Pepper, could you bring me my bag, please?") == "bring you your bag"


@pytest.mark.models
async def test_a_thing_that_only_a_search_finds_is_moved_and_not_found_again(
    helper_in, tmp_path, studio
):
    helper = await helper_in(tmp_path / "store")
    steps = walk_past(20, {0: "hall", 12: "kitchen"}, stride=(0.55, 0))
    props = [Prop("theremin", 5, 1.2), Prop("chair", 9, 0.9), Prop("chair", 9, -0.6)]
    await import_recording(helper.manager, studio.recording(props, steps))
    assert (
        await helper.say("carry the theremin to the kitchen")
        == "Is the theremin still in the hall?"
    )
    assert await helper.say("yes", "done", "done", "done") == "Now put the theremin down."
    assert await helper.say("done", "where is the theremin?") == "The theremin is in the kitchen."
    await helper.say("take a chair to the hall", "yes", "done", "done", "done")
    counted = await helper.say("how many chairs are there?")
    assert counted.startswith("I counted 2 chairs: 1 in the hall and 1 in the kitchen.")
