"""From the microphone to what may have been said."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from agent.runtime import Runtime
from graph_store import Memory, Visits
from modules.protocols.robot import Robot, RobotError
from modules.protocols.speech import Hypothesis, Recognizer
from modules.services.site import robot_name
from modules.services.speech import Speech, wait_for_speech

_DEAD_MICROPHONE = 8.0
"""Seconds without any sound data."""


@dataclass(frozen=True)
class Heard:
    hypotheses: list[Hypothesis]
    audio: bytes
    began_at: float
    ended_at: float
    """Both by `time.monotonic()`, like the two below."""
    closed_at: float
    """When the silence after it was long enough."""
    recognized_at: float


def hints_from(memory: Memory, local_names: Sequence[str]) -> tuple[str, ...]:
    """The most useful first, since a recogniser takes only so many."""
    tours = [Visits.of(tour) for tour in memory.tours[:-4:-1]]
    places = [place.name for visits in tours for place in reversed(visits.places())]
    things = [s.label for visits in tours for s in visits.sightings() if s.is_certain]
    return tuple(dict.fromkeys([*local_names, *places, "tour", robot_name(memory), *things]))


class Ears:
    def __init__(self, runtime: Runtime, robot: Robot, recognizer: Recognizer) -> None:
        self._runtime = runtime
        self._robot = robot
        self._recognizer = recognizer

    async def hear(self, patience: float | None) -> Heard | None:
        """One utterance, or None if nobody speaks within `patience` seconds."""
        runtime = self._runtime
        async with aclosing(self._robot.microphone()) as microphone:
            speech = await wait_for_speech(_alive(microphone), patience=patience)
            if speech is None:
                return None
            began_at = closed_at = time.monotonic()

            async def audio() -> AsyncIterator[bytes]:
                nonlocal closed_at
                async for chunk in speech:
                    yield chunk
                closed_at = time.monotonic()

            with runtime.manager.turn():
                memory = await asyncio.to_thread(runtime.parts.memory.read, runtime.manager.view())
                hints = hints_from(memory, runtime.settings.hearing.names)
                hypotheses = await self._recognizer.recognize(audio(), hints)
            times = began_at, speech.ended_at, closed_at, time.monotonic()
            return Heard(hypotheses, speech.audio, *times)

    async def overhear(
        self, on_voice: Callable[[float], None]
    ) -> AsyncGenerator[list[Hypothesis], None]:
        """Each utterance, with the microphone open in between so that none is lost.

        `on_voice` gets the time of the latest voiced sound, while the person is still speaking.
        """

        async def watched(speech: Speech) -> AsyncIterator[bytes]:
            on_voice(voiced_at := speech.ended_at)
            async for chunk in speech:
                if speech.ended_at > voiced_at:
                    on_voice(voiced_at := speech.ended_at)
                yield chunk

        async with aclosing(self._robot.microphone()) as microphone:
            while speech := await wait_for_speech(_alive(microphone), patience=None):
                yield await self._recognizer.recognize(watched(speech), ("stop",))


async def _alive(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    while True:
        try:
            async with asyncio.timeout(_DEAD_MICROPHONE):
                chunk = await anext(chunks)
        except (TimeoutError, StopAsyncIteration):
            raise RobotError("the microphone sends no sound") from None
        yield chunk
