"""Driving through the daemon and real qi. The office's tour begins along +x, like the corridor."""

import asyncio
import math
from types import SimpleNamespace

import httpx2 as httpx
import pytest
from fastapi import FastAPI

from agent.api.routes import driving
from agent.daemon._voice import _gone_deaf
from benchmarks.driving import Rig
from graph_store import Change, TourgraphError
from modules.driving import HEARD_SOMEONE
from modules.protocols.driving import Goal
from modules.protocols.plans import new_plan, outcome_id, speak

pytestmark = [pytest.mark.models, pytest.mark.robot]


@pytest.fixture
async def placed(start, robot):
    async def placed(**settings):
        session = await start(robot={"url": robot.url, "allow_motion": True}, **settings)
        runtime = session.daemon.runtime
        session.rig = Rig(runtime.manager, runtime.parts.pilot)
        await session.rig.click((0, 0, 0))
        session.goal = Goal(tour=session.rig.tour.id, points=((3, 0),))
        return session

    return placed


async def rolling(session):
    session.robot.speed(0.02)
    request = await session.rig.request(session.goal)
    await session.robot.until(lambda state: state.driving)
    return request


async def result_of(session, request):
    async with asyncio.timeout(30):
        return (await session.rig.manager.wait_for(outcome_id(request.id))).attributes["result"]


async def test_it_drives_slowly_and_protected_or_says_why_not(placed, robot):
    session = await placed()
    for fault, why in [("resting", "motors are resting"), ("unprotected", "collision protection")]:
        robot.fault(fault)
        assert why in (await session.rig.drive(session.goal)).content
        robot.fault(fault, False)
    robot.flap(True)
    outcome = await session.rig.drive(session.goal)
    assert outcome.content == "I could not move. My charging flap is open. Please close it."
    assert robot.state().pose == (0.5, 0, 0)
    robot.flap(False)
    robot.fault("gives-up")
    robot.fault("void-moves")
    assert (await session.rig.drive(session.goal)).attributes["result"] == "done"
    state = robot.state()
    assert state.pose == pytest.approx((3.5, 0, 0), abs=0.1)
    assert (state.fastest, state.unprotected_metres, state.aware) == (0.25, 0, True)


async def test_every_kind_of_stop_halts_it(placed, robot, monkeypatch):
    session = await placed()
    app = FastAPI()
    app.include_router(driving.routes(session.daemon))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")

    async def spoken():
        session.speak("Wait!")
        await session.until(lambda: not session.recognizer.coming)

    async def typed():
        with monkeypatch.context() as patch:  # No reply ever comes.
            patch.setattr(session.daemon.runtime, "converse", lambda change: asyncio.sleep(0))
            await session.daemon.ask("stop", mode="verbal", is_visitor=True)

    for stop in (spoken, typed, lambda: client.post("/stop"), lambda: asyncio.to_thread(robot.tap)):
        request = await rolling(session)
        await stop()
        assert (await result_of(session, request), robot.state().driving) == ("stopped", False)

    told = {"tour": session.rig.tour.id, "x": 5, "y": 6, "heading": math.pi / 2}
    with pytest.raises(TourgraphError, match="from the tour's path"):
        await client.post("/whereabouts", json=told | {"x": -50})
    here = (await client.post("/whereabouts", json=told)).json()["whereabouts"]
    assert session.graph.node(here["place"]).content == "kitchen"
    assert (here["y"], here["is_known"]) == (pytest.approx(6), True)


@pytest.mark.parametrize("readings", [["Wait there is a child behind you."], ["Achtung!"], []])
async def test_any_speech_halts_it_and_it_says_why(placed, robot, readings):
    session = await placed()
    request = await rolling(session)
    session.speak(*readings)
    assert (await result_of(session, request), robot.state().driving) == ("stopped", False)
    outcome = session.graph.node(outcome_id(request.id))
    assert (outcome.content, outcome.attributes.get("is_told", False)) == (HEARD_SOMEONE, False)


