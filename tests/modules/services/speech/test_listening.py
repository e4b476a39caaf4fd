import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from modules.services.speech import _listening, wait_for_speech


async def utterance(chunks, patience=None):
    speech = await wait_for_speech(chunks, patience=patience)
    assert b"".join([chunk async for chunk in speech]) == speech.audio
    return speech


def seconds(audio):
    return len(audio) / 32_000


@pytest.mark.parametrize("size", [333, 2730, 5460])
async def test_an_utterance_has_a_lead_in_and_a_short_tail(sound, stream, size):
    word = sound.tone(1)
    speech = await utterance(stream(sound.quiet(2) + word + sound.quiet(3), size))
    before, after = speech.audio.split(word)
    assert len(before) % 2 == 0
    assert 0.3 < seconds(before) < 0.7
    assert 0.5 < seconds(after) < 0.8


async def test_a_short_pause_does_not_end_it_and_the_stream_stays_usable(sound, stream):
    first, second = sound.tone(0.5) + sound.quiet(0.4) + sound.tone(0.5), sound.tone(0.5, 7000)
    chunks = stream(first + sound.quiet(1) + second)
    speech = await utterance(chunks)
    assert first in speech.audio
    assert [chunk async for chunk in speech] == []
    assert second in (await utterance(chunks)).audio
    assert await wait_for_speech(chunks, patience=None) is None


async def test_patience_counts_audio(sound, stream):
    chunks = stream(sound.quiet(3) + sound.tone(1))
    assert await wait_for_speech(chunks, patience=2) is None
    assert sound.tone(1) in (await utterance(chunks, patience=2)).audio


async def test_a_click_is_not_speech(sound, stream):
    clicks = (sound.tone(0.02) + sound.quiet(0.3)) * 5
    assert await wait_for_speech(stream(clicks), patience=None) is None


async def test_endless_speech_is_cut(sound, stream):
    assert 15 <= seconds((await utterance(stream(sound.tone(20)))).audio) < 15.1


async def test_fainter_voices_do_not_keep_it_open(sound, stream):
    others = sound.tone(4, 1000)
    speech = await utterance(stream(others[:32_000] + sound.tone(1) + others))
    assert 2.5 < seconds(speech.audio) < 3.2


async def test_in_a_quiet_room_the_speaker_may_drop_their_voice(sound, stream):
    said = sound.tone(0.5) + sound.tone(1.5, 1000)
    assert said in (await utterance(stream(sound.quiet(1) + said + sound.quiet(1)))).audio


async def test_ended_at_is_when_the_last_voiced_chunk_came(sound, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(_listening, "time", clock)

    async def chunks():
        for index in range(30):
            clock.now = index
            yield bytearray(sound.tone(0.096) if 3 <= index <= 9 else sound.quiet(0.096))

    assert (await utterance(chunks())).ended_at == 9


async def test_waiting_takes_no_more_memory_with_time(sound):
    used = []

    async def chunks():
        for index in range(61):
            if index % 20 == 0:
                used.append(tracemalloc.get_traced_memory()[0])
            yield sound.quiet(1)

    tracemalloc.start()
    try:
        assert await wait_for_speech(chunks(), patience=None) is None
    finally:
        tracemalloc.stop()
    assert used[-1] - used[1] < 100_000


async def test_the_real_detector_ignores_hiss(stream):
    hiss = np.random.default_rng(0).normal(0, 2000, 32_000).astype("<i2").tobytes()
    assert await wait_for_speech(stream(hiss), patience=None) is None
