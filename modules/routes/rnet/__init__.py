"""R-NET for behavioural navigation (Shrestha et al.), as `--planner rnet`."""

from modules.routes.rnet._planner import RNetPlanner

__all__ = ["RNetPlanner"]
