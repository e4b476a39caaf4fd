"""Audio as WAV files and as numbers."""

import io
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graph_store import TourgraphError
from modules.protocols.speech import SAMPLE_RATE

Samples = NDArray[np.float32]
"""Mono audio between -1 and 1."""

BYTES_PER_SECOND = 2 * SAMPLE_RATE


def to_samples(audio: bytes) -> Samples:
    return np.frombuffer(audio, "<i2", len(audio) // 2).astype(np.float32) / np.float32(32768)


def from_samples(samples: Samples) -> bytes:
    return bytes(np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2").tobytes())


def read_wav(path: str | Path) -> bytes:
    """A WAV file of any rate, sample format and number of channels, as the recognisers take it."""
    import av

    try:
        with Path(path).open("rb") as file, av.open(file, "r", format="wav") as container:
            convert = av.AudioResampler(format="flt", rate=SAMPLE_RATE)
            # None flushes what the resampler holds back.
            frames = [
                f for old in (*container.decode(audio=0), None) for f in convert.resample(old)
            ]
    except av.FFmpegError as error:
        raise TourgraphError(f"{path} is not a WAV file that can be read.") from error
    except OSError as error:
        raise TourgraphError(f"Cannot read {path}: {error.strerror}.") from error
    # A plain mean, because FFmpeg would take a microphone array for surround sound.
    return b"".join(from_samples(f.to_ndarray().reshape(f.samples, -1).mean(1)) for f in frames)


def to_wav(audio: bytes) -> bytes:
    """The contents of a WAV file that holds `audio`."""
    contents = io.BytesIO()
    with wave.open(contents, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(SAMPLE_RATE)
        file.writeframes(audio[: len(audio) // 2 * 2])
    return contents.getvalue()
