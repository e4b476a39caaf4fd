"""The subgoal selector: the likeliest step among those that the rules allow."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from modules.tasks.gttp._observe import CHOICES, Observer
from modules.tasks.gttp._texts import Vectors
from modules.tasks.world import Scene, State, Step, apply, feasible_steps

LONGEST_PLAN = 64
_UNLIKELY = 0.004
_NO_WAY = "I found no way to do that."
_BEYOND_ME = "That seems to need something that is not here, or that I cannot do."


class Odds(NamedTuple):
    action: Vectors
    node: Vectors
    """By action and row."""
    held: Vectors


def select_plan(scene: Scene, observer: Observer, odds: Callable[[], Odds]) -> list[Step] | str:
    """Steps that run, or why there are none. The observer has looked at the start."""
    state, steps = scene.start, list[Step]()
    visited = {_key(scene, state)}
    while len(steps) <= LONGEST_PLAN:
        now = odds()
        finish, refuse = now.action[-2:]
        feasible = feasible_steps(scene, state, observer.rows)
        chances = {step: _chance(step, state, now, observer.rows) for step in feasible}
        # A step back to an earlier state would start a loop.
        ranked = sorted(chances, key=lambda step: -chances[step])
        fresh = (step for step in ranked if _key(scene, apply(scene, state, step)) not in visited)
        best = next(fresh, None)
        # Equally good things share their action's odds, so stopping is weighed against the sum.
        going_on = sum(chance for step, chance in chances.items() if best and step[0] == best[0])
        if max(finish, refuse) >= max(going_on, 0.2):
            return steps if finish > refuse else _BEYOND_ME
        if best is None or chances[best] < _UNLIKELY:
            return _NO_WAY
        state = apply(scene, state, best)
        steps.append(best)
        visited.add(_key(scene, state))
        observer.look(state, best)
    return _NO_WAY


def _chance(step: Step, state: State, odds: Odds, rows: Mapping[int, int]) -> float:
    action = CHOICES.index(step.action)
    if step.target is None:
        return float(odds.action[action] * odds.node[action, rows[step.object]])
    held = {thing: odds.held[rows[thing]] + 1e-9 for thing in state.held}
    which = held[step.object] / sum(held.values())
    return float(odds.action[action] * odds.node[action, rows[step.target]] * which)


def _key(scene: Scene, state: State) -> object:
    changed = frozenset(item for item in state.states.items() if item[1] != scene[item[0]].states)
    return state.room, state.close, state.held, frozenset(state.put.items()), changed
