"""Talking a person through a procedure, step by step."""

from modules.howto.coaching._module import Coach
from modules.howto.coaching._thinking import Thinker

__all__ = ["Coach", "Thinker"]
