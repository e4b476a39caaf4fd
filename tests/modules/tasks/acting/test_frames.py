"""Tasks on the tour `OFFICE`, from meanings."""

import pytest

from agent.manager import Manager
from graph_store import Change, Node, Store, read_memory
from graph_store.records import PlanRecord, ThingRecord
from modules.protocols.dialogue_state import PLAN_EXPIRY, QUESTION_EXPIRY
from modules.protocols.driving import is_drive_request
from modules.protocols.plans import new_outcome, new_plan, revised, running_plans, speak
from modules.services.things import as_reported, present_things, put_at, things_change
from modules.spatial.places import Places
from modules.tasks.acting import Tasks
from tests.modules.meanings import UNCLAIMED, Talk

pytestmark = pytest.mark.models

BRING = '(do "bring the red folder to the kitchen")'
APPLES = '(do "bring the apples to lab 2")'
TO_THE_FOLDER = (BRING, "yes", "next")
TO_THE_TABLE = (*TO_THE_FOLDER, "next", "next")
STILL = "Is the red folder still in Lisa's office?"
PICK_UP = "Please pick up the red folder, and tell me when it is done."
FINISHED = "Thank you, that is all. The red folder is on the table in the kitchen."


@pytest.fixture
async def talk(office, shared_language):
    wheels = []
    tasks = Tasks("search", shared_language, can_drive=lambda: bool(wheels))
    with Store(office, write=True) as store:
        async with Manager(store, [Places(), tasks]) as manager:
            talk = Talk(manager, [tasks])
            talk.wheels = wheels
            yield talk


@pytest.mark.parametrize(
    ("meanings", "reply"),
    [
        ((*TO_THE_TABLE, "next"), FINISHED),
        ((*TO_THE_TABLE, '(now_at it (on (thing "table")))'), FINISHED),
        ((*TO_THE_TABLE, 'next (now_at it (on (thing "table")))'), FINISHED),
        ((*TO_THE_FOLDER, "(now_at it in_hand)"), "Now go to the kitchen."),
        ((*TO_THE_FOLDER, "(gone it there)"), "Where is the red folder now?"),
        ((*TO_THE_FOLDER, '(was_not (thing "folder") here)'), "Where is the red folder now?"),
        (
            (*TO_THE_FOLDER, '(gone it here) (now_at it (place "hallway"))'),
            "Thank you. Now go to the hallway.",
        ),
        (
            (*TO_THE_FOLDER, "(gone it)", '(choose "hallway" (place "hallway"))'),
            "Thank you. Now go to the hallway.",
        ),
        (
            (*TO_THE_FOLDER, "(gone it)", '(choose "attic" (place "attic"))'),
            "Please name a place that I know. Where is the red folder now?",
        ),
        ((*TO_THE_FOLDER, "no"), "Can you see the red folder?"),
        ((*TO_THE_FOLDER, "no", "next"), "Now go to the kitchen."),
        ((*TO_THE_FOLDER, "cannot"), "I know no other way to bring the red folder to the kitchen."),
        ((*TO_THE_FOLDER, "okay"), "Take your time. Tell me when it is done."),
        ((*TO_THE_FOLDER, "repeat"), PICK_UP),
        ((*TO_THE_FOLDER, "count_steps"), f"We have 3 steps to go. {PICK_UP}"),
        (
            (*TO_THE_FOLDER, "next", "cancel"),
            "All right, we will leave it. You still have the red folder.",
        ),
        ((BRING, "yes", '(speaker_at (place "Lisa\'s office"))', "current_step"), PICK_UP),
        (
            (BRING, '(instead "" (place "lab 2"))'),
            f"The plan is now to bring the red folder to lab 2. {STILL}",
        ),
        ((BRING, '(instead "" (thing "microscope"))'), "Is the microscope still in lab 2?"),
        (
            ('(do "bring the apples to the lab")', '(choose "lab 2" (place "lab 2"))'),
            "Are the apples still in the kitchen?",
        ),
        (
            ('(do "put the apples in the fridge")', "yes", "next", "(now_state open it)", "next"),
            "Now put the apples in the fridge.",
        ),
        (
            ('(do "put the apples in the fridge")', "yes", "next", "no", "next"),
            "Now open the fridge.",
        ),
    ],
)
async def test_each_frame_moves_the_plan(talk, meanings, reply):
    assert await talk.say(*meanings) == reply


@pytest.mark.parametrize(
    ("choice", "reply"),
    [
        ('(place "Lisa\'s office")', "Is the chair still in Lisa's office?"),
        ('(nth "second")', "Is the chair still in Lisa's office?"),
        ("first", "Is the chair still in lab 2?"),
        ("any_one", "Is the chair still in lab 2?"),
        ('(unknown "bigger")', "Do you mean the chair in lab 2 or the chair in Lisa's office?"),
    ],
)
async def test_one_of_two_is_chosen(talk, choice, reply):
    assert await talk.say('(do "bring the chair to the kitchen")', f'(choose "" {choice})') == reply


