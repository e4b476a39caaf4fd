"""GTTP as a planner."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from modules.tasks.gttp._observe import Observer
from modules.tasks.gttp._selector import select_plan
from modules.tasks.gttp._texts import LONGEST, Texts, split
from modules.tasks.planning import Proposal
from modules.tasks.world import FLIPS, Goal, Scene, Step, run

if TYPE_CHECKING:
    from modules.tasks.gttp._policy import Policy

WEIGHTS = Path(__file__).with_name("model.safetensors")


class GttpPlanner:
    """Predicts one feasible step after another. It loads its models on first use."""

    name = "gttp"

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._weights = weights
        self._texts = Texts()
        self._lock = threading.Lock()
        self._policy: Policy | None = None

    def load(self) -> None:
        self._loaded()

    def plan(self, scene: Scene, text: str) -> Proposal:
        words = split(text)
        if not any(word.isalnum() for word in words):
            return Proposal(refusal="I heard no command.")
        if len(words) > LONGEST:
            return Proposal(refusal="That command is too long for me. Please give it in parts.")
        policy = self._loaded()
        observer = Observer(scene, words, self._texts)
        observer.look(scene.start)
        steps = select_plan(scene, observer, policy.follow(observer.seen))
        if isinstance(steps, str):
            return Proposal(refusal=steps)
        return Proposal(tuple(steps), tuple(effects(scene, steps)))

    def _loaded(self) -> "Policy":
        from modules.tasks.gttp._policy import Policy

        with self._lock:
            self._texts.load()
            self._policy = self._policy or Policy(self._weights, self._texts)
            return self._policy


def effects(scene: Scene, steps: Sequence[Step]) -> Iterator[Goal]:
    """What a plan leaves changed. GTTP predicts no goals, so these stand for them."""
    end, goals = run(scene, steps).state, []
    for step in steps:
        things = (step.object,)
        if step.target is not None:
            goals.append(
                Goal(things, "INSIDE" if step.action == "PutIn" else "ON_TOP", (step.target,))
            )
        elif step.action == "Grab":
            goals.append(Goal(things, "HELD"))
        elif step.action in FLIPS:
            goals.append(Goal(things, FLIPS[step.action].after))
        elif step is steps[-1]:
            goals.append(Goal(things, "REACHED"))
    for goal in dict.fromkeys(goals):
        if goal.is_met(scene, end) and not goal.is_met(scene, scene.start):
            yield goal
