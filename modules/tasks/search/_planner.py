"""The default planner."""

from collections.abc import Sequence

from modules.tasks.planning import Proposal, split_answers
from modules.tasks.search._solver import solve
from modules.tasks.search._stops import Question, Refusal
from modules.tasks.search.grounding import goals_of
from modules.tasks.search.reading import EncoderGuesser, Guesser, SceneNames, has_condition
from modules.tasks.world import Goal, Scene, run, unmet

_LONGEST_COMMAND = 2000


class SearchPlanner:
    """Reads goals from the command, and searches the rules for steps that reach them."""

    name = "search"

    def __init__(self, guesser: Guesser | None = None) -> None:
        self._guesser = guesser or EncoderGuesser()

    def load(self) -> None:
        self._guesser.load()

    def has_condition(self, scene: Scene, text: str) -> bool:
        """`plan` checks only conditions on states, and trusts the scene for those."""
        return has_condition(text[:_LONGEST_COMMAND], SceneNames(scene, self._guesser))

    def plan(self, scene: Scene, text: str) -> Proposal:
        if len(text) > _LONGEST_COMMAND:
            return Proposal(refusal="That is too long for me. Please give me one part at a time.")
        command, answers = split_answers(text)
        try:
            goals = goals_of(command, answers, SceneNames(scene, self._guesser))
        except Refusal as refusal:
            return Proposal(refusal=str(refusal))
        except Question as question:
            return Proposal(question=str(question), options=question.options)
        return _checked_plan(scene, goals, goals)


def replan(scene: Scene, goals: Sequence[Goal]) -> Proposal:
    """Steps to an earlier proposal's goals, from a scene in mid-plan. It loads no model."""
    passed = [
        goal
        for index, goal in enumerate(goals)
        if not goal.lasting and _is_overtaken(scene, goal, goals[index + 1 :])
    ]
    return _checked_plan(scene, [goal for goal in goals if goal not in passed], goals)


def _is_overtaken(scene: Scene, goal: Goal, later: Sequence[Goal]) -> bool:
    """Whether something that comes after a passing goal has been done already."""
    return any(
        other.is_met(scene, scene.start) and other.condition not in ("CLOSED", "OFF")
        for other in later
        if set(other.things) & {*goal.things, *goal.targets} or set(other.targets) & {*goal.things}
    )


def _checked_plan(scene: Scene, remaining: Sequence[Goal], goals: Sequence[Goal]) -> Proposal:
    try:
        steps = solve(scene, remaining)
    except Refusal as refusal:
        return Proposal(refusal=str(refusal))
    outcome = run(scene, steps)
    if outcome.obstacle or unmet(scene, outcome.state, goals):
        return Proposal(refusal=outcome.obstacle or "One part of that would undo another.")
    return Proposal(tuple(steps), tuple(goals))
