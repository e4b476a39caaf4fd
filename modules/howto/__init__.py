"""How-to requests: steps for a person to follow, planned from a library of procedures."""

from modules.howto.planner import Planner
from modules.howto.procedures import HowTo

__all__ = ["HowTo", "Planner"]
