"""Breadth-first search over the rules, for the few things that one leg of a plan involves."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from modules.tasks.world import FLIPS, Goal, Scene, State, Step, apply, obstacle, treatment

_PUTS = {"INSIDE": "PutIn", "ON_TOP": "PutBack"}
_MOST_STATES = 5000


@dataclass(frozen=True)
class Leg:
    """Goals of one thing and one target each. `rest` is where a hand may be freed."""

    goals: Sequence[Goal]
    fixtures: Sequence[int]
    rest: int | None = None


def search(scene: Scene, start: State, leg: Leg) -> list[Step] | None:
    """The shortest way, or None."""
    queue: deque[tuple[State, tuple[Step, ...]]] = deque([(start, ())])
    seen = {_key(scene, start, leg)}
    while queue and len(seen) < _MOST_STATES:
        state, steps = queue.popleft()
        missing = [goal for goal in leg.goals if not goal.is_met(scene, state)]
        if not missing:
            return list(steps)
        for step in _useful_steps(scene, state, leg, missing):
            after = apply(scene, state, step)
            if (key := _key(scene, after, leg)) not in seen:
                seen.add(key)
                queue.append((after, (*steps, step)))
    return None


def _key(scene: Scene, state: State, leg: Leg) -> Hashable:
    things = [*leg.fixtures, *(goal.things[0] for goal in leg.goals)]
    stands = tuple((state.put.get(thing), scene.states(state, thing)) for thing in things)
    return state.room, state.close, frozenset(state.held), stands


def _useful_steps(scene: Scene, state: State, leg: Leg, missing: Sequence[Goal]) -> Iterator[Step]:
    """Each step that brings a goal nearer, or else the walk that it needs first."""
    for step in dict.fromkeys(_wanted_steps(scene, state, leg, missing)):
        place = step.object if step.target is None else step.target
        if step.action == "Walk" or scene.is_near(state, place):
            if not obstacle(scene, state, step):
                yield step
        elif step.action != "Grab" or not scene.shut_in(state, place):
            yield Step("Walk", place)


def _wanted_steps(scene: Scene, state: State, leg: Leg, missing: Sequence[Goal]) -> Iterator[Step]:
    for goal in missing:
        (thing,) = goal.things
        if goal.condition == "REACHED":
            yield Step("Walk", thing)
        elif goal.condition in _PUTS and thing in state.held:
            yield Step(_PUTS[goal.condition], thing, goal.targets[0])
        elif goal.condition in (*_PUTS, "HELD"):
            yield Step("Grab", thing)
    for fixture in leg.fixtures:
        states = scene.states(state, fixture)
        is_ajar = "OPEN" in states and treatment(scene[fixture].class_name)
        may_run = not is_ajar and _should_run(fixture, missing)
        for action, flip in FLIPS.items():
            can_flip = flip.before in states and flip.needs in scene[fixture].properties
            if can_flip and (action != "SwitchOn" or may_run):
                yield Step(action, fixture)
    if leg.rest is not None:
        yield from (Step("PutBack", thing, leg.rest) for thing in state.held)


def _should_run(fixture: int, missing: Sequence[Goal]) -> bool:
    """Only once everything is in it."""
    is_loading = any(goal.condition in _PUTS for goal in missing)
    return not is_loading and any(
        (goal.condition == "ON" and fixture in goal.things) or fixture in goal.targets
        for goal in missing
    )
