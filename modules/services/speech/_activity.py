"""Where in a stream of audio the speaker's voice starts and ends."""

import asyncio
from collections import deque
from typing import NamedTuple

import numpy as np

from modules.services.speech._silero import FRAME_SAMPLES, Silero, load_session
from modules.services.speech._wav import BYTES_PER_SECOND, to_samples
from modules.services.threads import in_thread

_FRAME_BYTES = 2 * FRAME_SAMPLES
_FRAMES_PER_SECOND = BYTES_PER_SECOND / _FRAME_BYTES

# It takes more to start an utterance than to carry one on.
_START_PROBABILITY = 0.5
_START_FRAMES = 3
_KEEP_PROBABILITY = 0.35

# The detector's state drifts over long noise, and it then misses short words.
_RESET_FRAMES = round(5 * _FRAMES_PER_SECOND)

# A voice that is this close to the background, and this far below the speaker's, is someone else's.
_ABOVE_BACKGROUND_DB = 12
_BELOW_SPEAKER_DB = 9
_BACKGROUND_FRAMES = round(8 * _FRAMES_PER_SECOND)
_LOUDEST_FRAMES = 3  # More than a knock on the head lasts.
_SOFT_SPEECH_BYTES = 13 * _FRAME_BYTES  # How long the speaker may be as soft as the others.


class Span(NamedTuple):
    """Offsets in bytes from the start of the stream."""

    start: int
    end: int


def byte_count(seconds: float) -> int:
    return 2 * round(seconds * BYTES_PER_SECOND / 2)


class VoiceActivity:
    """Follows one stream. It keeps no audio, and does not grow until a voice starts."""

    def __init__(self) -> None:
        self.position = 0
        """How many bytes have been judged."""
        self._detector = Silero()
        self._pending = b""
        self._idle_frames = 0
        self._started = False
        self._levels: deque[float] = deque(maxlen=_BACKGROUND_FRAMES)
        self._voiced: list[tuple[int, float]] = []  # Each voiced frame's offset and level.

    @classmethod
    async def open(cls) -> "VoiceActivity":
        if not load_session.cache_info().currsize:
            await in_thread(load_session)
        return cls()

    async def feed(self, chunk: bytes) -> None:
        audio = self._pending + chunk
        frames = len(audio) // _FRAME_BYTES
        self._pending = audio[frames * _FRAME_BYTES :]
        for index in range(frames):
            self._judge(audio[index * _FRAME_BYTES : (index + 1) * _FRAME_BYTES])
            # A frame costs less than a hop to a thread would, but a backlog must not hold the loop.
            if self.position % (8 * _FRAME_BYTES) == 0:
                await asyncio.sleep(0)

    def span(self) -> Span | None:
        """From the speaker's first voice to their latest, or None if nobody has spoken."""
        if not self._started:
            return None
        speaker = sorted(level for _, level in self._voiced)[-_LOUDEST_FRAMES:][0]
        background = sorted(self._levels)[len(self._levels) // 5]
        threshold = min(speaker - _BELOW_SPEAKER_DB, background + _ABOVE_BACKGROUND_DB)
        near = [offset for offset, level in self._voiced if level >= threshold]
        return Span(
            max(self._voiced[0][0], near[0] - _SOFT_SPEECH_BYTES),
            min(self._voiced[-1][0], near[-1] + _SOFT_SPEECH_BYTES) + _FRAME_BYTES,
        )

    def _judge(self, frame: bytes) -> None:
        samples = to_samples(frame)
        level = float(10 * np.log10(samples.var() + 1e-10))
        # Only a level that is held counts: the peaks of distant talk are brief.
        held = min(level, self._levels[-1]) if self._levels else level
        self._levels.append(level)
        needed = _KEEP_PROBABILITY if self._voiced else _START_PROBABILITY
        if self._detector.voice_probability(samples) >= needed:
            self._voiced.append((self.position, held))
            self._started = len(self._voiced) >= _START_FRAMES
        elif not self._started:
            self._voiced.clear()
            self._idle_frames += 1
            if self._idle_frames % _RESET_FRAMES == 0:
                self._detector = Silero()
        self.position += _FRAME_BYTES