async def test_its_own_voice_does_not_halt_it(placed, robot):
    session = await placed()
    await rolling(session)
    robot.speech_rate(3)
    sentence = "Something is in my way, so I will aim for the kitchen again."
    session.daemon.link.speaker.say(sentence)
    await robot.until(lambda state: state.speaking)
    session.speak(sentence)
    await session.until(lambda: not session.recognizer.coming)
    await asyncio.sleep(0.3)
    assert robot.state().driving


async def test_without_touch_it_promises_no_halt_by_touch(placed, robot):
    session = await placed()
    deaf_and_numb = SimpleNamespace(abilities=session.daemon.link.robot.abilities - {"touch"})
    assert "touch" in _gone_deaf(session.daemon.link.robot)
    assert "touch" not in _gone_deaf(deaf_and_numb)


async def test_it_halts_once_when_it_cannot_hear(placed, robot):
    session = await placed()
    robot.fault("no-callback")
    robot.speed(0.02)
    assert (await session.rig.drive(session.goal)).content.startswith("I cannot hear any more.")
    robot.speed(50)
    assert (await session.rig.drive(session.goal)).attributes["result"] == "done"


async def test_a_lost_link_ends_the_drive_and_a_restart_loses_the_way(placed, robot):
    session = await placed()
    pilot = session.rig.pilot
    request = await rolling(session)
    await robot.until(lambda state: state.pose[0] > 0.5 or robot.speed(0.5))
    robot.drop_link()
    assert await result_of(session, request) == "interrupted"
    await session.until(lambda: pilot.can_drive)
    assert not robot.state().driving
    here = await pilot.whereabouts(session.graph)
    assert (here.is_known, here.x) == (True, pytest.approx(robot.state().pose[0] - 0.5))
    robot.restart()
    await session.until(
        lambda: session.graph.nodes("whereabouts")[-1].attributes["basis"] == "lost"
    )


async def test_shutting_down_stops_it(placed, start, robot):
    session = await placed()
    await rolling(session)
    await start.stop()
    state = robot.state()
    assert (state.driving, state.listening, state.aware) == (False, False, True)


async def test_after_a_live_tour_it_knows_where_it_is(start, robot):
    settings = {"url": robot.url, "allow_motion": True, "interval": 0.1}
    session = await start(record=True, robot=settings)
    await session.type("this is the corridor")
    robot.push(until=2)
    await robot.until(lambda state: not state.pushed)
    await session.until(lambda: session.graph.nodes("position")[-1].attributes["x"] > 1.4)
    await session.daemon.link.recorder.end()
    await session.daemon.runtime.manager.settle("places", "drift")
    robot.flap(False)
    rig = Rig(session.daemon.runtime.manager, session.daemon.runtime.parts.pilot)
    await rig.drive(Goal(tour=rig.tour.id, points=((0.5, 0),)))
    assert robot.state().pose[:2] == pytest.approx((0.5, 0), abs=0.1)


async def test_remarks_are_spoken_where_it_is_heard_and_answers_are_awaited(start, robot):
    session = await start(hearing={"new_conversation_after": 0.01})
    manager = session.daemon.runtime.manager
    assert not session.daemon.runtime.parts.can_drive()
    await session.daemon.ask("thank you", "silent")
    await session.daemon.ask("thank you", "aloud", speak=True)
    change = Change()
    for conversation in ("silent", "aloud"):
        plan = new_plan(session.graph.nodes("utterance", conversation=conversation)[0], "m", "go")
        change.extend(Change([plan]))
        change.extend(speak(plan, "m", f"Say when, {conversation}.", awaits="words"))
    await manager.add(change)
    await robot.until(lambda state: len(state.said) == 2 and not state.speaking)
    await session.daemon.link.speaker.until_done()
    await robot.until(lambda state: state.eyes[-1] == "#0000ff")
    await session.tell("Thank you.", tap=False)
    assert robot.said() == ["You are welcome.", "Say when, aloud.", "You are welcome."]
    assert session.graph.nodes("utterance")[-1].conversation == "aloud"
    await start.stop()
    await start()
    assert len(robot.said()) == 3
