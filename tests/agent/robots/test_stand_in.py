import asyncio
import io
import math
import signal
import socket
import subprocess
import sys
import time
from contextlib import aclosing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from agent.robots import StandIn
from agent.robots.stand_in import _tablet
from modules.protocols.robot import RobotError

qi = pytest.importorskip("qi")
pytestmark = pytest.mark.robot


@pytest.fixture
def session(building):
    qi.logging.setLevel(qi.logging.SILENT)
    session = qi.Session()
    session.connect(building.url)
    yield session
    session.close()
    time.sleep(0.2)


@pytest.fixture
def motion(session):
    """ALMotion, as any qi client gets it."""
    return session.service("ALMotion")


def number(capture):
    """Which moment the picture, the depth and the pose each come from."""
    picture, depth = (Image.open(io.BytesIO(data)) for data in (capture.image, capture.depth))
    grey, millimetres = picture.getpixel((0, 0))[0], depth.getpixel((0, 0))
    return round(grey / 40), millimetres // 1000, round(capture.odometry[0]) - 1


async def test_a_tour_plays_one_moment_for_each_picture(stand_in, pepper):
    assert [number(await pepper.capture()) for _ in range(2)] == [(0, 0, 0)] * 2
    stand_in.push(until=3, per_picture=True)
    assert [number(await pepper.capture()) for _ in range(5)] == [(n,) * 3 for n in (0, 1, 2, 3, 3)]
    state = stand_in.state()
    assert (state.place, state.pushed, state.flap_open, state.pictures) == (
        "kitchen",
        False,
        True,
        7,
    )


async def test_a_tour_plays_by_the_clock_and_holds(stand_in):
    stand_in.push(speed=0.001)
    assert stand_in.state().pushed
    stand_in.hold()
    assert not stand_in.state().pushed
    stand_in.push(speed=50)
    assert (await stand_in.until(lambda state: not state.pushed)).moment == 5


async def test_odometry_can_stick_while_pictures_change(stand_in, pepper):
    stand_in.fault("stuck-odometry")
    stand_in.step(2)
    assert number(await pepper.capture()) == (2, 2, 0)


async def test_it_is_pushed_to_a_simulated_room(building):
    building.push("kitchen", speed=200)
    state = await building.until(lambda state: not state.pushed)
    assert state.place == "kitchen"
    assert state.odometry == pytest.approx(state.pose)


def test_it_drives_relative_to_itself_and_not_through_walls(building, motion):
    assert motion.moveTo(0.0, 0.0, math.pi / 2)
    assert not motion.moveTo(2.0, 0.0, 0.0)
    assert building.state().pose == pytest.approx((0.5, 1, math.pi / 2), abs=0.06)
    assert building.drive(-0.5, -1.5, 0) and building.drive(1.5, 0, 0)
    assert building.state().place == "lobby"


def test_it_does_not_drive_with_the_flap_open_and_can_give_up(building, motion):
    building.flap(True)
    assert not motion.moveTo(1.0, 0.0, 0.0)
    assert motion.getRobotPosition(True) == pytest.approx([0.5, 0, 0])
    building.flap(False)
    building.fault("gives-up")
    assert not motion.moveTo(1.0, 0.0, 0.0)
    assert motion.getRobotPosition(True) == pytest.approx([0.9, 0, 0])


def test_as_naoqi_2_5_it_cannot_return_a_subscriber(session):
    with pytest.raises(RuntimeError, match="Invalid signature"):
        session.service("ALMemory").subscriber("FrontTactilTouched")


async def test_a_change_of_life_stops_the_base_and_disabling_it_rests_the_motors(building, motion):
    building.speed(0.1)
    driving = motion.moveTo(15.0, 0.0, 0.0, _async=True)
    await building.until(lambda state: state.driving)
    building.life("disabled")
    assert driving.value(20_000) is False and not motion.robotIsWakeUp()


async def test_closing_the_driver_stops_motion(building, motion, connect):
    pepper = await connect(building.url)
    driving = motion.moveTo(15.0, 0.0, 0.0, _async=True)
    await building.until(lambda state: state.driving)
    await pepper.close()
    assert driving.value(20_000) is False


