"""Everything about the stand-in that its services and its orders share."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from agent.robots.stand_in._base import Base
from agent.robots.stand_in._cameras import Cameras
from agent.robots.stand_in._hearing import Hearing
from agent.robots.stand_in._scenes import Building, Tour
from agent.robots.stand_in._speaking import Speaking
from agent.robots.stand_in._state import Fault
from agent.robots.stand_in._tablet import Tablet

WHITE = "#ffffff"


class Body:
    def __init__(self, scene: Tour | Building, speed: float, tell: Callable[[str], None]) -> None:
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
        self.awareness_paused = False
        self.awareness_enabled = True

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
        self.awareness_paused, self.awareness_enabled = False, True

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
