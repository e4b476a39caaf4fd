"""The route planners, by name."""

from importlib import import_module

from graph_store import TourgraphError
from modules.routes.planning import Planner

DEFAULT = "walks"
_CLASSES = {"walks": "WalkPlanner", "rnet": "RNetPlanner"}
NAMES = tuple(_CLASSES)


def open_planner(name: str | None = None) -> Planner:
    """Loads no weights yet. No name, or "default", gives the default."""
    name = DEFAULT if name in (None, "default") else name
    if name not in _CLASSES:
        raise TourgraphError(f"unknown route planner {name!r}; use {' or '.join(NAMES)}")
    planner: Planner = getattr(import_module(f"modules.routes.{name}"), _CLASSES[name])()
    return planner
