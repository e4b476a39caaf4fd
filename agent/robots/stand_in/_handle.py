"""Starts a stand-in Pepper in a process of its own, gives it orders and observes it."""

import asyncio
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from agent.robots.stand_in._state import Fault, LifeState, Sound, Speech, State
from modules.protocols.robot import RobotError

_PROGRAM = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from agent.robots.stand_in._serve import serve_handle; serve_handle()"
)


class StandIn:
    """A context manager. It stands still, with its flap closed, until it is pushed.

    It is in `tour`, or else in the simulated building. `speed` scales pushing and driving,
    but not sound. With a `password` it is a NAOqi 2.9, with TLS and a login as `nao`.
    `without` names services to leave out. Orders return at once unless they say otherwise,
    and raise `RobotError` if they make no sense.
    """

    def __init__(
        self,
        tour: Path | str | None = None,
        *,
        port: int = 0,
        speed: float = 1.0,
        password: str | None = None,
        without: Collection[str] = (),
    ) -> None:
        self._settings = {
            "tour": tour,
            "port": port,
            "speed": speed,
            "password": password,
            "without": list(without),
        }
        self._process: subprocess.Popen[str] | None = None
        self._turn = threading.Lock()
        self.url = ""

    def __enter__(self) -> Self:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, str(Path(__file__).parents[3])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            # Ctrl-C is for the caller, which may still want to put the robot back.
            start_new_session=True,
        )
        try:
            self.url = self._exchange(self._settings)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        process, self._process = self._process, None
        if process is not None:
            with process, suppress(subprocess.TimeoutExpired):
                try:
                    process.communicate(timeout=5)
                finally:
                    process.kill()

    def tap(self, *pads: Literal["Front", "Middle", "Rear"]) -> None:
        """Touch these pads at once, or the front two. Waits until 0.7 s after the last tap."""
        self._order("tap", *pads)

    def play(self, wav: Path | str, *, when_listening: bool = True) -> float:
        """Queue a WAV file for the microphone, and return its length in seconds.

        It waits for the microphone to open, unless `when_listening` is false.
        """
        return float(self._order("play", Path(wav).absolute(), when_listening))

    def echo(self, wav: Path | str | None) -> None:
        """Let the microphone hear this clip whenever the robot speaks; None ends that."""
        self._order("echo", wav and Path(wav).absolute())

    def noise(self, level: float) -> None:
        """Set the RMS of the microphone's white noise, out of 32767. It starts at 20."""
        self._order("noise", level)

    def speech_rate(self, words_per_second: float) -> None:
        """Set how fast the robot speaks. It starts at 3."""
        self._order("speech_rate", words_per_second)

    def picture_time(self, seconds: float) -> None:
        """Set how long a picture takes to arrive. On weak Wi-Fi, one has taken 2.4 s."""
        self._order("picture_time", seconds)

    def push(
        self,
        to: str | None = None,
        *,
        until: int | None = None,
        speed: float | None = None,
        per_picture: bool = False,
    ) -> None:
        """Open the flap and start along the tour, or `to` a room of the simulated building.

        It stops at the moment `until`, or at the end. It goes by the clock, or with
        `per_picture` on by one moment after each picture that is taken.
        """
        self._order("push", to, until, speed, per_picture)

    def hold(self) -> None:
        """Stop pushing."""
        self._order("hold")

    def step(self, count: int = 1) -> None:
        """Go on by some moments, and hold."""
        self._order("step", count)

    def seek(self, moment: int) -> None:
        """Jump to a moment, counted from 0, and hold."""
        self._order("seek", moment)

    def drive(self, x: float, y: float, theta: float) -> bool:
        """Drive as `moveTo` does, wait for the end, and return whether it arrived."""
        return self._order("drive", x, y, theta) is None

    def put(self, x: float, y: float, yaw: float) -> None:
        """Carry it to a true pose. Its odometry notices nothing."""
        self._order("put", x, y, yaw)

    def slip(self, level: float, seed: int = 0) -> None:
        """Let odometry and the true pose drift apart: 0 for never, 1 for good wheels."""
        self._order("slip", level, seed)

    def speed(self, times_life: float) -> None:
        """Set how fast it drives, and is pushed from the next push on."""
        self._order("speed", times_life)

    def flap(self, is_open: bool) -> None:
        self._order("flap", is_open)

    def turn_head(self, yaw: float, pitch: float = 0.0) -> None:
        """In radians. Only in the simulated building does the picture turn too."""
        self._order("turn_head", yaw, pitch)

    def life(self, state: LifeState, activity: str = "") -> None:
        """Change Autonomous Life's state or activity, with all that this resets."""
        self._order("life", state, activity)

    def approach(self, words: str = "") -> None:
        """Walk up and speak. If Life is on, its own dialogue answers, and obeys "come here"."""
        self._order("approach", words)

    def language(self, name: str) -> None:
        """Set the robot's preferred language. It starts as English."""
        self._order("language", name)

    def fault(self, name: Fault, on: bool = True) -> None:
        """Start or stop one of `FAULTS`."""
        self._order("fault", name, on)

    def service(self, name: str, present: bool) -> None:
        """Offer or withdraw a service, such as `ALLeds`."""
        self._order("service", name, present)

    def drop_link(self, down_for: float = 0.0) -> None:
        """Cut all connections, and new ones for `down_for` seconds. The robot keeps its state."""
        self._order("drop_link", down_for)

    def restart(self, down_for: float = 0.0) -> None:
        """Drop the link, forget subscriptions and settings, and start odometry from zero."""
        self._order("restart", down_for)

    def reset(self) -> None:
        """Drop the link and be as at the start, which is quicker than starting another."""
        self._order("reset")

    def state(self) -> State:
        fields = self._order("state")
        fields["said"] = [Speech(**speech) for speech in fields["said"]]
        fields["played"] = [Sound(**sound) for sound in fields["played"]]
        for name in ("head", "pose", "odometry"):
            fields[name] = tuple(fields[name])
        return State(**fields)

    def said(self) -> list[str]:
        return [speech.text for speech in self.state().said]

    async def until(self, condition: Callable[[State], object], timeout: float = 20.0) -> State:
        """Wait for a state that meets `condition`, or raise TimeoutError with the last one."""
        deadline = time.monotonic() + timeout
        while not condition(state := self.state()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"after {timeout:g} s, the stand-in is still in {state}")
            await asyncio.sleep(0.03)
        return state

    def _order(self, name: str, *arguments: object) -> Any:
        return self._exchange([name, arguments])

    def _exchange(self, message: object) -> Any:
        process, line = self._process, ""
        if process and process.stdin and process.stdout:
            with self._turn, suppress(BrokenPipeError):
                print(json.dumps(message, default=str), file=process.stdin, flush=True)
                line = process.stdout.readline()
        if not line:
            raise RobotError("the stand-in is not running; use it in a `with` block")
        reply = json.loads(line)
        if "error" in reply:
            raise RobotError(reply["error"])
        return reply["result"]
