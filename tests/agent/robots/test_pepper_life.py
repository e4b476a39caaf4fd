"""Autonomous Life, the robot's own dialogue and language, and leaving the robot as it was found."""

import asyncio
import json
import time

import pytest

from agent.robots.pepper._changes import RECORD
from modules.protocols.robot import RobotError

qi = pytest.importorskip("qi")
pytestmark = pytest.mark.robot


@pytest.fixture
def naoqi(stand_in):
    """Gives the stand-in's services, as the robot's owner would use them."""
    qi.logging.setLevel(qi.logging.SILENT)
    session = qi.Session()
    session.connect(stand_in.url)
    yield session.service
    session.close()
    time.sleep(0.2)


def settings(state):
    names = "life awake aware movements tracking language autofocus head page_url".split()
    return {name: getattr(state, name) for name in names} | {"eyes": state.eyes[-1]}


async def test_its_own_dialogue_answers_and_drives_only_without_us(stand_in, connect):
    stand_in.speed(50)
    pepper = await connect(stand_in.url)
    stand_in.approach("Pepper come here")
    state = stand_in.state()
    assert (state.said, state.pose) == ([], (1, 2, 0))
    assert (state.life, state.awake, state.aware, state.tracking) == (
        "disabled",
        True,
        True,
        "Head",
    )
    assert await pepper.obstacle_to_driving() is None

    await pepper.close()
    stand_in.approach("Pepper come here")
    assert len(stand_in.said()) == 1 and stand_in.state().pose == pytest.approx((1.5, 2, 0))


async def test_life_that_is_switched_on_again_is_switched_off_again(stand_in, pepper):
    stand_in.life("solitary")
    await stand_in.until(lambda state: state.life == "disabled" and state.awake and state.aware)


async def test_life_is_switched_off_as_soon_as_it_allows_that(stand_in, connect, caplog):
    stand_in.fault("life-raises")
    pepper = await connect(stand_in.url)
    assert "setup wizard" in pepper.refusals["Autonomous Life"]
    stand_in.fault("life-raises", False)
    await stand_in.until(lambda state: state.life == "disabled" and state.awake)
    assert caplog.text.count("setup wizard") == 1 and not pepper.refusals


@pytest.mark.parametrize("state", ["safeguard", "disabled"])
async def test_a_robot_that_is_not_alive_is_neither_woken_nor_revived(stand_in, connect, state):
    stand_in.life(state)
    found = settings(stand_in.state())
    pepper = await connect(stand_in.url)
    assert (stand_in.state().life, stand_in.state().awake) == (state, False)
    await pepper.close()
    assert settings(stand_in.state()) == found


async def test_after_its_safeguard_it_is_put_back_as_it_came_out_of_that(stand_in, connect):
    alive = stand_in.state().movements
    stand_in.life("safeguard")
    pepper = await connect(stand_in.url)
    stand_in.life("solitary")
    await stand_in.until(lambda state: state.life == "disabled")
    await pepper.close()
    assert (stand_in.state().life, stand_in.state().movements) == ("solitary", alive)


@pytest.mark.parametrize("keep_life", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        [("interactive", "quiz/.")],
        [("interactive", "quiz/."), ("solitary",)],
        [("safeguard",), ("solitary",)],
    ],
    ids=["an activity", "there and back", "a safeguard"],
)
async def test_what_life_undoes_is_done_again(stand_in, connect, site, keep_life, changes):
    stand_in.language("French")
    pepper = await connect(stand_in.url, keep_life=keep_life)
    await pepper.set_touring(True)
    await pepper.show("listening")
    await pepper.show_page(f"{site}/page?token=secret")
    for change in changes:
        stand_in.life(*change)
    undone = stand_in.state()
    assert (undone.head, undone.page, undone.eyes[-1]) == ((0.6, 0), None, "#ffffff")
    await pepper.say("Hello")
    assert stand_in.state().said[0].language == "English"
    life = changes[-1][0] if keep_life else "disabled"
    held = {"life": life, "head": (0, 0), "movements": [], "tracking": "Head", "eyes": "#0000ff"}
    await stand_in.until(lambda state: state.page and settings(state).items() >= held.items())


async def test_without_english_it_says_why_and_still_speaks(stand_in, connect):
    stand_in.language("French")
    stand_in.fault("no-english")
    pepper = await connect(stand_in.url)
    await pepper.say("Stop")
    assert "English is not installed" in pepper.refusals["language"]
    assert stand_in.said() == ["Stop"]


@pytest.mark.parametrize("keep_life", [False, True])
async def test_the_owners_own_settings_outlast_a_tour(stand_in, naoqi, connect, keep_life):
    naoqi("ALAutonomousLife").setAutonomousAbilityEnabled("ListeningMovement", False)
    naoqi("ALBasicAwareness").pauseAwareness()
    naoqi("ALBasicAwareness").setTrackingMode("WholeBody")
    stand_in.language("German")
    found = settings(stand_in.state())
    pepper = await connect(stand_in.url, keep_life=keep_life)
    await pepper.set_touring(True)
    await pepper.set_touring(False)
    assert (stand_in.state().aware, stand_in.state().movements) == (False, found["movements"])
    await pepper.close()
    assert settings(stand_in.state()) == found
    assert json.loads(naoqi("ALMemory").getData(RECORD)) == {}


@pytest.mark.parametrize("keep_life", [False, True])
async def test_the_last_of_several_daemons_restores_what_the_first_found(
    stand_in, connect, site, keep_life
):
    stand_in.language("French")
    stand_in.turn_head(0.5, -0.25)
    found = settings(stand_in.state())
    for _ in range(2):
        killed = await connect(stand_in.url)
        await killed.set_touring(True)
        await killed.show("thinking")
        await killed.show_page(f"{site}/page?token=secret")
        busy = killed.say("word " * 20_000), killed.move((9, 0, 0), 0.1)
        calls = asyncio.gather(*busy, return_exceptions=True)
        await stand_in.until(lambda state: state.speaking and state.driving)
        stand_in.drop_link()
        assert all(isinstance(outcome, RobotError) for outcome in await calls)

    last = await connect(stand_in.url, keep_life=keep_life)
    state = await stand_in.until(lambda state: not (state.speaking or state.driving))
    assert (state.aware, state.page, state.eyes[-1]) == (True, None, "#ffffff")
    assert state.life == ("solitary" if keep_life else "disabled")
    await last.close()
    assert settings(stand_in.state()) == found


async def test_a_daemon_that_died_before_waking_it_leaves_that_to_the_next(
    stand_in, naoqi, connect
):
    naoqi("ALMemory").insertData(
        RECORD, json.dumps({"Autonomous Life": "solitary", "motors": None})
    )
    stand_in.life("disabled")
    await connect(stand_in.url)
    assert stand_in.state().awake


@pytest.mark.parametrize("record", [7, "{", "[1]", '{"ALMotion.rest": 1, "head": "up"}'])
async def test_a_damaged_record_is_passed_over(stand_in, naoqi, connect, record):
    found = settings(stand_in.state())
    naoqi("ALMemory").insertData(RECORD, record)
    await (await connect(stand_in.url)).close()
    assert settings(stand_in.state()) == found


async def test_a_tour_gets_its_settings_back_after_another_client(stand_in, pepper, connect):
    await pepper.set_touring(True)
    await (await connect(stand_in.url)).close()
    await stand_in.until(lambda state: state.life == "disabled" and not state.movements)
    await pepper.close()
    assert (stand_in.state().life, stand_in.state().aware) == ("solitary", True)
