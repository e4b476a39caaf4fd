"""The driver against a stand-in that misbehaves as robots do in the field."""

import asyncio
import io
import math
import socket
from contextlib import aclosing, closing
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from agent.robots.pepper import _microphone
from modules.protocols.robot import Capture, Odometer, RobotError

pytestmark = pytest.mark.robot


def pixels(encoded):
    return np.asarray(Image.open(io.BytesIO(encoded)))


async def hear(pepper, stand_in):
    """All that the microphone gives, until a little after the clips have ended."""
    chunks, after = [], 0
    async with aclosing(pepper.microphone()) as sound:
        while after < 4:
            chunks.append(await anext(sound))
            state = stand_in.state()
            after += not (state.playing or state.speaking or any(chunks[-1]))
    return np.frombuffer(b"".join(chunks), "<i2")


async def test_a_capture_is_the_moment_with_depth_cropped_to_the_picture(
    stand_in, connect, small_tour
):
    stand_in.seek(2)
    capture = await (await connect(stand_in.url)).capture()
    assert capture.odometry == pytest.approx((3, 2, 0))
    assert capture.head == pytest.approx((0, 0.25, 1.4))
    assert capture.camera == {"width": 80, "height": 60, "fx": 70, "fy": 72, "cx": 41, "cy": 28}
    assert pixels(capture.image).mean() == pytest.approx(80, abs=2)
    assert np.array_equal(pixels(capture.depth), pixels((small_tour / "2.png").read_bytes()))


@pytest.mark.parametrize(
    ("faults", "size"),
    [
        (["stereo-depth"], [640, 360]),
        (["stereo-depth", "other-size"], [320, 180]),
        (["stereo-depth", "no-model"], [1280, 720]),
        (["other-size"], [24, 17]),
        (["no-model"], [48, 36]),
    ],
)
async def test_depth_lines_up_whatever_its_camera_and_size(stand_in, connect, faults, size):
    for fault in faults:
        stand_in.fault(fault)
    capture = await (await connect(stand_in.url)).capture()
    assert stand_in.state().depth_size == size
    scale = 0.5 if "other-size" in faults else 1
    assert (capture.camera["width"], capture.camera["fx"]) == (80 * scale, 70 * scale)
    # Each value of the tour's depth tells its own row and column.
    depth = Image.open(io.BytesIO(capture.depth)).resize((40, 30), Image.Resampling.NEAREST)
    found = np.divmod(np.asarray(depth, int) - 1, 40)
    assert np.abs(found - np.indices((30, 40))).max() <= 1


async def test_autofocus_is_on_while_it_is_connected(building, connect):
    pepper = await connect(building.url)
    sharp = (await pepper.capture()).image
    await pepper.close()
    assert not building.state().autofocus
    building.fault("stereo-depth")
    await pepper.connect()
    assert (await pepper.capture()).image == sharp


async def test_a_slow_picture_holds_up_no_pose_and_keeps_its_own(stand_in, pepper):
    stand_in.picture_time(60)
    capturing = asyncio.create_task(pepper.capture())
    await stand_in.until(lambda state: state.pictures)
    stand_in.seek(3)
    assert isinstance(pepper, Odometer)
    assert await pepper.pose() == Capture((4, 2, 0), pytest.approx((0, 0.25, 1.4)))
    await pepper.say("Speech does not wait either.")
    assert not capturing.done()
    stand_in.picture_time(0)
    capture = await capturing
    assert capture.odometry == (1, 2, 0) and pixels(capture.image).max() < 5


async def test_without_a_depth_camera_there_are_still_pictures(stand_in, connect):
    stand_in.fault("no-depth")
    pepper = await connect(stand_in.url)
    capture = await pepper.capture()
    assert capture.image and capture.depth is None and "depth" not in pepper.abilities


async def test_pictures_arrive_despite_leaked_subscriptions(stand_in, connect):
    stand_in.fault("leaked-cameras")
    pepper = await connect(stand_in.url)
    for _ in range(8):
        stand_in.drop_link()
        await pepper.connect()
    capture = await pepper.capture()
    assert capture.image and capture.depth
    assert len(stand_in.state().cameras) == 2


