"""From goals to steps, one leg at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from modules.tasks.search._legs import Leg, search
from modules.tasks.search._stops import Refusal
from modules.tasks.search.reading import is_a
from modules.tasks.world import FLIPS, TREATMENTS, Goal, Scene, Step, apply, obstacle

_PLACEMENTS = ("INSIDE", "ON_TOP", "IN_ROOM")
_LEFT_RUNNING = ("WASHED", "LAUNDERED", "BREWED")  # these programmes end by themselves
_ACTION_FOR = {flip.after: action for action, flip in FLIPS.items()}


def solve(scene: Scene, goals: Sequence[Goal]) -> list[Step]:
    """Raises `Refusal` if a goal is out of reach."""
    solver = _Solver(scene)
    for (condition, _), alike in groupby(goals, lambda goal: (goal.condition, goal.targets)):
        if condition in _PLACEMENTS:
            solver.place(list(alike))
        elif condition in TREATMENTS.values():
            solver.treat(list(alike))
        else:
            for goal in alike:
                solver.reach(goal)
    return solver.steps


class _Solver:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.state = scene, scene.start
        self.steps: list[Step] = []
        self._to_run = {thing for thing in scene.things if "ON" in scene.states(scene.start, thing)}

    def reach(self, goal: Goal) -> None:
        while not goal.is_met(self.scene, self.state):
            self._advance(goal)
        if goal.condition == "ON" and goal.lasting:
            self._to_run.update(goal.meeting(self.scene, self.state))

    def place(self, goals: Sequence[Goal]) -> None:
        """With two hands, two things go on each trip."""
        wanted: dict[int, Goal] = {}
        for goal in goals:
            short = goal.count - len(goal.meeting(self.scene, self.state))
            wanted |= dict.fromkeys(self._candidates(goal)[: max(short, 0)], goal)
        things = sorted(wanted, key=lambda thing: thing not in self.state.held)
        for pair in zip(things[::2], things[1::2], strict=False):
            self._try([next(self._ways(wanted[thing], thing), None) for thing in pair])
        for goal in goals:
            self.reach(goal)

    def treat(self, goals: Sequence[Goal]) -> None:
        goals = [goal for goal in goals if not goal.is_met(self.scene, self.state)]
        if not goals:
            return
        appliances = tuple(self._present(goals[0].targets)[:1])
        self.place([replace(goal, condition="INSIDE", targets=appliances) for goal in goals])
        for goal in goals:
            self.reach(replace(goal, targets=appliances))
        if goals[0].condition not in _LEFT_RUNNING:
            self.reach(Goal(appliances, "OFF"))

    def _present(self, things: Sequence[int]) -> list[int]:
        return [thing for thing in things if thing in self.scene.things]

    def _candidates(self, goal: Goal) -> list[int]:
        things = [
            t for t in self._present(goal.things) if not goal.holds_for(self.scene, self.state, t)
        ]
        return sorted(things, key=lambda thing: thing not in self.state.held)

    def _advance(self, goal: Goal) -> None:
        ways = [way for thing in self._candidates(goal) for way in self._ways(goal, thing)]
        for frees_a_hand in (False, True)[: 1 + bool(self.state.held)]:
            if any(self._try([way], frees_a_hand=frees_a_hand) for way in ways):
                return
        raise Refusal(self._reason(goal, ways))

    def _ways(self, goal: Goal, thing: int) -> Iterator[Goal]:
        """The goal for one thing, with each target that would do."""
        if goal.condition == "IN_ROOM":
            for room in self._present(goal.targets):
                yield from (Goal((thing,), "ON_TOP", (top,)) for top in self._surfaces(room)[:3])
        elif goal.targets:
            yield from (
                Goal((thing,), goal.condition, (t,)) for t in self._present(goal.targets)[:4]
            )
        else:
            yield Goal((thing,), goal.condition)

    def _surfaces(self, room: int) -> list[int]:
        scene = self.scene
        tops = [
            thing
            for thing in scene.things.values()
            if "SURFACES" in thing.properties
            and "GRABBABLE" not in thing.properties
            and scene.room_of(self.state, thing.id) == room
        ]
        tops.sort(key=lambda t: (not is_a(t.class_name, "table", "counter"), t.is_structure))
        return [thing.id for thing in tops]

    def _try(self, ways: Sequence[Goal | None], *, frees_a_hand: bool = False) -> bool:
        goals = [way for way in ways if way]
        rests = self._surfaces(self.state.room)[:1] if frees_a_hand else []
        fixtures = list(dict.fromkeys(f for goal in goals for f in self._fixtures(goal)))
        leg = Leg([*goals, *self._tidiness(goals, fixtures)], fixtures, *rests)
        steps = search(self.scene, self.state, leg)
        for step in steps or ():
            self.state = apply(self.scene, self.state, step)
            self.steps.append(step)
        return steps is not None

    def _fixtures(self, goal: Goal) -> list[int]:
        """What may have to be opened or switched on the way."""
        if goal.condition in _ACTION_FOR:
            return list(goal.things)
        if goal.condition in TREATMENTS.values():
            return list(goal.targets)
        handled = [] if goal.condition == "REACHED" else [*goal.things, *goal.targets]
        shut = [host for thing in handled for host in self.scene.shut_in(self.state, thing)]
        return [*shut, *goal.targets] if goal.condition == "INSIDE" else shut

    def _tidiness(self, goals: Sequence[Goal], fixtures: Sequence[int]) -> Iterator[Goal]:
        """What was only in the way is left as it was found."""
        if any(goal.condition in (*_ACTION_FOR, *TREATMENTS.values()) for goal in goals):
            return
        for fixture in fixtures:
            states = self.scene.states(self.state, fixture)
            kept = {"OPEN", "CLOSED", "ON"} if fixture in self._to_run else {"OPEN", "CLOSED"}
            yield from (Goal((fixture,), state) for state in sorted(states & kept))

    def _reason(self, goal: Goal, ways: Sequence[Goal]) -> str:
        scene = self.scene
        if not self._candidates(goal) or (goal.targets and not self._present(goal.targets)):
            return "Something that I need for that is no longer there."
        if not ways:
            return f"I know of nowhere to put things down in {scene[goal.targets[0]].phrase}."
        (thing,), targets = ways[0].things, ways[0].targets
        near = replace(self.state, close=frozenset((thing, *targets)), held=())
        tried = [(near, Step(_ACTION_FOR.get(goal.condition, "Grab"), thing))]
        for target in targets:
            action = "PutBack" if ways[0].condition == "ON_TOP" else "PutIn"
            tried.append((replace(near, held=(thing,)), Step(action, thing, target)))
        reasons = (obstacle(scene, state, step) for state, step in tried)
        return next(filter(None, reasons), f"I found no way to do that with {scene[thing].phrase}.")
