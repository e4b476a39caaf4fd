"""The default planner: it scores every walk that the map allows against the words."""

from modules.routes.walks._planner import WalkPlanner

__all__ = ["WalkPlanner"]
