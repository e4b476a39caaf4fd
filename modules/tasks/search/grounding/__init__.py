"""From a command's clauses to goals about particular things."""

from modules.tasks.search.grounding._command import goals_of

__all__ = ["goals_of"]
