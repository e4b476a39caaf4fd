import pytest

from graph_store import Change
from modules.protocols.intent import Intent, Mention
from modules.protocols.plans import new_action, new_outcome, new_plan, revised

pytestmark = pytest.mark.models


async def test_any_modules_plan_is_told_with_its_evidence(talk):
    assert (await talk("what are you doing?")).text == "I have nothing to do just now."
    assert "kitchen" in (await talk("what did you do?")).text
    assert "not carried out any command" in (await talk("did you finish the task?")).text
    manager = talk.runtime.manager
    asked = manager.view().nodes("utterance")[0]
    steps = [{"text": text} for text in ("fill the can", "go to the fern", "pour")]
    plan = new_plan(asked, "gardener", "water the fern", steps, position=1)
    part = new_plan(asked, "wheels", "turn round", serves="a request")
    filling = new_action(plan, 0, "fill", "fill the can")
    filling.extend(new_outcome(filling.nodes[0], "done"))
    await manager.add(Change([plan, part, *filling.nodes], filling.edges))
    doing = await talk("what's the plan?")
    assert doing.text == (
        "I was asked to water the fern. The present step is to go to the fern."
        " Then the plan is to pour."
    )
    assert doing.evidence == [plan.id]
    await manager.add(Change(revisions=[revised(plan, "failed", reason="The can leaks.")]))
    done = await talk("did you finish?")
    assert done.text == (
        "No, I was asked to water the fern. I did this step: fill the can."
        " I could not finish it. The can leaks."
    )
    assert done.evidence == [plan.id, *(node.id for node in filling.nodes)]


@pytest.mark.parametrize(
    ("act", "confidence", "kind", "words"),
    [
        ("command", 0.45, "clarify", "not sure whether you meant that as an order"),
        ("move", 0.45, "clarify", "not sure whether you meant that as an order"),
        ("next_step", 1.0, "chat", "not going through any steps"),
        ("previous_step", 1.0, "chat", "not going through any steps"),
        ("why", 1.0, "answer", "not told you anything"),
    ],
)
async def test_acts_that_no_module_took(talk, monkeypatch, act, confidence, kind, words):
    intent = Intent(act, "some words", confidence)
    monkeypatch.setattr("modules.dialogue.understanding._module.parse", lambda *_, **__: intent)
    reply = await talk("some words")
    assert (reply.kind, words in reply.text) == (kind, True)


async def test_news_of_a_thing_leave_the_tour_as_it_was(talk):
    await talk("actually the microscope is in the hallway")
    assert (await talk("where is the microscope?")).text == "The microscope is in the hallway."
    assert (await talk("was there a microscope in lab 2?")).text.startswith("Yes")
    await talk("the fridge is open")
    answer = await talk("is the fridge closed?")
    assert answer.text == "No, the fridge is open. My operator told me so."
    await talk("there is no microscope in the hallway")
    assert "do not know where" in (await talk("where is the microscope?")).text


async def test_a_lone_name_that_is_heard_as_a_command_is_a_question(talk, monkeypatch):
    intent = Intent("command", "a microscope?", mentions=(Mention("thing", "microscope"),))
    monkeypatch.setattr("modules.dialogue.understanding._module.parse", lambda *_, **__: intent)
    reply = await talk("a microscope?")
    assert (reply.kind, reply.text) == ("answer", "Yes, I saw a microscope in lab 2.")
