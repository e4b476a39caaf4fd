"""Finds a short plan, or repairs a proposed one. Only `validate` says whether a plan is right."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count

from modules.howto.formal._grounding import Operator, Space, Test, passes
from modules.howto.formal._model import call_in, written
from modules.howto.formal._relaxed import Relaxation
from modules.howto.formal._task import Task, space_of

BUDGET = 3_000_000
"""States looked at times operators, so that the result does not depend on the machine's load."""
LONGEST_PROPOSAL = 100
_STATE_COST = 50

Path = list[Operator]


def search(task: Task, budget: int = BUDGET) -> tuple[str, ...] | None:
    """A short plan, not always the shortest. None if there is none within the budget."""
    space = space_of(task)
    if space is None or (path := _path(space, space.start, space.goals, budget)) is None:
        return None
    return _written(_needed(space, _cut_short(space, _needed(space, path))))


def repair(task: Task, plan: Sequence[str], budget: int = BUDGET) -> tuple[str, ...] | None:
    """Keeps the proposed actions that help, in their order, and inserts those that are missing."""
    space = space_of(task)
    if space is None:
        return None
    by_names = defaultdict(list)
    for operator in space.operators:
        by_names[operator.call[0], *sorted(operator.call[1:])].append(operator)
    state, proposal = space.start, plan[:LONGEST_PROPOSAL]
    path: Path = []
    to_goal = Relaxation(space, space.goals)
    for call in filter(None, map(call_in, proposal)):
        # Models often give the right arguments in the wrong order.
        alike = by_names[call[0], *sorted(call[1:])]
        ways = [way for way in alike if way.call == call] or alike
        tests = [(way.needs, way.forbids) for way in ways]
        bridge = _path(space, state, tests, budget // len(proposal)) if ways else None
        if bridge is None:
            continue
        before = _run(state, bridge)
        way = next(way for way in ways if way.fits(before))
        if to_goal.plan(way.after(before)) is not None:
            state = way.after(before)
            path += [*bridge, way]
    rest = _path(space, state, space.goals, budget) if path else None
    return search(task, budget) if rest is None else _written(_needed(space, path + rest))


def _written(path: Path) -> tuple[str, ...]:
    return tuple(written(operator.call) for operator in path)


def _run(state: int, path: Path) -> int:
    for operator in path:
        state = operator.after(state)
    return state


def _path(space: Space, start: int, goals: Sequence[Test], budget: int) -> Path | None:
    """A* over the operators that the heuristic suggests, then greedy search over all of them."""
    if passes(start, goals):
        return []
    relaxation = Relaxation(space, goals)
    states = budget // (len(relaxation.relevant) + _STATE_COST)
    careful = _best_first(space, relaxation, start, goals, states // 5, is_greedy=False)
    return careful or _best_first(space, relaxation, start, goals, states, is_greedy=True)


def _best_first(
    space: Space,
    relaxation: Relaxation,
    start: int,
    goals: Sequence[Test],
    most_states: int,
    is_greedy: bool,
) -> Path | None:
    """A state waits under its parent's estimate, and gets its own only when its turn comes."""
    ticket = count()
    suggested: list[tuple[int, int, int, int, Path]] = [(0, 0, 0, start, [])]
    others: list[tuple[int, int, int, int, Path]] = []
    seen: set[int] = set()
    while (suggested or others) and len(seen) < most_states:
        queue = others if others and (not suggested or len(seen) % 3 == 2) else suggested
        *_, state, path = heappop(queue)
        if state in seen:
            continue
        seen.add(state)
        if passes(state, goals):
            return path
        if (relaxed := relaxation.plan(state)) is None:
            continue
        rank = len(relaxed) + (0 if is_greedy else len(path))
        for index in relaxation.relevant if is_greedy else sorted(relaxed):
            operator = space.operators[index]
            if operator.fits(state) and (after := operator.after(state)) not in seen:
                entry = (rank, len(relaxed), next(ticket), after, [*path, operator])
                heappush(suggested if index in relaxed else others, entry)
    return None


def _needed(space: Space, path: Path) -> Path:
    """Leaves out each action, with those that depend on it, if the goal is reached without."""
    index, before = 0, space.start
    while index < len(path):
        state, rest = before, []
        for operator in path[index + 1 :]:
            if operator.fits(state):
                state = operator.after(state)
                rest.append(operator)
        if passes(state, space.goals):
            path, index, before = path[:index] + rest, 0, space.start
        else:
            index, before = index + 1, path[index].after(before)
    return path


def _cut_short(space: Space, path: Path) -> Path:
    """Replaces a run of actions by a single one that has the same result."""
    states = [space.start]
    for operator in path:
        states.append(operator.after(states[-1]))
    places = {state: index for index, state in enumerate(states)}
    index, shorter = 0, []
    while index < len(path):
        state = states[index]
        jumps = {places.get(o.after(state), 0): o for o in space.operators if o.fits(state)}
        jumps[index + 1] = path[index]
        index = max(jumps)
        shorter.append(jumps[index])
    return shorter
