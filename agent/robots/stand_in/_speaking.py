"""The loudspeaker: speech takes time, can be stopped, and can echo."""

import threading
import time
from collections.abc import Callable

from agent.robots.stand_in._hearing import RATE, Hearing, Samples
from agent.robots.stand_in._state import Speech


class Speaking:
    def __init__(self, hearing: Hearing, tell: Callable[[str], None]) -> None:
        self._hearing = hearing
        self._tell = tell
        self._turn = threading.Lock()
        self._stopped = threading.Event()
        self.reset()

    def reset(self) -> None:
        self.said: list[Speech] = []
        self.words_per_second = 3.0
        self.language = self.preferred_language = "English"
        self.echo: Samples | None = None

    def say(self, text: str, gestures: bool) -> None:
        stopped = self._stopped
        with self._turn:
            if stopped.is_set():
                return
            speech = Speech(text, gestures, time.time(), language=self.language)
            self.said.append(speech)
            self._tell(f"Pepper: {text}")
            seconds = len(text.split()) / self.words_per_second
            if (echo := self.echo) is not None:
                seconds = max(seconds, len(echo) / RATE)
                self._hearing.echo(echo)
            speech.interrupted = stopped.wait(seconds)
            if speech.interrupted:
                self._tell("(cut off)")
                if echo is not None:
                    self._hearing.echo(echo[:0])
            speech.ended = time.time()

    def stop(self) -> None:
        """Ends what is being said and what is queued, but nothing that comes later."""
        stopped, self._stopped = self._stopped, threading.Event()
        stopped.set()
