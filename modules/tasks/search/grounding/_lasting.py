"""Which goals must still hold at the end, and which spare things they may fall back on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.world import TREATMENTS, Goal, Scene, treatment

_TREATED = frozenset(TREATMENTS.values())
_WHEREABOUTS = frozenset({"INSIDE", "ON_TOP", "IN_ROOM", "HELD"})
_UNDONE_BY = {"OPEN": "CLOSED", "CLOSED": "OPEN", "ON": "OFF", "OFF": "ON"}


def with_lifetimes(scene: Scene, goals: Sequence[Goal]) -> list[Goal]:
    uses = Counter(thing for goal in goals for thing in (*_chosen(goal), *goal.targets[:1]))
    finished = []
    for index, goal in enumerate(goals):
        chosen = _chosen(goal)
        # A spare may stand in only where no other goal is about the same thing.
        is_shared = any(uses[thing] > 1 for thing in chosen)
        spares = () if is_shared else tuple(t for t in goal.things[goal.count :] if not uses[t])
        lasting = not any(_undoes(scene, other, goal, goals) for other in goals[index + 1 :])
        finished.append(replace(goal, things=(*chosen, *spares), lasting=lasting))
    return finished


def _chosen(goal: Goal) -> tuple[int, ...]:
    return goal.things[: goal.count]


def _undoes(scene: Scene, later: Goal, goal: Goal, goals: Sequence[Goal]) -> bool:
    things = set(_chosen(goal))
    is_same = not things.isdisjoint(_chosen(later))
    if goal.condition == "REACHED":
        return True
    if goal.condition in _WHEREABOUTS:
        return is_same and later.condition in _WHEREABOUTS | _TREATED
    if goal.condition not in _UNDONE_BY:
        return False
    if (is_same and later.condition == _UNDONE_BY[goal.condition]) or (
        later.condition in _TREATED and things.issuperset(later.targets)
    ):
        return True
    if is_same and {goal.condition, later.condition} == {"OPEN", "ON"}:
        return goal.condition == "ON" or any(treatment(scene[t].class_name) for t in things)
    # An appliance is not started again once its load has been taken out.
    load = {t for each in goals if things & set(each.targets[:1]) for t in _chosen(each)}
    is_unloading = later.condition in _WHEREABOUTS and things.isdisjoint(later.targets)
    return goal.condition == "ON" and is_unloading and not load.isdisjoint(_chosen(later))
