"""The default planner: goals read from the command, then a search over the rules."""

from modules.tasks.search._planner import SearchPlanner, replan

__all__ = ["SearchPlanner", "replan"]
