"""The GNN-Transformer Task Planner of Jeong et al."""

from modules.tasks.gttp._planner import WEIGHTS, GttpPlanner

__all__ = ["WEIGHTS", "GttpPlanner"]