async def test_pictures_go_on_after_another_client_has_cleaned_up(stand_in, pepper, connect):
    await (await connect(stand_in.url)).close()
    assert stand_in.state().cameras == []
    capture = await pepper.capture()
    assert capture.image and capture.depth


async def test_empty_pictures_warn_once_and_keep_the_pose(stand_in, pepper, caplog):
    stand_in.fault("empty-pictures")
    for _ in range(2):
        capture = await pepper.capture()
        assert capture.image is None and capture.odometry
    assert caplog.text.count("No picture") == 1
    stand_in.fault("empty-pictures", False)
    assert (await pepper.capture()).image


async def test_a_turned_head_is_reported_apart_from_the_base(building, connect):
    pepper = await connect(building.url)
    before = await pepper.capture()
    building.turn_head(math.radians(60), 0.1)
    after = await pepper.capture()
    assert after.head == pytest.approx((math.radians(60), 0.1, 1.153))
    assert after.odometry == before.odometry and after.image != before.image


async def test_touring_stills_the_head_until_it_ends(stand_in, pepper):
    stand_in.turn_head(1.0, 0.5)
    await pepper.set_touring(True)
    await pepper.say("On tour")
    assert (stand_in.state().aware, stand_in.state().head) == (False, (0, 0))
    await pepper.set_touring(False)
    await pepper.say("At rest")
    state = stand_in.state()
    assert (state.aware, state.head) == (True, (1.0, 0.5))
    assert [speech.gestures for speech in state.said] == [False, True]


async def test_autonomous_life_raising_is_only_a_warning(stand_in, connect, caplog):
    stand_in.fault("life-raises")
    pepper = await connect(stand_in.url)
    stand_in.turn_head(1.0)
    await pepper.set_touring(True)
    assert "setup wizard" in caplog.text
    assert (stand_in.state().aware, stand_in.state().head) == (False, (0, 0))
    await pepper.close()
    assert stand_in.state().aware


async def test_it_asks_for_the_flap_only_while_that_is_closed(stand_in, pepper):
    assert "charging flap" in await pepper.obstacle_to_pushing()
    stand_in.flap(True)
    assert await pepper.obstacle_to_pushing() is None


@pytest.mark.parametrize("pad", ["Front", "Middle", "Rear"])
@pytest.mark.parametrize("naoqi", ["stand_in", "secured"], ids=["polled", "by events"])
async def test_any_pad_is_a_tap(request, naoqi, connect, password, pad):
    stand_in = request.getfixturevalue(naoqi)
    pepper = await connect(stand_in.url, password=password)
    async with aclosing(pepper.taps()) as taps:
        waiting = asyncio.ensure_future(anext(taps))
        await asyncio.sleep(0)
        stand_in.tap(pad)
        await asyncio.wait_for(waiting, 20)


async def test_touch_is_an_ability_only_while_it_works(stand_in, pepper):
    assert "touch" in pepper.abilities
    stand_in.fault("no-touch")
    assert "stopped working" in await pepper.lost()
    assert "touch" not in pepper.abilities and "speech" in pepper.abilities
    await pepper.connect()
    assert "touch" not in pepper.abilities
    stand_in.fault("no-touch", False)
    assert "started working" in await pepper.lost()
    await pepper.connect()
    assert "touch" in pepper.abilities


async def test_the_eyes_differ_for_each_expression(stand_in, pepper):
    await asyncio.gather(*map(pepper.show, ("listening", "thinking", "idle")))
    assert stand_in.state().eyes == ["#ffffff", "#0000ff", "#00ff00", "#ffffff"]


@pytest.mark.parametrize("gestures", [True, False])
async def test_control_tags_reach_neither_engine(stand_in, pepper, gestures):
    stand_in.fault("gestures-raise", not gestures)
    await pepper.say("**Hi** ＾call(ALMotion.rest()) \\vol=0\\ for $2")
    await pepper.say("^")
    assert [(speech.text, speech.gestures) for speech in stand_in.state().said] == [
        ("Hi call(ALMotion.rest()) vol=0 for 2 dollars", gestures)
    ]


