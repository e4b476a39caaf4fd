"""Tasks as the network learns them, and node dropout."""

import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modules.tasks.gttp._observe import CHOICES, Observation, Observer
from modules.tasks.gttp._shortlist import SAID
from modules.tasks.gttp._texts import Texts, split
from modules.tasks.gttp.training._tasks import Task
from modules.tasks.world import FLIPS, Scene, State, apply, run

_MID_PLAN_SHARE = 0.15
_STATES = frozenset(flip.after for flip in FLIPS.values())


@dataclass(frozen=True)
class Example:
    seen: Observation
    actions: NDArray[np.int64]
    nodes: NDArray[np.bool_]
    """By moment and row: what may be pointed at."""
    held: NDArray[np.bool_]
    fragility: NDArray[np.float32]
    """By row: 0 for what the plan needs, 1 for the background."""

    def kept(self, dropout: float, dice: np.random.Generator) -> NDArray[np.bool_]:
        return dice.random(len(self.fragility)) >= dropout * self.fragility


def example_of(task: Task, texts: Texts, dice: random.Random) -> Example:
    scene, lessons = task.scene, task.lessons
    if lessons and dice.random() < _MID_PLAN_SHARE:
        done = dice.randint(1, len(lessons))
        state = run(scene, (lesson.step for lesson in lessons[:done])).state
        if _shows_its_progress(task, state):
            scene, lessons = scene.starting(state), lessons[done:]
    needed = _needed(task, scene)
    observer = Observer(scene, split(task.text), texts, needed)
    seen, rows, state = observer.seen, observer.rows, scene.start
    observer.look(state)
    nodes, held = np.zeros((2, len(lessons) + 1, len(seen.names)), bool)
    for moment, (step, as_good) in enumerate(lessons):
        nodes[moment, [rows[node] for node in as_good if node in rows]] = True
        held[moment, rows[step.object]] = step.target is not None
        state = apply(scene, state, step)
        observer.look(state, step)
    actions = [*(lesson.step.action for lesson in lessons), "Finish" if task.goals else "Refuse"]
    # Things that sound like what was asked for teach the most, so they are dropped less.
    fragility = np.where(seen.relevance > SAID, 0.5, 1).astype(np.float32)
    fragility[[0, *(rows[node] for node in needed)]] = 0
    return Example(seen, np.array([*map(CHOICES.index, actions)]), nodes, held, fragility)


def _shows_its_progress(task: Task, state: State) -> bool:
    """With one of two lamps off, only the history tells whether "the lamp" has been done."""
    for goal in task.goals:
        met = len(goal.meeting(task.scene, state))
        if goal.condition in _STATES and goal.count <= met < len(goal.things):
            return False
    return all(goal.lasting for goal in task.goals)


def _needed(task: Task, scene: Scene) -> list[int]:
    start = scene.start
    things = [*start.held, start.room]
    things += [node for lesson in task.lessons for node in lesson.step[1:] if node is not None]
    for goal in task.goals:
        things += goal.meeting(scene, start)[: goal.count] or goal.things[:1]
        things += goal.targets[:1]
    things += [host for node in things for host in scene.hosts(start, node)]
    things += [scene.room_of(start, node) for node in things]
    return [node for node in dict.fromkeys(things) if not scene[node].is_structure]
