"""Autonomous Life: its state, what it moves by itself, and what each change resets."""

from collections.abc import Callable

from agent.robots.stand_in._state import LifeState

_ABILITIES = ("BasicAwareness", "BackgroundMovement", "ListeningMovement")


class Life:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.restart()

    def restart(self) -> None:
        self.state: LifeState = "solitary"
        self.activity = ""
        self.is_awake = True
        self._reset_abilities()

    @property
    def is_alive(self) -> bool:
        return self.state in ("solitary", "interactive")

    def change(self, state: LifeState, activity: str = "") -> None:
        self._on_change()
        self.state, self.activity = state, activity
        self.is_awake = self.is_alive
        self._reset_abilities()

    def enable(self, ability: str, is_enabled: bool) -> None:
        self.abilities[ability] = is_enabled
        if ability == "BasicAwareness" and not is_enabled:
            self.is_paused = False

    def _reset_abilities(self) -> None:
        self.abilities = dict.fromkeys(_ABILITIES, self.is_alive)
        self.is_paused = False
        self.tracking = "BodyRotation"