async def test_a_clip_of_any_rate_is_heard_over_quiet_noise(stand_in, pepper, wav):
    tone = 8000 * np.sin(math.tau * 440 * np.arange(22_050) / 44_100)
    assert stand_in.play(wav(tone, 44_100, channels=2)) == pytest.approx(0.5, abs=0.01)
    async with aclosing(pepper.microphone()) as sound:
        heard = np.frombuffer(b"".join([await anext(sound) for _ in range(9)]), "<i2")
    assert np.abs(np.fft.rfft(heard[:8000])).argmax() * 2 == 440
    assert 5 < heard[-1000:].std() < 50
    (played,) = stand_in.state().played
    assert played.ended - played.started == pytest.approx(0.5, abs=0.01)


async def test_its_own_speech_can_echo(stand_in, pepper, wav):
    stand_in.echo(wav(np.full(4000, 9000)))
    async with aclosing(pepper.microphone()) as sound, asyncio.timeout(20):
        assert np.frombuffer(await anext(sound), "<i2").max() < 1000
        await pepper.say("Hello")
        while np.frombuffer(await anext(sound), "<i2").max() < 8000:
            pass


def test_senseless_orders_are_refused_and_it_carries_on(stand_in, small_tour):
    for order, message in [
        (lambda: stand_in.seek(6), "0 to 5"),
        (lambda: stand_in.push("kitchen"), "one way"),
        (lambda: stand_in.fault("smoke"), "no-callback"),
        (lambda: stand_in.service("ALTracker", False), "ALLeds"),
        (lambda: stand_in.play(small_tour / "tour.csv"), "WAV"),
        (lambda: stand_in.play(small_tour / "absent.wav"), "No such file"),
        (lambda: stand_in.drive(math.nan, 0, 0), "finite"),
    ]:
        with pytest.raises(RobotError, match=message):
            order()
    assert stand_in.state().moment == 0


async def test_clients_that_hang_up_after_their_greeting_do_no_harm(connect):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connecting = asyncio.create_task(connect(f"tcp://127.0.0.1:{listener.getsockname()[1]}"))
        with (await asyncio.to_thread(listener.accept))[0] as client:
            greeting = client.recv(2**16)
        with pytest.raises(RobotError):
            await connecting
    with StandIn() as stand_in:
        for number in range(2000):
            with socket.create_connection(("127.0.0.1", urlsplit(stand_in.url).port)) as client:
                client.sendall(greeting)
                time.sleep(number % 10 / 10_000)
            time.sleep(0.001)
        pepper = await connect(stand_in.url)
        assert "speech" in pepper.abilities
        await pepper.close()


def test_a_port_that_is_taken_is_reported(stand_in):
    port = int(stand_in.url.rpartition(":")[2])
    with pytest.raises(RobotError, match=f"port {port}"), StandIn(port=port):
        pass


async def test_at_a_terminal_it_takes_typed_orders_and_prints_speech(connect):
    with subprocess.Popen(
        [sys.executable, "-m", "agent.cli", "stand-in", "--port", "0", "--speed", "20"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[3],
    ) as process:

        def type_in(lines):
            print(lines, file=process.stdin, flush=True)
            return process.stdout.readline()

        try:
            url = next(word for word in process.stdout.readline().split() if "://" in word)
            pepper = await connect(url.rstrip("."))
            await pepper.say("Hello")
            assert process.stdout.readline() == "Pepper: Hello\n"
            assert "drive X Y THETA" in type_in("tap\ndrive 1 0 0\ndrive far")
            assert (await pepper.capture()).odometry == pytest.approx((1.5, 0, 0))
            assert "flap is open" in type_in("flap open\ndrive 1 0 0")
            assert "kitchen" in type_in("fault gives-up\nfault gives-up off\npush the moon")
            assert "help" in type_in("dance")
            async with aclosing(pepper.microphone()) as sound:
                await anext(sound)
                process.send_signal(signal.SIGTERM)
                assert process.wait(30) == 0
        finally:
            process.kill()


@pytest.mark.parametrize(
    "url", ["http://tablet.invalid/", "http://192.0.2.1/", "http://127.0.0.1@tablet.invalid/", "x"]
)
def test_the_tablet_dials_only_loopback(url, monkeypatch):
    monkeypatch.setattr(_tablet, "HTTPConnection", lambda *_, **__: pytest.fail("it dialled"))
    assert not _tablet.Tablet(set(), print).show(url)
