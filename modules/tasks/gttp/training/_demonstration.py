"""The steps that a task's goals call for, one thing at a time. The network learns from these."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from modules.tasks.gttp._shortlist import surfaces
from modules.tasks.world import FLIPS, Goal, Scene, Step, apply, obstacle, unmet

_LONGEST = 30
_ACTION_FOR = {flip.after: action for action, flip in FLIPS.items()}


class UnfitError(Exception):
    """This seed makes no sound task in this scene."""


class Lesson(NamedTuple):
    step: Step
    as_good: frozenset[int]
    """The things that could be pointed at: the step's object or target, and its equals."""


def demonstrate(scene: Scene, goals: Sequence[Goal], dice: random.Random) -> list[Lesson]:
    teacher = _Teacher(scene, dice)
    for goal in goals:
        while not goal.is_met(scene, teacher.state):
            done = len(teacher.lessons)
            teacher.advance(goal)
            if len(teacher.lessons) == done or done > _LONGEST:
                raise UnfitError
    if unmet(scene, teacher.state, goals):
        raise UnfitError
    return teacher.lessons


class _Teacher:
    def __init__(self, scene: Scene, dice: random.Random) -> None:
        self.scene, self.state, self.dice = scene, scene.start, dice
        self.lessons: list[Lesson] = []

    def advance(self, goal: Goal) -> None:
        left = [node for node in goal.things if not goal.holds_for(self.scene, self.state, node)]
        if goal.condition == "REACHED":
            self._approach(left)
        elif goal.condition in _ACTION_FOR:
            here = [n for n in left if self.scene.room_of(self.state, n) == self.state.room]
            self._flip(_ACTION_FOR[goal.condition], self._approach(here or left))
        elif goal.condition == "HELD":
            self._fetch(left)
        elif goal.condition == "IN_ROOM":
            places = [node for room in goal.targets for node in surfaces(self.scene, room)[:4]]
            self._do("PutBack", self._fetch(left), self._approach(places))
        elif goal.condition == "ON_TOP":
            self._do("PutBack", self._fetch(left), self._approach(goal.targets))
        elif goal.condition == "INSIDE":
            thing, target = self._fetch(left), self._approach(goal.targets)
            self._open(target)
            self._do("PutIn", thing, target)
            self._shut(target)
        else:
            raise UnfitError

    def _fetch(self, things: Sequence[int]) -> int:
        if held := [thing for thing in things if thing in self.state.held]:
            return held[0]
        thing = self._approach(things, "Find")
        containers = self.scene.hosts(self.state, thing, "INSIDE")
        for container in containers:
            self._open(container)
        self._do("Grab", thing)
        for container in containers:
            self._shut(container)
        return thing

    def _approach(self, things: Sequence[int], action: str = "Walk") -> int:
        if not things:
            raise UnfitError
        if action == "Walk" and (by := [node for node in things if node in self.state.close]):
            return by[0]
        thing = self.dice.choice(things)
        self._do(action, thing, as_good=things)
        return thing

    def _open(self, thing: int) -> None:
        if "CLOSED" in self.scene.states(self.state, thing):
            self._flip("Open", thing)

    def _shut(self, thing: int) -> None:
        if "OPEN" in self.scene.states(self.state, thing):
            self._do("Close", thing)

    def _flip(self, action: str, thing: int) -> None:
        if action == "Open" and "ON" in self.scene.states(self.state, thing):
            self._do("SwitchOff", thing)
        self._do(action, thing)

    def _do(
        self, action: str, thing: int, target: int | None = None, as_good: Iterable[int] = ()
    ) -> None:
        step = Step(action, thing, target)
        if obstacle(self.scene, self.state, step):
            raise UnfitError
        self.state = apply(self.scene, self.state, step)
        self.lessons.append(
            Lesson(step, frozenset((thing if target is None else target, *as_good)))
        )
