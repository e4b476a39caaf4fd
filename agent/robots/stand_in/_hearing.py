"""The microphone: clips and noise, sent in real time to whoever has subscribed."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.robots.stand_in._state import Fault, Sound
from modules.protocols.robot import RobotError

RATE = 16_000
_CHUNK = 1365
_QUIET = 20.0

Samples = NDArray[np.int16]


def read_clip(path: Path) -> Samples:
    import av

    try:
        with path.open("rb") as file, av.open(file, "r", format="wav") as container:
            resampler = av.AudioResampler("s16", "mono", RATE)
            frames = [*container.decode(audio=0), None]
            parts = [out.to_ndarray()[0] for frame in frames for out in resampler.resample(frame)]
        clip: Samples = np.concatenate(parts)
    except (OSError, av.FFmpegError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it holds no sound"
        raise RobotError(f"{path} cannot be played as a WAV file: {cause}") from error
    return clip


@dataclass
class _Clip:
    rest: Samples
    sound: Sound
    patient: bool


@dataclass
class _Listener:
    service: Any
    count: int = 0
    held: list[tuple[object, ...]] = field(default_factory=list)


class Hearing:
    def __init__(self, faults: set[Fault], tell: Callable[[str], None]) -> None:
        self._faults = faults
        self._tell = tell
        self._lock = threading.Lock()
        self._queue: list[_Clip] = []
        self._echo: Samples = np.zeros(0, np.int16)
        self._random = np.random.default_rng(0)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.listeners: dict[str, _Listener] = {}
        self.played: list[Sound] = []
        self.noise = _QUIET
        self._thread.start()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()
        self.listeners.clear()

    def reset(self) -> None:
        with self._lock:
            self._queue, self.played, self.noise = [], [], _QUIET
            self._echo = self._echo[:0]

    def subscribe(self, name: str, service: Any) -> None:
        self.listeners[name] = _Listener(service)
        self._tell("(listening)")

    def unsubscribe(self, name: str) -> None:
        if self.listeners.pop(name, None):
            self._tell("(not listening)")

    def play(self, clip: Samples, when_listening: bool) -> float:
        sound = Sound(len(clip) / RATE)
        with self._lock:
            self.played.append(sound)
            self._queue.append(_Clip(clip, sound, when_listening))
        return sound.seconds

    def echo(self, clip: Samples) -> None:
        """Mix this in from now on, in place of the last echo."""
        with self._lock:
            self._echo = clip

    def _run(self) -> None:
        began, epoch, count = time.monotonic(), time.time(), 0
        while not self._stopped.wait(began + (count + 1) * _CHUNK / RATE - time.monotonic()):
            start = count * _CHUNK / RATE
            listeners = dict(self.listeners)
            samples = self._mix(epoch + start, bool(listeners))
            stamp = list(divmod(round((began + start) * 1e6), 1_000_000))
            for name, listener in listeners.items():
                self._send(name, listener, (1, _CHUNK, stamp, samples))
            count += 1

    def _mix(self, when: float, heard: bool) -> bytes:
        mix = self._random.normal(0, self.noise, _CHUNK)
        with self._lock:
            echo, self._echo = self._echo[:_CHUNK], self._echo[_CHUNK:]
            mix[: len(echo)] += echo
            clip = self._queue[0] if self._queue else None
            if clip and (heard or not clip.patient or clip.sound.started):
                clip.sound.started = clip.sound.started or when
                part, clip.rest = clip.rest[:_CHUNK], clip.rest[_CHUNK:]
                mix[: len(part)] += part
                if not len(clip.rest):
                    clip.sound.ended = when + len(part) / RATE
                    del self._queue[0]
        return bytes(np.clip(mix.round(), -32768, 32767).astype("<i2").tobytes())

    def _send(self, name: str, listener: _Listener, chunk: tuple[object, ...]) -> None:
        listener.count += 1
        if self._faults & {"frozen", "no-sound", "no-callback"}:
            return
        if "lost-audio" in self._faults and listener.count % 11 == 0:
            return
        listener.held.insert(0, chunk)
        if "reordered-audio" in self._faults and listener.count % 5 == 1:
            return
        held, listener.held = listener.held, []
        for arguments in held:
            with suppress(RuntimeError):
                call = listener.service.processRemote(*arguments, _async=True)
                call.wait(50)
                if call.isFinished() and call.hasError():
                    self.unsubscribe(name)
