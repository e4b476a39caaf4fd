"""The real detector and the real Whisper, on recorded and synthesized speech."""

import asyncio
import csv

import numpy as np
import pytest

from benchmarks.hearing import edit_distance
from benchmarks.voices import background_talk, fan_noise, mix, silence, synthesize
from modules.services.speech import is_downloaded, open_recognizer, read_wav, wait_for_speech
from modules.services.speech._mel import log_mel
from modules.services.speech._text import words

pytestmark = pytest.mark.models

HINTS = ("lounge", "Okonkwo", "kitchen", "mezzanine", "fire extinguisher", "corridor")


@pytest.fixture(scope="module")
def whisper():
    recognizer = open_recognizer("whisper", deadline=120)
    asyncio.run(recognizer.load())
    yield recognizer
    asyncio.run(recognizer.close())


async def hear(whisper, chunks, hints=HINTS):
    found = await whisper.recognize(await wait_for_speech(chunks, patience=5), hints)
    assert 0 < sum(h.probability for h in found) <= 1
    return words(found[0].text)


def padded(text, voice=0):
    return silence(1) + synthesize(text, voice) + silence(1.5)


def test_a_loaded_model_is_downloaded(whisper):
    assert is_downloaded("whisper")


async def test_recorded_people_are_understood(whisper, stream, shared_data):
    with (shared_data / "speech" / "transcripts.csv").open() as file:
        rows = list(csv.DictReader(file))
    errors = []
    for row in rows:
        heard = await hear(whisper, stream(read_wav(shared_data / "speech" / row["file"])))
        errors.append(edit_distance(row["transcript"].split(), list(heard)))
    assert max(errors) <= 2
    assert sum(errors) <= 3


@pytest.mark.parametrize("rms", [0, 600, 6000])
async def test_noise_gives_no_words(whisper, stream, rms):
    noise = fan_noise(4, rms=rms)
    assert await wait_for_speech(stream(noise), patience=3) is None
    assert await whisper.recognize(stream(noise), HINTS) == []


@pytest.mark.parametrize("first_lost", [0, 5, 10])
async def test_a_command_survives_fan_noise_and_lost_chunks(whisper, stream, first_lost):
    chunks = [c async for c in stream(mix(padded("Take me to the kitchen."), fan_noise(4), 10))]
    del chunks[first_lost::15]
    heard = await hear(whisper, stream(b"".join(chunks)))
    assert "kitchen" in heard
    assert edit_distance(list(words("take me to the kitchen")), list(heard)) <= 1


async def test_a_question_ends_although_others_talk_on(whisper, stream):
    question = "Where did you see the fire extinguisher?"
    chunks = stream(mix(padded(question, 1) + silence(3), background_talk(9), 12))
    assert await hear(whisper, chunks) == words(question)
    assert len(b"".join([chunk async for chunk in chunks])) > len(silence(3))


async def test_a_hint_gives_a_name_its_spelling(whisper, stream):
    audio = padded("This is Okonkwo's office.")
    assert "okonkwo's" in await hear(whisper, stream(audio))


async def test_two_utterances_come_from_one_stream(whisper, stream):
    chunks = stream(mix(padded("Stop.") + padded("Kitchen.", 1), fan_noise(6), 15))
    assert [await hear(whisper, chunks), await hear(whisper, chunks)] == [("stop",), ("kitchen",)]


def test_hints_fit_the_prompt_and_hold_no_control_token(whisper):
    model = whisper._model
    task = model.prompt([])
    prompt = model.prompt(["<|translate|>", "<|endoftext|> <|1.00|>", *HINTS * 100])
    assert prompt[-len(task) :] == task
    assert len(prompt) < 224
    assert max(prompt[1 : -len(task)]) < model._control("endoftext")


@pytest.mark.parametrize("bands", [80, 128])
def test_the_spectrogram_is_the_one_whisper_was_trained_on(bands):
    from transformers import WhisperFeatureExtractor

    samples = np.frombuffer(fan_noise(1), "<i2").astype(np.float32) / 32768
    expected = WhisperFeatureExtractor(bands)(samples, sampling_rate=16_000).input_features[0]
    np.testing.assert_allclose(log_mel(samples, 30, bands), expected, atol=1e-3)
