"""The planners by name."""

from graph_store import TourgraphError
from modules.tasks.planning import Planner

PLANNERS = ("search", "gttp")


def open_planner(name: str = "search") -> Planner:
    if name == "search":
        from modules.tasks.search import SearchPlanner

        return SearchPlanner()
    if name == "gttp":
        from modules.tasks.gttp import GttpPlanner

        return GttpPlanner()
    raise TourgraphError(f"There is no planner {name!r}. Choose {' or '.join(PLANNERS)}.")
