"""Scenes, goals, and the one set of rules that planners, checks and simulation share."""

from modules.tasks.world._goals import Goal, unmet
from modules.tasks.world._names import spoken_name
from modules.tasks.world._reading import read_scene, scene_from
from modules.tasks.world._rules import (
    ACTIONS,
    FLIPS,
    TREATMENTS,
    Step,
    apply,
    describe,
    feasible_steps,
    obstacle,
    treatment,
)
from modules.tasks.world._running import Run, relied_on, run
from modules.tasks.world._scene import Scene, State, Thing

__all__ = [
    "ACTIONS",
    "FLIPS",
    "TREATMENTS",
    "Goal",
    "Run",
    "Scene",
    "State",
    "Step",
    "Thing",
    "apply",
    "describe",
    "feasible_steps",
    "obstacle",
    "read_scene",
    "relied_on",
    "run",
    "scene_from",
    "spoken_name",
    "treatment",
    "unmet",
]
