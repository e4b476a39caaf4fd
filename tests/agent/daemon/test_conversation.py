import asyncio

import pytest

from agent.runtime import wiring
from graph_store import Change
from modules.protocols.plans import new_plan
from modules.protocols.proposals import decide, waiting_proposals
from tests.building import ScriptedModel

pytestmark = [pytest.mark.models, pytest.mark.robot]

FRIDGE = "Yes, I saw a fridge in the kitchen."


def heard(session):
    return [n for n in session.graph.nodes("utterance") if n.attributes["speaker"] == "person"]


async def test_the_likeliest_reading_that_makes_sense_is_answered(start):
    session = await start()
    readings = (
        ("Did you see a fridge in the pigeon?", 0.5),
        ("Did you see a fridge in the kitchen?", 0.4),
    )
    assert await session.tell(*readings) == FRIDGE
    nodes = session.graph.nodes("hypothesis")
    assert {(node.content, node.probability) for node in nodes} == set(readings)
    assert heard(session)[0].blobs == {}


async def test_audio_is_kept_only_when_asked(start):
    session = await start(hearing={"keep_audio": True})
    await session.tell("Thank you.")
    assert session.graph.blob(heard(session)[0].blobs["audio"]).startswith(b"RIFF")


async def test_listening_to_nothing_ends_by_itself(start, robot):
    session = await start(hearing={"patience": 0.5})
    idle = (await robot.until(lambda state: state.eyes)).eyes[-1]
    robot.noise(400)
    await asyncio.to_thread(robot.tap)
    await robot.until(lambda state: state.listening and state.eyes[-1] != idle)
    await robot.until(lambda state: not state.listening and state.eyes[-1] == idle)
    assert (heard(session), robot.said()) == ([], [])


@pytest.mark.parametrize("how", ["tap", "word"])
async def test_speech_is_cut_off(start, robot, how):
    session = await start()
    robot.speech_rate(0.5)
    reply = await session.type("summarize the tour", speak=True)
    await robot.until(lambda state: state.speaking)
    await asyncio.to_thread(robot.tap) if how == "tap" else session.speak("Stop.")
    await session.until(lambda: session.graph.nodes("action")[0].attributes["state"] != "started")
    assert session.graph.nodes("action")[0].attributes["state"] == "interrupted"
    assert not robot.state().speaking
    assert len(robot.said()) == 1 < reply.count(". ")


async def test_a_lost_link_in_mid_sentence_is_not_spoken_again(start, robot):
    session = await start()
    robot.speech_rate(0.5)
    await session.type("summarize the tour", speak=True)
    await robot.until(lambda state: state.speaking)
    robot.drop_link(0.2)
    await session.until(lambda: session.daemon.link.problem)
    await session.until(lambda: not session.daemon.link.problem)
    state = robot.state()
    assert (state.speaking, state.listening, len(state.said)) == (False, False, 1)


async def test_hands_free_it_does_not_answer_itself(start, robot):
    session = await start(hearing={"hands_free": True})
    assert await session.tell("Was there a fridge?", tap=False) == FRIDGE
    session.speak("I saw a fridge in the kitchen")
    await session.until(lambda: not session.recognizer.coming)
    assert await session.tell("Did you see a table in the kitchen?", tap=False) != FRIDGE
    assert len(heard(session)) == 2


async def test_goodbye_starts_a_new_conversation(start):
    session = await start()
    for text in ("Was there a fridge?", "Goodbye.", "Thank you."):
        await session.tell(text)
    first, second, third = (node.conversation for node in heard(session))
    assert first == second != third


async def test_a_long_silence_starts_a_new_conversation(start):
    session = await start(hearing={"new_conversation_after": 0.01})
    await session.tell("Was there a fridge?")
    await session.tell("Thank you.")
    assert len({node.conversation for node in heard(session)}) == 2


async def test_a_visitor_proposes_and_cannot_start_tours(start):
    session = await start(visitor_mode=True)
    assert "only my operator" in await session.tell("Start a tour.")
    assert "approved" in await session.tell("You're wrong, there was a piano in the kitchen.")
    assert (await session.type("was there a piano")).startswith("No")
    (proposal,) = waiting_proposals(session.graph)
    await session.daemon.runtime.manager.add(decide(session.graph, proposal.id, approve=True))
    reply = await session.type("was there a piano")
    assert reply == "Yes, a visitor told me about a piano in the kitchen."


async def test_spoken_corrections_and_notes_wait_for_the_operator_outside_a_tour(start):
    session = await start()
    assert "approved" in await session.tell("You're wrong, there was a piano in the kitchen.")
    assert "approved" in await session.tell("Remember that the fire exit is locked.")
    assert len(waiting_proposals(session.graph)) == 2
    assert (await session.type("was there a piano")).startswith("No")
    assert session.graph.nodes("fact") == []
    await session.type("start a tour")
    assert "I will remember" in await session.tell("Remember that the lift is slow.")


async def test_without_a_call_back_all_but_hearing_works(start, robot):
    robot.fault("no-callback")
    session = await start()
    await asyncio.to_thread(robot.tap)
    await session.until(lambda: session.daemon.health()["problems"])
    assert "tcp://127.0.0.1" in session.daemon.health()["problems"][0]
    await session.type("was there a fridge", speak=True)
    await robot.until(lambda state: state.said and state.said[-1].text == FRIDGE)


async def test_in_the_papers_mode_tours_are_steered_and_markdown_is_not_spoken(start, monkeypatch):
    model = ScriptedModel("## Seen\n* **A fridge** ^call(ALMotion.rest()) here.\n* A table")
    monkeypatch.setattr(wiring, "open_language_model", lambda spec: model)
    session = await start(mode="verbal")
    await session.until(lambda: model.prepared)
    assert "started" in await session.type("start a tour")
    assert await session.type("this is the attic") == "We are in the attic."
    said = await session.tell("What did you see?")
    assert said.startswith("Seen. A fridge")
    assert said.endswith("A table.")
    assert set(said).isdisjoint("#*^")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("last_words", "expiry", "goes_on"),
    [("Thank you.", 3600, True), ("Thank you.", 0, False), ("Goodbye.", 3600, False)],
)
async def test_after_a_restart_the_conversation_with_a_plan_goes_on(
    start, monkeypatch, last_words, expiry, goes_on
):
    monkeypatch.setattr("agent.daemon._voice.PLAN_EXPIRY", expiry)
    session = await start()
    await session.tell(last_words)
    await session.type("thank you")
    plans = [new_plan(said, "plug-in", "make tea") for said in heard(session)]
    await session.daemon.runtime.manager.add(Change(plans))
    await start.stop()
    session = await start()
    await session.tell("Thank you.")
    before, typed, after = (node.conversation for node in heard(session))
    assert (after == before, after == typed) == (goes_on, False)
