"""The daemon on the stand-in: how soon it replies, what it understands in noise, and its memory."""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from agent import Runtime, Settings, import_recording
from agent.client import DaemonClient
from agent.daemon import Daemon, hints_from
from agent.manager import Manager, ModuleStatus
from agent.recordings import open_recording
from agent.robots import StandIn
from benchmarks.common import SHARED, print_table, tourgraph
from benchmarks.voices import background_talk, fan_noise, mix, silence, synthesize
from graph_store import Store, read_memory
from graph_store.records import UtteranceRecord
from modules.services.speech import open_recognizer, to_wav

TOURS = SHARED / "data/tours"
QUESTIONS = (
    "What did you see in the print room?",
    "Did you see a sink?",
    "How long did we stay in Lisa's office?",
    "Where was the fire extinguisher?",
    "Where did we go after the open office?",
    "Was there a couch in the sick room?",
    "How far did we walk in the stairwell?",
    "Which room had a banana?",
    "How many places did we visit?",
)
NAMES = ("the kitchen", "the server room", "Lisa's office", "lab 2", "the library", "the lobby")


def _detector(manager: Manager) -> ModuleStatus:
    return next(status for status in manager.status() if status.name == "regions")


async def latency(scratch: Path, recognizer: str) -> None:
    store, clip = scratch / "store", scratch / "clip.wav"
    tourgraph("import", TOURS / "freiburg", "--store", store)
    async with Runtime(store, sees=False, talks=False) as runtime:
        await import_recording(runtime.manager, open_recording(TOURS / "corridors"))
    clips = [to_wav(synthesize(text, index % 3)) for index, text in enumerate(QUESTIONS)]
    samples = []
    with StandIn() as robot:
        robot.speech_rate(100)
        values = {"llm": "none", "robot": {"url": robot.url}, "hearing": {"recognizer": recognizer}}
        async with Daemon(store, Settings.model_validate(values)) as daemon:
            await daemon.ready.wait()
            manager = daemon.runtime.manager
            while not _detector(manager).processed:
                await asyncio.sleep(1)  # Until the detector has loaded, and is at work.
            for audio in (clips[0], *clips):
                clip.write_bytes(audio)
                before = len(robot.said())
                await asyncio.to_thread(robot.tap)
                robot.play(clip)
                state = await robot.until(lambda state, n=before: len(state.said) > n, 120)
                await daemon.link.speaker.quiet.wait()
                asked, reply = manager.view().nodes("utterance", newest_first=True, limit=2)[::-1]
                heard = UtteranceRecord.of(asked).seconds
                stages = [
                    heard["silence"],
                    heard["recognition"],
                    reply.observed_at - asked.observed_at,
                ]
                total = state.said[before].started - state.played[-1].ended
                samples.append([*stages, total - sum(stages), total])
                await asyncio.sleep(1.5)
            waiting = _detector(manager).backlog
    # The first turn warms the caches.
    medians = [statistics.median(column) for column in zip(*samples[1:], strict=True)]
    names = ("Waiting for silence", "Recognition", "Answer", "Transport and speech start", "Total")
    rows = [
        [n, f"{s:.2f} s", f"{s / medians[-1]:.0%}"] for n, s in zip(names, medians, strict=True)
    ]
    print_table(["Stage", "Median", "Of the total"], rows)
    print(f"{waiting} pictures were still waiting.")


async def noise(scratch: Path, spec: str) -> None:
    """Right means the same reply as to the typed sentence."""
    tourgraph("import", TOURS / "freiburg", "--store", scratch / "store")
    recognizer, rows = open_recognizer(spec, deadline=120), []
    noises = {"none": None, "fan, 10 dB": (fan_noise(6), 10), "fan, 5 dB": (fan_noise(6), 5)}
    noises["talk, 10 dB"] = background_talk(6), 10
    async with Runtime(scratch / "store", Settings(llm="none")) as runtime:
        memory = read_memory(runtime.manager.view())

        async def reply(readings: list[tuple[str, float]], tour: str | None) -> str:
            change = runtime.utterance(readings[0][0], None, tour=tour, heard=readings)
            return (await runtime.converse(change)).text.lower()

        async def is_understood(
            text: str, voice: int, added: tuple | None, tour: str | None
        ) -> bool:
            audio = silence(0.3) + synthesize(text, voice) + silence(0.6)

            async def chunks():
                yield mix(audio, *added) if added else audio

            heard = await recognizer.recognize(chunks(), hints_from(memory, ()))
            readings = [(each.text, each.probability) for each in heard]
            return bool(heard) and await reply(readings, tour) == await reply([(text, 1)], tour)

        # Names go to a tour that is not in the store, so that they change no answer.
        sets = (QUESTIONS, None), ([f"This is {name}." for name in NAMES], "tour:none")
        for title, added in noises.items():
            rows.append([title])
            for texts, tour in sets:
                right = [await is_understood(t, n % 3, added, tour) for n, t in enumerate(texts)]
                rows[-1].append(f"{sum(right)} of {len(right)}")
    await recognizer.close()
    print_table(["Noise", "Questions understood", "Names understood"], rows)


async def memory(scratch: Path, recognizer: str) -> None:
    """An hour's 2,400 captures, taken as fast as they come, with a spoken question now and then."""
    store, clip, rows = scratch / "store", scratch / "clip.wav", []
    clip.write_bytes(to_wav(synthesize("Did you see a chair?")))

    def pictures() -> int:
        with Store(store) as opened:
            return opened.view().count_written(["image"], after=0)

    with StandIn(TOURS / "lounge") as robot:
        robot.speech_rate(100)
        command = [sys.executable, "-m", "agent.cli", "serve", "--store", str(store), "--record"]
        command += [
            "--port",
            "0",
            "--llm",
            "none",
            "--robot",
            robot.url,
            "--recognizer",
            recognizer,
        ]
        with subprocess.Popen(
            command, env=os.environ | {"TOURGRAPH_ROBOT_INTERVAL": "0.05"}
        ) as daemon:
            try:
                while not (store / "daemon.json").exists():
                    await asyncio.sleep(1)
                client = DaemonClient(json.loads((store / "daemon.json").read_text())["port"])
                await client.ask("this is the lounge")
                for minute in range(10, 61, 10):
                    while pictures() < minute * 40:
                        if not robot.state().pushed:
                            robot.seek(0)
                            robot.push(per_picture=True)
                        await client.ask("what did you see", "benchmark")
                        await asyncio.sleep(2)
                    before = len(robot.said())
                    robot.tap()
                    robot.play(clip)
                    with suppress(TimeoutError):
                        await robot.until(lambda state, n=before: len(state.said) > n, 60)
                    status = Path(f"/proc/{daemon.pid}/status").read_text().split()
                    now, peak = (
                        int(status[status.index(k) + 1]) / 1e6 for k in ("VmRSS:", "VmHWM:")
                    )
                    rows.append([f"{minute} min", str(pictures()), now, peak])
            finally:
                daemon.terminate()
    table = [[m, n, f"{now:.2f} GB", f"{now / rows[0][2]:.2f}"] for m, n, now, _ in rows]
    print_table(["Replayed", "Pictures", "Resident", "Against the first"], table)
    with Store(store) as opened:
        waiting = opened.view().count_written(["image"], after=opened.cursors().get("regions", 0))
    print(f"The peak was {rows[-1][3]:.2f} GB. The detector had looked at {pictures() - waiting}.")


def main() -> None:
    parts = {"latency": latency, "noise": noise, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--recognizer", default="whisper")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(parts[options.part](Path(scratch), options.recognizer))


if __name__ == "__main__":
    main()
