"""Connecting, losing the link, and ending the process."""

import asyncio
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import aclosing
from pathlib import Path

import pytest

from agent.robots import open_robot
from agent.robots.pepper import _link
from modules.protocols.robot import RobotError

pytest.importorskip("qi")
pytestmark = pytest.mark.robot

ALL = {"camera", "depth", "odometry", "microphone", "speech", "touch", "eyes", "tablet"}


async def test_a_listener_that_never_answers_gets_advice(connect, monkeypatch):
    monkeypatch.setattr(_link, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        where = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(RobotError, match=f"no answer.*try tcps://{where}"):
            await connect(f"tcp://{where}")


async def test_plain_tcp_to_a_tls_port_suggests_the_right_url(secured, connect, password):
    with pytest.raises(RobotError, match=f"try {secured.url}"):
        await connect(secured.url.replace("tcps", "tcp"), password=password)


@pytest.mark.parametrize("wrong", ["hunter2", None])
async def test_a_refused_login_names_the_variable_and_never_the_password(
    secured, wrong, caplog, capfd
):
    caplog.set_level("DEBUG")
    robot = open_robot(secured.url, password=wrong)
    with pytest.raises(RobotError, match="TOURGRAPH_ROBOT_PASSWORD") as caught:
        await robot.connect()
    out, err = capfd.readouterr()
    shown = [*traceback.format_exception(caught.value), caplog.text, err, repr(robot)]
    assert "hunter2" not in "".join(shown) + repr(vars(robot))
    assert out == ""


async def test_a_frozen_link_is_noticed_and_its_changes_are_undone_later(stand_in, pepper):
    await pepper.set_touring(True)
    await pepper.show("thinking")
    stand_in.fault("frozen")
    with pytest.raises(RobotError, match="frozen"):
        await pepper.say("Hello")
    assert "frozen" in await pepper.lost()
    await pepper.close()

    stand_in.drop_link()
    await pepper.connect()
    state = stand_in.state()
    assert (state.aware, state.eyes[-1], len(state.cameras)) == (True, "#ffffff", 2)


async def test_after_a_restart_it_works_with_odometry_from_zero(stand_in, connect):
    with socket.create_server(("127.0.0.1", 0)) as free:
        listen = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    pepper = await connect(stand_in.url, listen=listen)
    async with aclosing(pepper.microphone()) as sound:
        await anext(sound)
    stand_in.restart(down_for=60)
    await pepper.lost()
    with pytest.raises(RobotError, match="cannot reach"):
        await pepper.connect()

    stand_in.drop_link(down_for=0)
    await pepper.connect()
    stand_in.step()
    assert (await pepper.capture()).odometry == pytest.approx((1, 0, 0))
    async with aclosing(pepper.microphone()) as sound:
        assert await anext(sound)


@pytest.mark.parametrize(
    ("service", "lost"),
    [
        ("ALVideoDevice", {"camera", "depth"}),
        ("ALMotion", {"odometry"}),
        ("ALAudioDevice", {"microphone"}),
        ("ALTextToSpeech", {"speech"}),
        ("ALMemory", {"touch"}),
        ("ALLeds", {"eyes"}),
        ("ALTabletService", {"tablet"}),
        ("ALAnimatedSpeech", set()),
        ("ALBasicAwareness", set()),
        ("ALAutonomousLife", set()),
    ],
)
async def test_a_missing_service_loses_only_its_ability(stand_in, connect, service, lost):
    stand_in.service(service, False)
    pepper = await connect(stand_in.url)
    assert pepper.abilities == ALL - lost
    await pepper.set_touring(True)
    assert not stand_in.state().aware
    await pepper.obstacle_to_pushing()
    await pepper.show("listening")
    capture = await pepper.capture()
    assert (capture.image is None, capture.odometry is None) == (
        "camera" in lost,
        "odometry" in lost,
    )
    await pepper.set_touring(False)
    if "speech" in lost:
        with pytest.raises(RobotError, match=service):
            await pepper.say("Hello")
    else:
        await pepper.say("Hello")
        assert stand_in.said() == ["Hello"]


async def test_a_service_that_starts_late_asks_for_a_new_connection(stand_in, connect):
    stand_in.service("ALVideoDevice", False)
    pepper = await connect(stand_in.url)
    stand_in.service("ALVideoDevice", True)
    assert "ALVideoDevice" in await pepper.lost()
    await pepper.connect()
    assert pepper.abilities == ALL


async def test_a_connection_that_is_cancelled_leaves_nothing_open(stand_in):
    stand_in.fault("frozen")
    robot = open_robot(stand_in.url)
    connecting = asyncio.create_task(robot.connect())
    await stand_in.until(lambda state: state.connections)
    connecting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await connecting
    stand_in.fault("frozen", False)
    await stand_in.until(lambda state: not state.connections)


PROGRAM = """
import asyncio, signal, sys
from agent.robots import open_robot

async def main():
    global robot, sound
    ended = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ended.set)
    robot = open_robot(sys.argv[1])
    await robot.connect()
    await robot.set_touring(True)
    sound = robot.microphone()
    await anext(sound)
    speech = asyncio.create_task(robot.say("word " * 20_000))
    await ended.wait()
    speech.cancel()
    if sys.argv[2] == "closes":
        await robot.close()

asyncio.new_event_loop().run_until_complete(main())
"""


@pytest.mark.slow
async def test_the_process_after_a_killed_one_puts_the_robot_back(stand_in, connect):
    stand_in.language("French")
    command = [sys.executable, "-c", PROGRAM, stand_in.url, "closes"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[3]) as host:
        try:
            state = await stand_in.until(lambda state: state.speaking, timeout=60)
        finally:
            host.kill()
    assert (state.life, state.aware, state.language) == ("disabled", False, "English")
    await (await connect(stand_in.url)).close()
    state = stand_in.state()
    assert (state.life, state.aware, state.language) == ("solitary", True, "French")


@pytest.mark.parametrize("ending", ["closes", "forgets to close"])
async def test_sigterm_in_mid_sentence_ends_the_process_cleanly(stand_in, ending):
    command = [sys.executable, "-c", PROGRAM, stand_in.url, ending]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as host:
        try:
            await stand_in.until(lambda state: state.speaking, timeout=60)
            host.send_signal(signal.SIGTERM)
            out, _ = host.communicate(timeout=30)
        finally:
            host.kill()
    assert (host.returncode, out) == (0, b"")
    if ending == "closes":
        state = stand_in.state()
        assert (state.speaking, state.listening, state.aware) == (False, False, True)
