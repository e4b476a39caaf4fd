"""Commands on the tour `OFFICE`, which ends in lab 3."""

import pytest

from agent import import_recording
from agent.editing.forgetting import Forgetting, forget
from graph_store import Change
from modules.protocols.driving import Goal, is_drive_request
from modules.protocols.plans import new_outcome, speak
from modules.protocols.proposals import decide, waiting_proposals
from tests.building import OFFICE, START, recording

pytestmark = pytest.mark.models

BRING = "bring the red folder to the kitchen"
TO_THE_FOLDER = (BRING, "yes", "done")
PICK_UP = "Please pick up the red folder, and tell me when it is done."
MOVED = "The red folder is on the table in the kitchen."
AS_SEEN = "I saw a red folder in Lisa's office."
WHERE = "where is the red folder?"


async def test_a_thing_is_brought_and_then_known_to_be_there(helper):
    assert await helper.say(BRING) == "Is the red folder still in Lisa's office?"
    assert helper.reply.kind == "command"
    assert (await helper.say("yes")).startswith("Please go to Lisa's office")
    assert (await helper.say("ok")).startswith("Take your time.")
    assert await helper.say("done") == f"I cannot grasp anything, so I need your help. {PICK_UP}"
    assert await helper.say("what are you doing?") == (
        "I was asked to bring the red folder to the kitchen. I am waiting for you to pick up the"
        " red folder. Then the plan is to go to the kitchen and put the red folder on the table."
    )
    assert await helper.say("done") == "Now go to the kitchen."
    assert await helper.say(WHERE) == "The red folder is in your hand."
    assert await helper.say("done", "yes") == f"Thank you, that is all. {MOVED}"
    assert helper.plan.attributes["state"] == "done"
    steps = [step["text"] for step in helper.plan.attributes["steps"]]
    assert helper.results == [(step, "done") for step in steps]
    assert helper.around("red folder") == {"on": "table", "in_location": "kitchen"}
    assert "You did these steps: go to Lisa's office, pick" in await helper.say("what did you do?")
    assert {"plan", "action", "outcome"} == {id.split(":")[0] for id in helper.reply.evidence}

    assert await helper.anew().say(WHERE) == MOVED
    assert await helper.say("how do you know?") == "My operator told me about the red folder."
    assert (await helper.say("is the red folder in Lisa's office?")).startswith("No, the red")
    assert await helper.say("did you see a red folder in Lisa's office?") == (
        f"Yes, {AS_SEEN} That has changed: the red folder is on the table in the kitchen."
    )
    assert "folder" not in await helper.say("what is in Lisa's office now?")
    assert "That has changed: the red folder" in await helper.say("what was in Lisa's office?")
    assert {node.content for node in helper.graph.nodes("thing")} == {"red folder", "table"}
    assert MOVED in await helper.say("take me to the red folder")


@pytest.mark.parametrize(
    ("answer", "step"), [("no", "Now open the fridge."), ("it's open", "Now put the apples in")]
)
async def test_it_asks_about_a_state_and_plans_on_the_answer(helper, answer, step):
    assert (await helper.say("is the fridge open?")).startswith("I cannot tell")
    turns = "put the apples in the fridge", "yes", "done"
    assert await helper.say(*turns) == "Is the fridge open?"
    assert (await helper.say(answer, "done")).startswith(step)
    assert (
        await helper.say("done", "is the fridge open?")
        == "Yes, the fridge is open. You told me so."
    )


async def test_nobody_is_sent_where_they_are_and_furniture_is_set_down(helper):
    assert "pick up the chair" in await helper.say(
        "take the chair from lab 2 to lab 3", "yes", "done"
    )
    assert await helper.say("done", "done") == "Now put the chair down."
    moved = await helper.say("done", "where is the chair?")
    assert moved == "The chair is in lab 3. I also saw a chair in Lisa's office."
    again = await helper.say("take the chair from lab 3 to the kitchen")
    assert again == "Please pick up the chair, and tell me when it is done."