@pytest.mark.parametrize(
    "meanings",
    [
        ['(now_at (thing "microscope") (place "kitchen"))'],
        ['(now_at it (place "attic"))'],
        ['(gone it (place "lab 2"))'],
        ["(now_state open it)"],
        ["summary", "no"],
        ["summary", "why"],
        ["summary", "repeat"],
        ["summary", '(choose "" (place "kitchen"))'],
    ],
)
async def test_what_is_not_about_the_plan_is_declined(talk, meanings):
    assert await talk.say(*TO_THE_FOLDER, *meanings) == UNCLAIMED
    assert await talk.say("next") == "Now go to the kitchen."


@pytest.mark.parametrize(
    "command",
    [
        "bring the apples to lab 2 if Lisa is there",
        "if the fridge is closed, bring the apples to lab 2",
        "bring the apples to lab 2 unless it is raining",
        "bring the apples to lab 2 when the meeting ends",
    ],
)
async def test_a_condition_is_never_taken_to_hold(talk, command):
    assert (await talk.say(f'(do "{command}")')).startswith("I cannot check that condition")
    assert talk.states == []
    assert "still in the kitchen" in await talk.say('(do "bring the apples to lab 2 if you can")')


async def test_nobody_else_advances_cancels_or_hears_a_task(talk):
    await talk.say(*TO_THE_FOLDER)
    for meaning in ("next", "yes", "cancel", "stop", "repeat", "(gone it)"):
        assert await talk.say(meaning, who="b") == UNCLAIMED
    busy = await talk.say(APPLES, who="b")
    assert busy == "I am busy with a task for someone else. Please ask me again later."
    assert talk.reply.attributes["evidence"] == []
    assert await talk.say("next") == "Now go to the kitchen."
    await talk.say("stop")
    assert talk.states == ["cancelled"]


async def test_only_the_operator_takes_over_from_a_visitor(talk):
    await talk.say(BRING, is_visitor=True)
    assert "busy" in await talk.say(APPLES, who="b", is_visitor=True)
    assert await talk.say(APPLES, who="c") == "Are the apples still in the kitchen?"
    assert talk.states == ["cancelled", "running"]


async def test_a_task_expires_and_so_does_its_question(talk):
    assert await talk.say(BRING) == await talk.say("yes", after=QUESTION_EXPIRY + 1) == STILL
    await talk.say("greet", after=PLAN_EXPIRY + 1)
    assert talk.states == ["cancelled"]
    await talk.say(BRING, who="b")
    assert "apples" in await talk.say(APPLES, who="c", after=PLAN_EXPIRY + 1)


async def test_every_correction_changes_the_plan(talk):
    await talk.say(BRING, "yes")
    said, memory = talk.graph.nodes("utterance")[0], read_memory(talk.graph)
    for name in ("hallway", "lab 2"):
        folder = next(t for t in present_things(talk.graph, memory) if t.content == "red folder")
        place = next(place.id for place in memory.places.values() if place.name == name)
        moved = as_reported(folder, said, memory, **put_at(place))
        await talk.add(things_change(talk.graph, [moved]))
        assert talk.remarks[-1].content.startswith("That changes my plan. Please go to")
        assert name in talk.remarks[-1].content
        assert ThingRecord.of(talk.graph.node(folder.id)).place == place


async def test_another_persons_stop_only_pauses_a_drive(talk):
    talk.wheels.append(True)
    await talk.say(BRING, "yes")
    await talk.say("stop", who="b")
    (request,) = filter(is_drive_request, talk.graph.nodes("action"))
    await talk.add(new_outcome(request, "stopped", is_told=True))
    assert (talk.states, talk.remarks) == (["running"], [])
    last = talk.graph.nodes("utterance", conversation="a")[-1]
    await talk.add(
        speak(last, "driving", "Please follow me.", evidence=[request.attributes["plan"]])
    )
    assert await talk.say("okay") == "Shall I lead the way to Lisa's office?"
    await talk.say("yes")
    assert len(list(filter(is_drive_request, talk.graph.nodes("action")))) == 2
    assert await talk.say("wait") == "All right, I have stopped."


def test_no_number_of_later_plans_hides_a_running_one(store):
    said = Node("utterance:1", "utterance", observed_at=1.0)
    plans = [new_plan(said, "howto", "explain", key=number) for number in range(200)]
    store.add(Change([said, plans[0], *(revised(p, "done") for p in plans[1:])]), author="test")
    assert [PlanRecord.of(plan).state for plan in running_plans(store.view())] == ["running"]
