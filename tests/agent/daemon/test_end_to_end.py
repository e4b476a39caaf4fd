"""Every part is real: qi, voice detection, Whisper, OWL-ViT and understanding."""

import asyncio
import csv

import pytest

from agent import Settings
from agent.daemon import Daemon
from agent.robots import StandIn
from graph_store import read_memory
from modules.services.speech import to_wav

pytestmark = [pytest.mark.models, pytest.mark.robot]

PICTURES_OF_A_PLACE = 2


@pytest.fixture
def aloud(tmp_path):
    from benchmarks.voices import synthesize

    async def aloud(daemon, robot, words):
        """Tap, say the words or play the file, and return the spoken reply."""
        if isinstance(words, str):
            (clip := tmp_path / "words.wav").write_bytes(to_wav(synthesize(words)))
        before = len(robot.said())
        await asyncio.to_thread(robot.tap)
        robot.play(clip if isinstance(words, str) else words)
        await robot.until(lambda state: len(state.said) > before, 120)
        await daemon.link.speaker.quiet.wait()
        return " ".join(robot.said()[before:])

    return aloud


def settings(robot, names=(), **more):
    return Settings(llm="none", robot={"url": robot.url, **more}, hearing={"names": names})


async def test_a_spoken_tour_of_the_lounge(shared_data, tmp_path, aloud, shared_language):
    pytest.importorskip("qi")
    lounge = shared_data / "tours/lounge"
    with (lounge / "tour.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    entries = [(number, row["place"]) for number, row in enumerate(rows) if row["place"]]
    ends = [number for number, _ in entries[1:]] + [len(rows)]
    with StandIn(lounge) as robot:
        robot.speech_rate(100)
        robot.flap(True)
        # It takes only a few pictures of each place, or looking at them would take minutes.
        chosen = settings(robot, sorted({name for _, name in entries}), interval=3600)
        async with Daemon(tmp_path / "store", chosen) as daemon:
            await daemon.ready.wait()
            manager, recorder = daemon.runtime.manager, daemon.link.recorder
            assert "started" in await aloud(daemon, robot, "Let's start a tour.")
            for (first, name), end in zip(entries, ends, strict=True):
                robot.seek(first)
                assert name in (await aloud(daemon, robot, f"This is the {name}.")).lower()
                for step in range(PICTURES_OF_A_PLACE):
                    robot.seek(first + (2 * step + 1) * (end - first) // (2 * PICTURES_OF_A_PLACE))
                    await recorder.record_one()
            assert "ended" in await aloud(daemon, robot, "That is the end of the tour.")
            await manager.settle()
            chairs = await aloud(daemon, robot, "Did you see a chair in the dining area?")
            after = await aloud(daemon, robot, f"Where did we go after the {entries[0][1]}?")
            visits = read_memory(manager.view()).tours[0].visits
            assert manager.view().nodes("image")[-1].blobs.keys() == {"picture", "depth"}
    assert chairs.startswith("Yes, I saw a chair in the dining area")
    assert entries[1][1] in after.lower()
    assert [v.place.name.lower() for v in visits if v.place] == [name for _, name in entries]


async def test_the_real_clips_are_understood(shared_data, robot, office, aloud, shared_language):
    orders = ("kitchen_lights", "living_room_lamp", "living_room_lamp_polite", "turn_on_the_lamp")
    expected = {**dict.fromkeys(orders, "do"), "what_time_is_it": "clock"}
    async with Daemon(office, settings(robot)) as daemon:
        await daemon.ready.wait()
        for name, act in expected.items():
            await aloud(daemon, robot, shared_data / f"speech/{name}.wav")
            assert daemon.runtime.manager.view().nodes("intent")[-1].content == act, name
        await aloud(daemon, robot, shared_data / "speech/librivox_0880.wav")
        asked, reply = daemon.runtime.manager.view().nodes("utterance")[-2:]
    assert "young man" in asked.content
    assert reply.attributes["kind"] != "command"


async def test_a_command_under_fan_noise_and_lost_audio(
    robot, office, aloud, tmp_path, shared_language
):
    from benchmarks.voices import fan_noise, mix, silence, synthesize

    noisy = mix(silence(0.5) + synthesize("Go to the kitchen.") + silence(0.8), fan_noise(4), 10)
    (clip := tmp_path / "noisy.wav").write_bytes(to_wav(noisy))
    robot.fault("lost-audio")
    robot.fault("reordered-audio")
    async with Daemon(office, settings(robot)) as daemon:
        await daemon.ready.wait()
        reply = await aloud(daemon, robot, clip)
        act = daemon.runtime.manager.view().nodes("intent")[-1:]
    assert [node.content for node in act] == ["go"] or reply.startswith("Sorry")