async def test_it_asks_what_was_meant(helper):
    assert await helper.say("bring the apples to the lab") == "Do you mean lab 2 or lab 3?"
    assert helper.reply.kind == "clarify"
    assert await helper.say("lab 2") == "Are the apples still in the kitchen?"
    assert helper.plan.attributes["steps"][2]["text"] == "go to lab 2"


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("bring the fridge to lab 2", "The fridge cannot be picked up."),
        ("bring me the piano", "no piano"),
        ("dance for me", "I cannot do that."),
        ("look for the microscope", "I saw the microscope in lab 2."),
        ("look for a harp", "I have not seen a harp"),
    ],
)
async def test_what_needs_no_steps_leaves_no_plan(helper, command, reply):
    assert reply in await helper.say(command)
    assert (helper.reply.kind, helper.graph.nodes("plan")) == ("command", [])


async def test_a_thing_that_is_not_there_is_asked_for_and_fetched_from_its_new_place(helper):
    assert await helper.say(*TO_THE_FOLDER, "it's not there") == "Where is the red folder now?"
    assert helper.results[-1] == ("pick up the red folder", "failed")
    assert await helper.say("the hallway") == "Thank you. Now go to the hallway."
    assert await helper.say("done", "no") == "Can you see the red folder?"
    assert await helper.say("yes") == f"I know no other way to {BRING}."
    assert helper.plan.attributes["state"] == "failed"
    assert await helper.say(WHERE) == "The red folder is in the hallway."


async def test_another_of_the_kind_will_do(helper):
    assert await helper.say("bring a chair to the kitchen") == "Is the chair still in lab 2?"
    assert await helper.say("no") == "Is the chair still in Lisa's office?"


async def test_a_correction_from_elsewhere_changes_the_plan(helper):
    await helper.say(BRING, "yes")
    await helper.runtime.ask("actually the red folder is in the hallway", "another")
    await helper.manager.settle()
    assert helper.remarks[-1].startswith("That changes my plan. Please go to the hallway")
    assert await helper.say("done") == f"I cannot grasp anything, so I need your help. {PICK_UP}"


async def test_a_new_tour_changes_the_plan_and_outranks_an_earlier_move(helper):
    await helper.say(*TO_THE_FOLDER, "done", "done", "done", "take the red folder to lab 3")
    today = [(p, *rest[:2], {"red folder": 0.9} if p == "lab 2" else {}) for p, *rest in OFFICE]
    await import_recording(helper.manager, recording(today, START + 86_400))
    await helper.manager.settle()
    assert helper.remarks == ["That changes my plan. Is the red folder still in lab 2?"]
    assert await helper.say(WHERE) == "I saw a red folder in lab 2."


async def test_stop_cancels_and_what_is_in_a_hand_stays_there(helper):
    stopped = await helper.say(*TO_THE_FOLDER, "done", "stop")
    assert stopped == "All right, I have stopped. You still have the red folder."
    assert (helper.plan.attributes["state"], helper.results[-1][1]) == ("cancelled", "stopped")
    assert "not going through any steps" in await helper.say("done")
    assert (
        await helper.anew().say("put the red folder on the desk")
        == "Are you holding the red folder?"
    )
    first = helper.plan
    await helper.say("open the fridge")
    assert helper.graph.node(first.id).attributes["state"] == "cancelled"


async def test_asides_and_questions_each_get_one_reply_and_the_plan_waits(helper):
    await helper.say(*TO_THE_FOLDER)
    assert await helper.say("say that again") == PICK_UP
    assert (await helper.say("why do I have to do that?")).startswith(f"I was asked to {BRING}")
    assert (await helper.say("previous step")).startswith("The last step was to go to Lisa's")
    assert await helper.say("where's the microscope") == "I saw a microscope in lab 2."
    assert await helper.say("done") == "Now go to the kitchen."
    assert await helper.say("hello", "I can't go there") == (
        f"I know no other way to {BRING}. You still have the red folder."
    )
    speakers = [node.attributes["speaker"] for node in helper.graph.nodes("utterance")]
    assert speakers == ["person", "robot"] * 10