async def test_speech_that_is_cancelled_at_once_does_not_start_later(stand_in, pepper):
    for _ in range(10):
        speech = asyncio.create_task(pepper.say("word " * 20_000))
        await asyncio.sleep(0)
        speech.cancel()
        await asyncio.wait([speech])
    await pepper.say("Done")
    *cut, last = stand_in.state().said
    assert all(speech.interrupted for speech in cut) and last.text == "Done"


async def test_reordered_sound_is_heard_exactly(stand_in, pepper, wav):
    clip = np.arange(1, 16_001)
    stand_in.noise(0)
    stand_in.fault("reordered-audio")
    stand_in.play(wav(clip))
    assert np.array_equal(np.trim_zeros(await hear(pepper, stand_in)), clip)


async def test_lost_sound_is_silence_of_the_same_length(stand_in, pepper, wav):
    clip = np.arange(1, 20_001)
    stand_in.noise(0)
    stand_in.fault("lost-audio")
    stand_in.play(wav(clip))
    heard = np.trim_zeros(await hear(pepper, stand_in))
    assert np.array_equal(heard, np.where(heard, clip, 0))
    assert np.count_nonzero(heard == 0) == 1365


async def test_two_readers_share_the_microphone(stand_in, pepper):
    async with aclosing(pepper.microphone()) as first:
        await anext(first)
        async with aclosing(pepper.microphone()) as second:
            await anext(second)
        assert len(stand_in.state().listeners) == 1
    assert not stand_in.state().listening


@pytest.mark.parametrize("steps", [1, 3, 6, 12, 24])
async def test_listening_that_is_cancelled_early_closes_the_microphone(stand_in, pepper, steps):
    listening = asyncio.ensure_future(anext(pepper.microphone()))
    for _ in range(steps):
        await asyncio.sleep(0.001)
    listening.cancel()
    await asyncio.wait([listening])
    await stand_in.until(lambda state: not state.listening)
    async with aclosing(pepper.microphone()) as sound:
        assert await anext(sound)


@pytest.mark.parametrize("fault", ["no-callback", "no-sound"])
async def test_no_call_back_names_the_address_and_the_rest_works(
    stand_in, pepper, monkeypatch, fault
):
    monkeypatch.setattr(_microphone, "SILENT_SECONDS", 0.3)
    stand_in.fault(fault)
    with pytest.raises(RobotError, match=r"cannot call back to tcp://127\.0\.0\.1:\d+ with"):
        await anext(pepper.microphone())
    assert not stand_in.state().listening
    await pepper.say("I cannot hear.")
    assert (await pepper.capture()).image

    monkeypatch.undo()
    stand_in.fault(fault, False)
    async with aclosing(pepper.microphone()) as sound:
        assert await anext(sound)


async def test_the_call_back_offers_one_method_and_takes_only_sound(stand_in, pepper):
    stand_in.fault("no-sound")
    session = pytest.importorskip("qi").Session()
    session.connect(stand_in.url)
    with closing(session):
        async with aclosing(pepper.microphone()) as sound:
            first = asyncio.ensure_future(anext(sound))
            (name,) = (await stand_in.until(lambda state: state.listening)).listeners
            (entry,) = [entry for entry in session.services() if entry["name"] == name]
            hosts = {urlsplit(url).hostname for url in entry["endpoints"] if "://" in url}
            service = session.service(name)
            methods = service.metaObject()["methods"].values()
            assert hosts == {"127.0.0.1"}
            # Those below 100 are qi's own.
            assert [method["name"] for method in methods if method["uid"] >= 100] == [
                "processRemote"
            ]
            for stamp, data in [
                ([1, 0], "b'no'"),
                ([1, 0], [1, 2]),
                ("now", b"no"),
                ([2, 0], b"\xff\x01"),
            ]:
                service.processRemote(1, 1, stamp, data)
            assert await first == b"\xff\x01"


async def test_a_listening_port_that_is_taken_costs_only_hearing(stand_in, connect):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        pepper = await connect(stand_in.url, listen=listen)
        with pytest.raises(RobotError, match=f"cannot listen at {listen}"):
            await anext(pepper.microphone())
    async with aclosing(pepper.microphone()) as sound:
        assert await anext(sound)
