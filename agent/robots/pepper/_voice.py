"""Speech that can be cut off."""

import asyncio
import logging
from typing import Any

from agent.robots.pepper._changes import Changes
from agent.robots.pepper._link import Link, RefusedError
from agent.robots.pepper._text import speakable
from modules.protocols.robot import RobotError

_LANGUAGE = "English"
_STOP_SECONDS = 2.0

_log = logging.getLogger(__name__)


class Voice:
    def __init__(self, link: Link, changes: Changes) -> None:
        self._link = link
        self._changes = changes
        self._turn = asyncio.Lock()
        self._speech: Any = None
        self._closed = False
        self._warned = False

    async def choose_language(self) -> None:
        """Otherwise the voice of the robot's preferred language would read out English."""
        await self._changes.set(self._link, "language", _LANGUAGE)

    async def say(self, text: str, *, gestures: bool) -> None:
        if not (text := speakable(text)):
            return
        async with self._turn:
            self._check_open()
            await self.choose_language()  # Autonomous Life may have just reset it.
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
        await self._changes.undo(self._link, "speech")

    async def _speak(self, engine: str, text: str, *options: object) -> None:
        self._check_open()
        self._speech = self._link.start(f"{engine}.say", text, *options)
        try:
            await self._link.result(self._speech, f"{engine}.say", 15 + len(text) / 4)
        finally:
            await self._stop()
        self._check_open()

    def _check_open(self) -> None:
        if self._closed:
            raise RobotError("the speech was cut off, because the connection was closed")

    async def _stop(self) -> None:
        await self._link.stop(self._speech, "ALTextToSpeech.stopAll", _STOP_SECONDS)
