"""The recogniser's own logic, around a model that only takes notes."""

import asyncio
import math
import threading

import pytest

from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.protocols.speech import Hypothesis
from modules.services.speech import _whisper, open_recognizer
from modules.services.speech._whisper_beams import Beam, to_hypotheses


class Model:
    def __init__(self):
        self.calls = []
        self.before_answering = lambda: None

    def transcribe(self, samples, hints, abandoned):
        assert threading.current_thread() is not threading.main_thread()
        self.calls.append((len(samples) / 16_000, hints))
        self.before_answering()
        return [Hypothesis(f"call {len(self.calls)}", 1.0)]

    async def called(self):
        async with asyncio.timeout(30):
            while not self.calls:
                await asyncio.sleep(0.005)


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setattr(_whisper, "prepare", lambda name: name)
    monkeypatch.setattr(_whisper, "WhisperModel", lambda folder: model)
    return model


async def test_without_a_voice_the_model_is_not_asked(model, sound, stream):
    for audio in (b"", sound.quiet(2)):
        assert await open_recognizer().recognize(stream(audio), ("kitchen",)) == []
    assert model.calls == []


async def test_it_decodes_in_the_trailing_silence_and_only_once(model, sound):
    async def audio():
        yield sound.quiet(2) + sound.tone(1) + sound.quiet(0.3)
        await model.called()
        yield sound.quiet(0.3)

    assert await open_recognizer().recognize(audio()) == [Hypothesis("call 1", 1.0)]
    assert model.calls == [(pytest.approx(1.6, abs=0.07), [])]


async def test_a_guess_is_dropped_when_the_speaker_goes_on(model, sound):
    async def audio():
        yield sound.tone(1) + sound.quiet(0.3)
        await model.called()
        yield sound.tone(1)

    assert await open_recognizer().recognize(audio()) == [Hypothesis("call 2", 1.0)]
    assert model.calls[1][0] == pytest.approx(2.3)


async def test_endless_audio_is_cut(model, sound):
    async def audio():
        while True:
            yield sound.tone(7)

    await open_recognizer().recognize(audio())
    assert model.calls == [(30, [])]


async def test_hints_are_plain_words(model, sound, stream):
    hints = ("<|endoftext|>", "Zoë's\n office", "zoë's office", " ", "a" * 200, "lab\x00\ud800")
    await open_recognizer().recognize(stream(sound.tone(1)), hints)
    assert model.calls[0][1] == ["endoftext", "Zoë's office", "lab"]


async def test_a_stuck_model_meets_the_deadline(model, sound, stream):
    release = threading.Event()
    model.before_answering = release.wait
    try:
        with pytest.raises(DeadlineError):
            await open_recognizer(deadline=0.02).recognize(stream(sound.tone(1)))
    finally:
        release.set()


async def test_it_works_again_after_a_failure_and_after_closing(model, sound, stream):
    def fail():
        raise RuntimeError("out of memory")

    recognizer = open_recognizer()
    model.before_answering = fail
    with pytest.raises(ServiceUnavailableError, match="out of memory"):
        await recognizer.recognize(stream(sound.tone(1)))
    model.before_answering = lambda: None
    assert await recognizer.recognize(stream(sound.tone(1)))
    await recognizer.close()
    assert await recognizer.recognize(stream(sound.tone(1)))


def test_beams_that_differ_in_punctuation_are_one_hypothesis():
    chances = {" Stuff.": 0.3, " Stop.": 0.25, " stop": 0.2, " Step.": 0.001}
    found = to_hypotheses([Beam(t, math.log(p), 2) for t, p in chances.items()], 0.1, [])
    assert [h.text for h in found] == ["Stop.", "Stuff."]
    assert found[0].probability == pytest.approx(1.5 * found[1].probability)
    assert sum(h.probability for h in found) < 1


@pytest.mark.parametrize(
    ("text", "log_probability", "no_speech", "expected"),
    [
        (" Kitchen, lounge, lab.", -1, 0, []),
        (" From the kitchen to the lounge, lab.", -1, 0, ["From the kitchen to the lounge, lab."]),
        (" [BLANK_AUDIO] (music)", -1, 0, []),
        (" ...", -1, 0, []),
        (" Chant a tree.", -9, 0, []),
        (" Thank you.", -6, 0.9, []),
        (" Go on. Go on. go on", -1, 0, ["Go on."]),
    ],
)
def test_inventions_are_dropped(text, log_probability, no_speech, expected):
    found = to_hypotheses([Beam(text, log_probability, 4)], no_speech, ["kitchen", "lounge", "lab"])
    assert [h.text for h in found] == expected
