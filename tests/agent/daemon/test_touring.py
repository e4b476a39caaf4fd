import asyncio
import math

import pytest

from graph_store import Change, Node, Store, read_memory

pytestmark = [pytest.mark.models, pytest.mark.robot]


def live_tour(session):
    return read_memory(session.graph).tours[-1]


def count(session, type):
    return len(session.graph.nodes(type, tour=session.daemon.link.recorder.tour.id))


async def more_positions(session, number=3):
    wanted = count(session, "position") + number
    await session.until(lambda: count(session, "position") >= wanted)
    await session.daemon.runtime.manager.settle("places", "path")


async def test_a_tour_by_voice(start, robot):
    session = await start()
    assert "flap" in await session.tell("Let's start a tour.")
    assert not robot.state().aware
    assert await session.tell("Kitchenette.") == "We are in the kitchenette."
    assert "kitchen" in await session.tell("No, I said kitchen.")
    robot.push()
    await more_positions(session, 8)
    assert "kitchen" in await session.type("where are we now")
    assert "paused" in await session.type("pause the tour")
    assert robot.state().aware
    assert "goes on" in await session.type("let's continue the tour")
    assert "Lisa's office" in await session.tell("This is leases office.")
    assert "ended" in await session.type("that's the end of the tour")
    tour = live_tour(session)
    assert [v.place.name for v in tour.visits if v.place] == ["kitchen", "Lisa's office"]
    assert tour.is_over
    assert [gap.content for gap in tour.gaps] == ["pause"]
    assert tour.visits[-2].metres > 0.5
    assert session.graph.nodes("image", tour=tour.id)
    assert "kitchen" in session.recognizer.hints[-1]


async def test_a_word_that_may_be_a_name_is_asked_about(start):
    session = await start(record=True)
    if (reply := await session.type("Kilimanjaro")) == "Is this place called Kilimanjaro?":
        reply = await session.type("yes")
    assert reply == "We are in the Kilimanjaro."


async def test_sightings_get_the_heads_direction(start, robot):
    session = await start(record=True)
    robot.turn_head(math.radians(60))
    await more_positions(session)
    image = session.graph.nodes("image", newest_first=True, limit=1)[0]
    pose = session.graph.targets(image.id, "taken_at")[0].attributes
    assert pose["yaw"] - pose["base_yaw"] == pytest.approx(math.radians(60), abs=0.01)


async def test_poses_keep_their_own_rate_while_pictures_are_slow(start, robot, monkeypatch):
    session = await start(record=True)
    driver, capture = session.daemon.link.robot, session.daemon.link.robot.capture

    async def slowly():
        taken = await capture()
        await asyncio.sleep(2.4)
        return taken

    monkeypatch.setattr(driver, "capture", slowly)
    robot.push(speed=1)
    poses, pictures = count(session, "position"), count(session, "image")
    await session.until(lambda: count(session, "image") >= pictures + 3)
    assert count(session, "position") - poses > count(session, "image") - pictures + 1
    graph, tour = session.graph, session.daemon.link.recorder.tour.id
    for image in graph.nodes("image", tour=tour):
        assert graph.targets(image.id, "taken_at")[0].observed_at == image.observed_at
    xs = [node.attributes["x"] for node in graph.nodes("position", tour=tour)]
    assert xs == sorted(xs)


async def test_stuck_odometry_is_announced_and_distances_are_unknown(start, robot):
    session = await start(record=True)
    await session.type("this is the garage")
    robot.fault("stuck-odometry")
    robot.push(speed=30)
    await robot.until(lambda state: any("wheels report" in speech.text for speech in state.said))
    await more_positions(session)
    assert "not recorded" in await session.type("how far did we go in the garage")


@pytest.mark.parametrize("trouble", ["restart", "frozen"])
async def test_it_reconnects_and_marks_the_gap(start, robot, trouble):
    session = await start(record=True)
    robot.push(until=12)
    await robot.until(lambda state: not state.pushed)
    await more_positions(session)
    before = live_tour(session).visits[0].metres
    robot.restart(0.3) if trouble == "restart" else robot.fault("frozen")
    await session.until(lambda: session.daemon.health()["status"] == "degraded")
    robot.fault("frozen", on=False)
    await more_positions(session)
    (gap,) = live_tour(session).gaps
    assert gap.attributes["ended_at"] > gap.observed_at
    assert live_tour(session).visits[0].metres == before > 1
    assert not robot.state().aware


async def test_a_stubborn_autonomous_life_is_only_a_warning(start, robot, caplog):
    robot.fault("life-raises")
    await more_positions(await start(record=True))
    assert any(record.levelname == "WARNING" for record in caplog.records)


async def test_a_robot_without_a_camera_still_records_its_path(start, robot):
    robot.service("ALVideoDevice", present=False)
    session = await start(record=True)
    await more_positions(session)
    assert count(session, "image") == 0
    assert "camera" not in session.daemon.health()["robot"]["abilities"]


async def test_closing_leaves_the_robot_as_it_was_found(start, robot, office):
    found = robot.state()
    await more_positions(await start(record=True))
    await start.stop()
    left = robot.state()
    assert (left.aware, left.cameras, left.listening) == (found.aware, found.cameras, False)
    with Store(office) as store:
        assert read_memory(store.view()).tours[-1].is_over


async def test_what_a_killed_daemon_left_open_is_closed_and_never_repeated(start, robot, office):
    tour = Node("tour:t", "tour", observed_at=2e9, tour="tour:t", attributes={"utc_offset": 0})
    speech = Node("action:a", "action", observed_at=2e9, attributes={"state": "started"})
    with Store(office, write=True) as store:
        store.add(Change([tour, speech]), author="robot")
    session = await start()
    assert session.graph.node(tour.id).attributes["ended_at"] == 2e9
    assert session.graph.node(speech.id).attributes["state"] == "interrupted"
    assert robot.said() == []
