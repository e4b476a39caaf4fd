"""What the daemon may expect of any robot.

To check another robot, write a fixture that gives a `Rig`, and add its name to `RIGS`.
"""

import asyncio
import io
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import get_args

import pytest
from PIL import Image

from agent.robots import open_robot
from modules.protocols.robot import Ability, Expression, Robot, RobotError

pytestmark = pytest.mark.robot

RIGS = ["pepper_2_5", "pepper_2_9"]
LONG_SPEECH = "word " * 20_000


@dataclass
class Rig:
    """A robot that is not yet connected, and the world around it."""

    robot: Robot
    tap: Callable[[], None]
    cut_link: Callable[[], None]
    said: Callable[[], list[str]]
    speaking: Callable[[], bool]
    listening: Callable[[], bool]
    settings: Callable[[], object]
    """Whatever must be the same after a visit as before it."""
    page: Callable[[], str | None] = lambda: None
    """What the tablet shows, if there is one."""


def pepper_rig(stand_in, **options):
    def settings():
        state = stand_in.state()
        return state.life, state.aware, state.head, state.eyes[-1], state.cameras, state.listeners

    stand_in.turn_head(0.5, -0.25)
    return Rig(
        open_robot(stand_in.url, **options),
        stand_in.tap,
        stand_in.drop_link,
        stand_in.said,
        lambda: stand_in.state().speaking,
        lambda: stand_in.state().listening,
        settings,
        lambda: stand_in.state().page,
    )


@pytest.fixture
def pepper_2_5(stand_in):
    return pepper_rig(stand_in)


@pytest.fixture
def pepper_2_9(secured, password):
    return pepper_rig(secured, password=password)


@pytest.fixture(params=RIGS)
def rig(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def robot(rig):
    await rig.robot.connect()
    yield rig.robot
    await rig.robot.close()


def needs(robot, *abilities):
    if missing := set(abilities) - robot.abilities:
        pytest.skip(f"this robot has no {missing}")


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.02)


async def test_before_connecting_it_can_do_nothing(rig):
    robot = rig.robot
    assert robot.abilities == frozenset()
    for call in (robot.capture(), robot.say("Hi"), anext(robot.taps()), anext(robot.microphone())):
        with pytest.raises(RobotError):
            await call
    await robot.show("listening")
    await robot.close()


async def test_a_capture_holds_what_the_abilities_promise(robot):
    assert robot.abilities <= set(get_args(Ability))
    capture = await robot.capture()
    assert (capture.odometry is not None) == ("odometry" in robot.abilities)
    assert (capture.image is not None) == ("camera" in robot.abilities)
    assert (capture.depth is not None) == ("depth" in robot.abilities)
    if capture.image:
        picture = Image.open(io.BytesIO(capture.image))
        assert picture.format == "JPEG"
        assert set(capture.camera) == {"width", "height", "fx", "fy", "cx", "cy"}
        assert picture.size == (capture.camera["width"], capture.camera["height"])
    if capture.depth:
        depth = Image.open(io.BytesIO(capture.depth))
        assert (depth.format, depth.mode) == ("PNG", "I;16")


async def test_speech_returns_when_done_and_stops_when_cancelled(rig, robot):
    needs(robot, "speech")
    await robot.say("This is the café.")
    assert (rig.said(), rig.speaking()) == (["This is the café."], False)

    speech = asyncio.create_task(robot.say(LONG_SPEECH))
    await until(rig.speaking)
    speech.cancel()
    with pytest.raises(asyncio.CancelledError):
        await speech
    assert not rig.speaking()
    await robot.say("Yes?")
    assert rig.said()[2:] == ["Yes?"]


async def test_each_tap_is_one_event(rig, robot):
    needs(robot, "touch")
    taps = []

    async def count():
        async for tap in robot.taps():
            taps.append(tap)

    counting = asyncio.create_task(count())
    await asyncio.sleep(0)
    for number in (1, 2):
        rig.tap()
        await until(lambda number=number: len(taps) >= number)
    await robot.capture()
    counting.cancel()
    assert len(taps) == 2


async def test_the_microphone_is_open_only_while_it_is_read(rig, robot):
    needs(robot, "microphone")
    for _ in range(2):
        assert not rig.listening()
        async with aclosing(robot.microphone()) as sound:
            chunk = await anext(sound)
            assert isinstance(chunk, bytes) and chunk and len(chunk) % 2 == 0
            assert rig.listening()
    assert not rig.listening()


async def test_a_page_stays_until_closing_even_if_the_link_was_lost(rig, robot, site):
    needs(robot, "tablet")
    await robot.show_page(f"{site}/page?token=secret")
    await until(lambda: rig.page() == "Welcome")
    await robot.close()
    assert rig.page() is None

    await robot.connect()
    await robot.show_page(f"{site}/page?token=secret")
    rig.cut_link()
    await robot.lost()
    await robot.close()
    await robot.connect()
    await robot.close()
    assert rig.page() is None


async def test_a_page_that_cannot_be_had_is_an_error_without_the_token(robot, site):
    needs(robot, "tablet")
    with pytest.raises(RobotError) as raised:
        await robot.show_page(f"{site}/missing?token=secret")
    assert "secret" not in str(raised.value)


async def test_closing_stops_everything_and_leaves_it_as_found(rig):
    robot, found = rig.robot, rig.settings()
    await robot.connect()
    needs(robot, "speech", "microphone")
    await robot.set_touring(True)
    await robot.set_touring(True)
    assert isinstance(await robot.obstacle_to_pushing(), str | None)
    for expression in get_args(Expression):
        await robot.show(expression)
    sound = robot.microphone()
    await anext(sound)
    speech = asyncio.create_task(robot.say(LONG_SPEECH))
    await until(rig.speaking)

    await asyncio.gather(robot.close(), robot.close())
    assert (rig.settings(), rig.speaking(), rig.listening()) == (found, False, False)
    assert robot.abilities == frozenset()
    with pytest.raises(RobotError):
        await speech
    await sound.aclose()


async def test_a_lost_link_ends_every_call_and_it_connects_again(rig, robot):
    needs(robot, "speech", "touch", "microphone")
    abilities = robot.abilities

    async def listen():
        async for _ in robot.microphone():
            pass

    calls = asyncio.gather(
        robot.say(LONG_SPEECH), anext(robot.taps()), listen(), return_exceptions=True
    )
    await until(lambda: rig.speaking() and rig.listening())
    rig.cut_link()
    assert await robot.lost()
    assert all(isinstance(outcome, RobotError) for outcome in await calls)
    with pytest.raises(RobotError):
        await robot.capture()

    await robot.close()
    await robot.connect()
    assert robot.abilities == abilities
    await until(lambda: not rig.speaking() and not rig.listening())
    await robot.capture()
    async with aclosing(robot.microphone()) as sound:
        assert await anext(sound)
