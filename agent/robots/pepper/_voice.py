"""Speech that can be cut off."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from agent.robots.pepper._link import Link, RefusedError
from agent.robots.pepper._text import speakable
from modules.protocols.robot import RobotError

_STOP_SECONDS = 2.0

_log = logging.getLogger(__name__)


class Voice:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._turn = asyncio.Lock()
        self._speech: Any = None
        self._closed = False
        self._warned = False
        self.left_talking = False
        """Whether the link broke before some speech was known to have ended."""

    async def say(self, text: str, *, gestures: bool) -> None:
        if not (text := speakable(text)):
            return
        async with self._turn:
            if gestures and self._link.has("ALAnimatedSpeech"):
                try:
                    await self._speak("ALAnimatedSpeech", text, {"bodyLanguageMode": "contextual"})
                    return
                except RefusedError as error:
                    self._check_open()
                    if not self._warned:
                        _log.warning("Speaking without gestures: %s", error)
                    self._warned = True
            await self._speak("ALTextToSpeech", text)

    async def close(self) -> None:
        self._closed = True
        await self._stop()

    async def _speak(self, engine: str, text: str, *options: object) -> None:
        self._check_open()
        self._speech = self._link.start(f"{engine}.say", text, *options)
        self.left_talking = True
        try:
            await self._link.result(self._speech, f"{engine}.say", 15 + len(text) / 4)
        finally:
            await self._stop()
            self.left_talking = self._link.broken.done()
        self._check_open()

    def _check_open(self) -> None:
        if self._closed:
            raise RobotError("the speech was cut off, because the connection was closed")

    async def _stop(self) -> None:
        """Cancelling qi's future leaves the robot talking."""
        speech = self._speech
        with suppress(RobotError, TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                # Repeated, because it can overtake the speech that it is meant to stop.
                while speech is not None and not speech.isFinished():
                    await self._link.call("ALTextToSpeech.stopAll")
                    with suppress(RobotError):
                        await self._link.result(speech, "speech", 0.1)
