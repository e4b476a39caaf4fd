"""What a speech recogniser offers."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

SAMPLE_RATE = 16_000
"""All audio is mono little-endian int16 at this rate."""


@dataclass(frozen=True)
class Hypothesis:
    text: str
    probability: float


class Recognizer(Protocol):
    @property
    def spec(self) -> str:
        """The back end and model, as given in the settings."""

    async def load(self) -> None:
        """Make it ready. `recognize` does this too if need be."""

    async def recognize(
        self, audio: AsyncIterator[bytes], hints: tuple[str, ...] = ()
    ) -> list[Hypothesis]:
        """What was said in one utterance, likeliest first. Empty if there were no words.

        `audio` comes as it is spoken, and ends with the utterance. `hints` are words and names
        to expect, the most useful first. Probabilities add up to at most 1. Raises
        `DeadlineError` or `ServiceUnavailableError`.
        """

    async def close(self) -> None: ...
