"""Everything about the stand-in that its services and its orders share."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from agent.robots.stand_in._base import DRIVE_SPEED, Base
from agent.robots.stand_in._cameras import Cameras
from agent.robots.stand_in._hearing import Hearing
from agent.robots.stand_in._life import Life
from agent.robots.stand_in._pads import Pads
from agent.robots.stand_in._scenes import Building, Tour
from agent.robots.stand_in._speaking import Speaking
from agent.robots.stand_in._state import Fault
from agent.robots.stand_in._tablet import Tablet

WHITE = "#ffffff"


class Body:
    def __init__(
        self, scene: Tour | Building, speed: float, has_events: bool, tell: Callable[[str], None]
    ) -> None:
        self.has_events = has_events
        self.faults: set[Fault] = set()
        self.base = Base(scene, speed, self.faults)
        self.cameras = Cameras(self.base, self.faults)
        self.hearing = Hearing(self.faults, tell)
        self.speaking = Speaking(self.hearing, tell)
        self.tablet = Tablet(self.faults, tell)
        self.events: dict[str, Any] = {}
        """For each memory event that has been asked for, the object that holds its signal."""
        self.eyes = [WHITE]
        self.head = {"HeadYaw": 0.0, "HeadPitch": 0.0}
        self.life = Life(self._reset_by_life)
        self.pads = Pads()
        self.memory: dict[str, Any] = {}

    @property
    def is_awake(self) -> bool:
        return self.life.is_awake and "resting" not in self.faults

    def drive(self, x: float, y: float, theta: float, velocity: float = DRIVE_SPEED) -> str | None:
        if not (self.is_awake or self.base.flap_open):
            return "its motors are resting"
        return self.base.drive(x, y, theta, velocity)

    def _reset_by_life(self) -> None:
        self.base.stop()
        self.tablet.hide()
        self.speaking.language = self.speaking.preferred_language
        if self.eyes[-1] != WHITE:
            self.eyes.append(WHITE)

    def raise_event(self, name: str, value: object) -> None:
        if subscriber := self.events.get(name):
            with suppress(RuntimeError):
                subscriber.signal(value)

    def restart(self) -> None:
        self.base.restart()
        self.speaking.stop()
        self.cameras.restart()
        self.hearing.listeners.clear()
        self.tablet.hide()
        self.eyes.append(WHITE)
        self.head = dict.fromkeys(self.head, 0.0)
        self.speaking.language = self.speaking.preferred_language
        self.life.restart()
        self.pads = Pads()
        self.memory.clear()

    def reset(self) -> None:
        self.restart()
        self.faults.clear()
        self.base.reset()
        self.hearing.reset()
        self.speaking.reset()
        self.cameras.pictures = 0
        self.eyes = [WHITE]

    def close(self) -> None:
        self.base.stop()
        self.speaking.stop()
        self.hearing.close()
