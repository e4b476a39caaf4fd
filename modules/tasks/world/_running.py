"""Simulating a whole plan."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from modules.tasks.world._goals import Goal, unmet
from modules.tasks.world._rules import FLIPS, Step, apply, obstacle
from modules.tasks.world._scene import Scene, State

_OPPOSITE = {flip.before: flip.after for flip in FLIPS.values()}


class Run(NamedTuple):
    """The state after the `done` steps that ran, and why the next one did not."""

    state: State
    done: int
    obstacle: str | None


def run(scene: Scene, steps: Iterable[Step]) -> Run:
    state, done = scene.start, 0
    for step in steps:
        if reason := obstacle(scene, state, step):
            return Run(state, done, reason)
        state, done = apply(scene, state, step), done + 1
    return Run(state, done, None)


def relied_on(
    scene: Scene, steps: Sequence[Step], goals: Sequence[Goal] = ()
) -> list[tuple[int, str]]:
    """The assumed states, as (thing, state), without which the plan stops or misses a goal."""
    missed = len(unmet(scene, run(scene, steps).state, goals))
    needed = []
    for thing in scene.things.values():
        if thing.id in scene.start.states:  # a step has set it since
            continue
        for assumed in sorted(thing.assumed & thing.states & _OPPOSITE.keys()):
            otherwise = {thing.id: thing.states - {assumed} | {_OPPOSITE[assumed]}}
            start = replace(scene.start, states={**scene.start.states, **otherwise})
            outcome = run(scene.starting(start), steps)
            if outcome.obstacle or len(unmet(scene, outcome.state, goals)) > missed:
                needed.append((thing.id, assumed))
    return needed
