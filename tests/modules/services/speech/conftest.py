import numpy as np
import pytest

from modules.services.speech import _activity


class Sound:
    """Audio for a detector that takes any sound for a voice."""

    @staticmethod
    def tone(seconds, level=8000):
        return (level * np.sin(np.arange(round(seconds * 16_000)) / 5)).astype("<i2").tobytes()

    @staticmethod
    def quiet(seconds):
        return bytes(2 * round(seconds * 16_000))


@pytest.fixture
def sound(monkeypatch):
    class AnySound:
        def voice_probability(self, frame):
            return float(frame.any())

    monkeypatch.setattr(_activity, "Silero", AnySound)
    return Sound


@pytest.fixture
def stream():
    async def chunks(audio, size=2730):
        for start in range(0, len(audio), size):
            yield audio[start : start + size]

    return chunks
