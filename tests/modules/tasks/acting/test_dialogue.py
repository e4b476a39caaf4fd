"""Second thoughts, interruptions and other conversations, on the tour `OFFICE`."""

import pytest

from graph_store import read_memory
from modules.protocols.dialogue_state import Focus
from modules.tasks.acting._command import spelt_out

pytestmark = pytest.mark.models

BRING = "bring the red folder to the kitchen"
TO_THE_FOLDER = (BRING, "yes", "done")
PICK_UP = "Please pick up the red folder, and tell me when it is done."


async def test_it_asks_which_of_two_and_takes_a_late_answer(helper):
    question = await helper.say("bring the chair to the kitchen")
    assert question == "Do you mean the chair in lab 2 or the chair in Lisa's office?"
    assert helper.reply.kind == "clarify"
    turns = "how many rooms are there", "the one in Lisa's office"
    assert await helper.say(*turns) == "Is the chair still in Lisa's office?"
    assert await helper.say("no, the other one") == "Is the chair still in lab 2?"
    assert not any(thing.by_person for thing in helper.graph.nodes("thing"))
    await helper.say("stop")
    turns = "is there a chair in Lisa's office?", "bring it to the kitchen"
    assert await helper.anew().say(*turns) == "Is the chair still in Lisa's office?"
    turns = "take me to the chair", "what time is it", "the one in Lisa's office"
    assert "I saw the chair in Lisa's office." in await helper.say(*turns)
    memory, focus = read_memory(helper.graph), Focus(things=["cup"])
    for said, meant in (("pick that one up", "pick the cup up"), ("get that box", "get that box")):
        assert spelt_out(said, memory, focus, None) == meant


async def test_second_thoughts_change_the_command_and_not_the_world(helper):
    await helper.say(BRING, "actually make that lab 2")
    assert helper.plan.content == "bring the red folder to lab 2"
    assert await helper.say("no, the apples") == "Are the apples still in the kitchen?"
    await helper.say("no wait, make that the hallway")
    assert helper.plan.content == "bring the apples to the hallway"
    states = [plan.attributes["state"] for plan in helper.graph.nodes("plan")]
    assert states == ["cancelled"] * 3 + ["running"]
    assert not any(thing.by_person for thing in helper.graph.nodes("thing"))


async def test_the_plan_outlasts_asides_and_knows_where_the_person_is(helper):
    await helper.say(BRING, "yes", "how far did we walk?")
    assert (await helper.say("alright I'm in Lisa's office now")).endswith(PICK_UP)
    assert (await helper.say("hmm")).startswith("Take your time.")
    assert await helper.say("bring the fridge to lab 2") == (
        f"The fridge cannot be picked up. The plan is still to {BRING}. {PICK_UP}"
    )
    assert await helper.say("I've got it") == "Now go to the kitchen."
    for words in ("how do I get there", "show me the way"):
        way = await helper.say(words)
        assert "Lisa's office" in way and "kitchen" in way and "lab" not in way
    assert (await helper.say("what's in here")).startswith("In Lisa's office")
    assert await helper.say("done") == "Now put the red folder on the table."


async def test_talk_of_the_tour_elsewhere_confirms_no_step(helper):
    await helper.say(*TO_THE_FOLDER)
    own = helper.conversation
    after = await helper.anew().say("where did we go first", "next")
    assert after == "After the hallway, we went to the kitchen."
    assert "folder" not in await helper.say("what are you doing?")
    helper.conversation = own
    assert await helper.say("done") == "Now go to the kitchen."
    assert (await helper.say("what did you do on the tour")).startswith("We visited")


async def test_a_thing_is_put_down_and_put_back(helper):
    await helper.say(*TO_THE_FOLDER, "done", "done", "stop")
    assert (await helper.say("carry on")).endswith(f"should still {BRING}, please ask me again.")
    await helper.say("where is the microscope", "put it down", "done")
    assert helper.around("red folder")["in_location"] == "kitchen"
    await helper.say("put it back", "done", "done", "done")
    assert helper.around("red folder")["in_location"] == "Lisa's office"


async def test_it_says_why_it_gave_up_and_takes_news_of_it(helper):
    await helper.say(*TO_THE_FOLDER, "it's too heavy", "what are you doing?")
    assert "The step to pick up the red folder failed." in await helper.say("why did you give up")
    await helper.say("open the fridge", "done", "yes", "it's closed now")
    assert (await helper.say("is the fridge open?")).startswith("No, the fridge is closed.")
