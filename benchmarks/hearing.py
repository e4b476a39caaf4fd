"""How well and how fast speech is recognised: `python -m benchmarks.hearing`."""

import argparse
import asyncio
import re
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from benchmarks.voices import background_talk, fan_noise, mix, silence, synthesize
from modules.protocols.speech import SAMPLE_RATE, Recognizer
from modules.services.hub import fetch_model
from modules.services.speech import open_recognizer, wait_for_speech

BASELINE = "openai/whisper-base"

# Each sentence, and the name in it. None of them was used to choose the recogniser's settings.
SENTENCES = (
    ("This is the robotics lab.", "robotics lab"),
    ("Reception.", "reception"),
    ("This is Kowalczyk's office.", "Kowalczyk"),
    ("No, I said atrium.", "atrium"),
    ("Where did you see the defibrillator?", "defibrillator"),
    ("How many tables are in the Turing room?", "Turing room"),
    ("Is there a projector in Anjali's office?", "Anjali"),
    ("Take me to the kitchenette.", "kitchenette"),
    ("How far is it from the foyer to the stairs?", "foyer"),
    ("My name is Thandiwe.", "Thandiwe"),
    ("What did you see in the Lovelace suite?", "Lovelace suite"),
    ("Which room is closest to the cloakroom?", "cloakroom"),
    ("Did you see a microwave anywhere?", "microwave"),
    ("Where does Takahashi work?", "Takahashi"),
)
UNSAID = ("lounge", "corridor", "sofa", "printer", "Marguerite", "server room", "whiteboard")
HINTS = tuple(sorted([*(name for _, name in SENTENCES), *UNSAID], key=str.casefold))

_BYTES_PER_SECOND = 2 * SAMPLE_RATE
_CHUNK_BYTES = 2730  # 85 ms, as from a robot's microphone.
_LEAD_SECONDS = 0.6
_LIVE_CLIPS = 5


@dataclass(frozen=True)
class Clip:
    text: str
    name: str
    audio: bytes
    speech_ends: float


@dataclass
class Score:
    errors: int = 0
    words: int = 0
    names: int = 0
    names_in_any: int = 0
    seconds: list[float] = field(default_factory=list)

    def add(self, clip: Clip, readings: list[str], seconds: float) -> None:
        said = words(clip.text)
        self.errors += edit_distance(said, words(readings[0]) if readings else [])
        self.words += len(said)
        found = [f" {' '.join(words(clip.name))} " in f" {' '.join(words(r))} " for r in readings]
        self.names += any(found[:1])
        self.names_in_any += any(found)
        self.seconds.append(seconds)

    def row(self, way: str, noise: str, baseline: float) -> str:
        count, seconds = len(self.seconds), median(self.seconds)
        return (
            f"| {way} | {noise} | {self.errors / self.words:.0%} | {self.names}/{count} "
            f"| {self.names_in_any}/{count} | {seconds:.2f} | {seconds / baseline:.2f} |"
        )


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold().replace("'s", ""))


def edit_distance(said: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for i, word in enumerate(said, 1):
        above, row = row, [i]
        for j, other in enumerate(heard):
            row.append(min(above[j] + (word != other), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def make_clips(count: int) -> dict[str, list[Clip]]:
    clips: dict[str, list[Clip]] = {}
    for index, (text, name) in enumerate(SENTENCES[:count]):
        speech = silence(_LEAD_SECONDS) + synthesize(text, index % 3)
        padded = speech + silence(3)
        for noise, audio in {
            "none": padded,
            "fan, 5 dB": mix(padded, fan_noise(8, index), 5),
            "talk, 10 dB": mix(padded, background_talk(8, index), 10),
        }.items():
            clip = Clip(text, name, audio, len(speech) / _BYTES_PER_SECOND)
            clips.setdefault(noise, []).append(clip)
    return clips


async def hear(
    recognizer: Recognizer, audio: bytes, hints: tuple[str, ...], *, live: bool = False
) -> list[str]:
    """The whole path: voice detection, end-pointing and recognition."""
    began = time.monotonic()

    async def microphone() -> AsyncIterator[bytes]:
        for end in range(_CHUNK_BYTES, len(audio), _CHUNK_BYTES):
            if live:
                await asyncio.sleep(began + end / _BYTES_PER_SECOND - time.monotonic())
            yield audio[end - _CHUNK_BYTES : end]

    speech = await wait_for_speech(microphone(), patience=None)
    return [h.text for h in await recognizer.recognize(speech, hints)] if speech else []


async def score_recognizer(
    recognizer: Recognizer, clips: list[Clip], hints: tuple[str, ...]
) -> Score:
    score = Score()
    for clip in clips:
        began = time.monotonic()
        readings = await hear(recognizer, clip.audio, hints)
        score.add(clip, readings, time.monotonic() - began)
    return score


async def live_delay(recognizer: Recognizer, clips: list[Clip]) -> float:
    delays = []
    for clip in clips:
        began = time.monotonic()
        await hear(recognizer, clip.audio, HINTS, live=True)
        delays.append(time.monotonic() - began - clip.speech_ends)
    return median(delays)


def score_baseline(clips: list[Clip]) -> Score:
    import transformers

    transformers.logging.set_verbosity_error()
    folder = fetch_model(BASELINE, ["*.json", "model.safetensors"])
    pipeline = transformers.pipeline("automatic-speech-recognition", str(folder), device="cpu")
    score = Score()
    for clip in clips:
        samples = np.frombuffer(clip.audio, "<i2").astype(np.float32) / 32768
        began = time.monotonic()
        result = pipeline(samples, generate_kwargs={"language": "en", "num_beams": 1})
        score.add(clip, [result["text"]], time.monotonic() - began)
    return score


async def measure(spec: str, count: int) -> None:
    clips = make_clips(count)
    recognizer = open_recognizer(spec, deadline=120)
    await recognizer.load()
    scores = [
        (f"{spec}, {way}", noise, await score_recognizer(recognizer, noisy, hints))
        for noise, noisy in clips.items()
        for way, hints in (("no hints", ()), ("hints", HINTS))
    ]
    delay = await live_delay(recognizer, clips["fan, 5 dB"][-_LIVE_CLIPS:])
    await recognizer.close()
    baseline = score_baseline(clips["fan, 5 dB"])
    scores.append((f"transformers' pipeline, {BASELINE}, greedy", "fan, 5 dB", baseline))

    print(
        "| Recogniser | Noise, and the speech's level above it | Word error rate | Names right "
        "| In any alternative | Median seconds | Time as a share of the pipeline's |"
    )
    print("|---" * 7 + "|")
    for way, noise, score in scores:
        print(score.row(way, noise, median(baseline.seconds)))
    print(
        f"\nSpoken in real time, under fan noise and with hints, the transcript is ready "
        f"{delay:.2f} s after the last word (median; the end-pointing silence is included)."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recognizer", default="whisper", metavar="SPEC")
    parser.add_argument(
        "--sentences", type=int, default=len(SENTENCES), choices=range(1, len(SENTENCES) + 1)
    )
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.recognizer, arguments.sentences))


if __name__ == "__main__":
    main()