async def test_a_waiting_plan_survives_a_restart(helper):
    await helper.say(*TO_THE_FOLDER)
    await helper.start()
    assert await helper.say("done") == "Now go to the kitchen."
    assert MOVED in await helper.say("yes", "yes")


async def test_a_fault_gets_an_apology(helper, monkeypatch):
    helper.expects_faults = True
    monkeypatch.setattr("modules.tasks.search.SearchPlanner.plan", lambda *_: 1 / 0)
    assert (await helper.say(BRING)).startswith("Sorry, something went wrong")


async def test_a_visitors_changes_wait_for_approval(helper):
    await helper.say(*TO_THE_FOLDER, "done", "done", "done")
    await helper.anew(is_visitor=True).say("take the red folder to lab 3", "done", "done", "done")
    assert (await helper.say("done")).endswith("once my operator has approved it.")
    assert await helper.anew().say(WHERE) == MOVED
    (proposal,) = waiting_proposals(helper.graph)
    assert proposal.content == "The red folder is on the couch in lab 3."
    await helper.manager.add(decide(helper.graph, proposal.id, approve=True))
    assert await helper.say(WHERE) == proposal.content
    assert helper.around("red folder") == {"on": "couch", "in_location": "lab 3"}


@pytest.mark.parametrize("what", ["place", "tour", "conversation"])
async def test_forgetting_takes_plans_and_things(helper, what):
    await helper.say(*TO_THE_FOLDER, "done", "done", "done")
    values = {"place": "kitchen", "tour": "1", "conversation": helper.conversation}
    await forget(helper.manager, Forgetting(**{what: values[what]}))
    left = {node.type for node in helper.graph.revisions()}
    assert left.isdisjoint({"plan", "action", "outcome", "thing", "utterance"})
    no_tour = "I have not been on a tour yet."
    assert (await helper.anew().say(WHERE)).startswith(no_tour if what == "tour" else AS_SEEN)


@pytest.fixture
async def driver(helper_in, office, monkeypatch):
    """The test plays the module that drives."""
    monkeypatch.setattr("agent.runtime.wiring.Parts.can_drive", lambda _: True)
    monkeypatch.setattr("modules.driving.Driving.process", lambda *_: None)
    helper = await helper_in(office)

    async def drive(words, result, reason=""):
        if words:
            await helper.manager.add(helper.runtime.utterance(words, helper.conversation))
            await helper.manager.settle()
        request = next(filter(is_drive_request, reversed(helper.graph.nodes("action"))))
        if words:
            asked = helper.graph.node(request.attributes["answering"])
            await helper.manager.add(speak(asked, "driving", request.attributes["words"]))
        await helper.manager.add(
            Change() if result is None else new_outcome(request, result, reason)
        )
        await helper.manager.settle()
        return request.attributes["words"], helper.graph.node(Goal.of(request).place).content

    helper.drive = drive
    return helper


async def test_walks_are_driven_until_a_drive_fails(driver):
    await driver.say(BRING)
    assert await driver.drive("yes", "done") == (
        "Please follow me to Lisa's office.",
        "Lisa's office",
    )
    assert driver.remarks[-1].endswith(PICK_UP)
    assert (await driver.drive("done", "failed", "Something is in my way."))[1] == "kitchen"
    assert driver.remarks[-1] == "Something is in my way. Please go to the kitchen."
    assert MOVED in await driver.say("done", "done")


async def test_it_leads_to_what_is_looked_for_and_never_drives_on_after_a_restart(driver):
    words, _ = await driver.drive("look for the microscope", None)
    assert words == "I saw the microscope in lab 2. Please follow me to lab 2."
    await driver.start()
    await driver.drive("", "interrupted")
    assert (len(driver.results), driver.remarks) == (1, [])
    await driver.drive("go on", "done")
    assert driver.remarks == ["Here we are. The microscope is in lab 2."]
