"""The GNN-Transformer Task Planner of Jeong et al."""

from modules.tasks.gttp._planner import GttpPlanner

__all__ = ["GttpPlanner"]
