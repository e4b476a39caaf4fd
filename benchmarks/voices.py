"""Synthetic speech and noise for tests and benchmarks. The same arguments give the same audio."""

import hashlib
import json
import os
from functools import cache

import numpy as np

from modules.protocols.speech import SAMPLE_RATE
from modules.services.hub import cache_dir, fetch_model

VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "en/en_US/john/medium/en_US-john-medium.onnx",
    "en/en_GB/cori/high/en_GB-cori-high.onnx",
)
"""Piper voices: an American woman, an American man and a British woman."""

_SPEECH_RMS = 2000
_CHATTER = (
    "We took the early train because the road along the coast was closed again last week.",
    "She said that the results would be ready by Thursday, but nobody really believed her.",
    "My brother has been learning to bake bread, and now his whole flat smells of it.",
    "If it keeps raining like this they will have to move the match to another weekend.",
)


def synthesize(text: str, voice: int = 0) -> bytes:
    """`text` spoken by one of `VOICES`, with next to no silence around it."""
    key = hashlib.sha256(json.dumps([VOICES[voice], text, _SPEECH_RMS]).encode()).hexdigest()
    kept = cache_dir() / "voices" / f"{key[:24]}.pcm"
    if kept.is_file():
        return kept.read_bytes()

    from piper import SynthesisConfig
    from scipy.signal import resample_poly

    piper = _load(voice)
    # The model's own randomness cannot be seeded from outside, so it is turned off.
    parts = piper.synthesize(text, SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0))
    samples = np.concatenate([part.audio_float_array for part in parts])
    samples = resample_poly(samples, SAMPLE_RATE, piper.config.sample_rate)
    audible = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max())
    audio = _to_bytes(_scaled(samples[audible[0] : audible[-1] + 1], _SPEECH_RMS))

    kept.parent.mkdir(parents=True, exist_ok=True)
    partial = kept.with_suffix(f".{os.getpid()}")
    partial.write_bytes(audio)
    partial.replace(kept)
    return audio


def silence(seconds: float) -> bytes:
    return bytes(2 * round(seconds * SAMPLE_RATE))


def fan_noise(seconds: float, seed: int = 0, rms: float = 600) -> bytes:
    """Rushing air that falls off with pitch, and the hum of the blades."""
    random = np.random.default_rng(seed)
    count = round(seconds * SAMPLE_RATE)
    hertz = np.fft.rfftfreq(count, 1 / SAMPLE_RATE)
    air = np.fft.irfft(np.fft.rfft(random.normal(size=count)) / np.sqrt(hertz + 100), count)
    turns = 2 * np.pi * random.uniform(180, 260) * np.arange(count) / SAMPLE_RATE
    hum = sum(np.sin(n * turns + random.uniform(0, 2 * np.pi)) / n for n in range(1, 5))
    return _to_bytes(_scaled(_scaled(air, 1) + _scaled(hum, 0.4), rms))


def background_talk(seconds: float, seed: int = 0, rms: float = 600, talkers: int = 4) -> bytes:
    """People who talk at once, further off in a room with some echo."""
    from scipy.signal import fftconvolve

    random = np.random.default_rng(seed)
    count = round(seconds * SAMPLE_RATE)
    decay = np.exp(-np.arange(SAMPLE_RATE // 3) / (0.05 * SAMPLE_RATE))
    total = np.zeros(count)
    for talker in range(talkers):
        line = _to_samples(synthesize(_CHATTER[talker % len(_CHATTER)], talker % 2) + silence(0.3))
        looped = np.resize(np.roll(line, random.integers(len(line))), count + len(decay) - 1)
        room = 0.04 * random.normal(size=len(decay)) * decay
        room[0] = 1
        total += fftconvolve(looped, room, "valid")
    return _to_bytes(_scaled(total, rms))


def mix(speech: bytes, noise: bytes, snr_db: float) -> bytes:
    """`speech` with `noise`, looped or cut to fit, `snr_db` below it.

    Digital silence does not count towards the level of the speech, so pad it first.
    """
    voice = _to_samples(speech)
    level = _rms(voice[voice != 0]) / 10 ** (snr_db / 20)
    return _to_bytes(voice + _scaled(np.resize(_to_samples(noise), len(voice)), level))


@cache
def _load(voice: int):
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    name = VOICES[voice]
    model = fetch_model("rhasspy/piper-voices", [name, f"{name}.json"]) / name
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return PiperVoice(
        session=onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]),
        config=PiperConfig.from_dict(json.loads(model.with_suffix(".onnx.json").read_bytes())),
    )


def _rms(samples: np.ndarray) -> float:
    return float(np.sqrt(np.mean(samples**2))) if len(samples) else 0.0


def _scaled(samples: np.ndarray, rms: float) -> np.ndarray:
    return samples * (rms / (_rms(samples) or 1))


def _to_samples(audio: bytes) -> np.ndarray:
    return np.frombuffer(audio, "<i2").astype(float)


def _to_bytes(samples: np.ndarray) -> bytes:
    return np.clip(np.rint(samples), -32768, 32767).astype("<i2").tobytes()
