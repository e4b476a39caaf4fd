"""Cuts one utterance out of a microphone's stream."""

import time
from collections.abc import AsyncIterator

from modules.services.speech._activity import VoiceActivity, byte_count

_LEAD_IN = byte_count(0.5)
_TRAILING_SILENCE = byte_count(0.55)
_LONGEST = byte_count(15)


class Speech:
    """One utterance's audio, as it is spoken. It can be iterated once.

    `ended_at` is the `time.monotonic()` at which the last voiced chunk arrived. It and `audio`
    are final when the iteration has ended.
    """

    def __init__(
        self, chunks: AsyncIterator[bytes], activity: VoiceActivity, opening: bytes, arrived: float
    ) -> None:
        self.ended_at = arrived
        self._chunks = chunks
        self._activity = activity
        self._audio = bytearray(opening)
        self._opening = opening
        self._exhausted = False
        # The end is known only in hindsight, so each chunk's arrival is kept by its last offset.
        self._arrivals = [(activity.position, arrived)]

    @property
    def audio(self) -> bytes:
        return bytes(self._audio)

    def __aiter__(self) -> "Speech":
        return self

    async def __anext__(self) -> bytes:
        if self._opening:
            opening, self._opening = self._opening, b""
            return opening
        if self._exhausted or self._is_over():
            raise StopAsyncIteration
        if (chunk := await anext(self._chunks, None)) is None:
            self._exhausted = True
            raise StopAsyncIteration
        arrived = time.monotonic()
        self._audio += chunk
        await self._activity.feed(chunk)
        self._arrivals.append((self._activity.position, arrived))
        return bytes(chunk)

    def _is_over(self) -> bool:
        span = self._activity.span()
        assert span is not None
        self.ended_at = next(arrived for offset, arrived in self._arrivals if offset >= span.end)
        silence = self._activity.position - span.end
        return silence >= _TRAILING_SILENCE or len(self._audio) >= _LONGEST


async def wait_for_speech(chunks: AsyncIterator[bytes], *, patience: float | None) -> Speech | None:
    """Read `chunks` until someone speaks. None after `patience` seconds of audio, or at its end.

    `chunks` is never closed or read ahead, so the next call carries on where the utterance ended.
    """
    activity = await VoiceActivity.open()
    recent = bytearray()
    while patience is None or activity.position < byte_count(patience):
        if (chunk := await anext(chunks, None)) is None:
            break
        arrived = time.monotonic()
        # An even number of bytes goes, so that a chunk of odd length cannot split a sample.
        del recent[: max(0, len(recent) - _LEAD_IN) // 2 * 2]
        recent += chunk
        await activity.feed(chunk)
        if activity.span() is not None:
            return Speech(chunks, activity, bytes(recent), arrived)
    return None
