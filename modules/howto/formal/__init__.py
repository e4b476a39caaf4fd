"""Reads, solves and checks PDDL, and plans new tasks in the domains of a library."""

from modules.howto.formal._model import literals
from modules.howto.formal._planner import FormalPlanner
from modules.howto.formal._reader import fault_in, read_task
from modules.howto.formal._search import repair, search
from modules.howto.formal._syntax import PddlError
from modules.howto.formal._task import Task
from modules.howto.formal._validation import Verdict, validate

__all__ = [
    "FormalPlanner",
    "PddlError",
    "Task",
    "Verdict",
    "fault_in",
    "literals",
    "read_task",
    "repair",
    "search",
    "validate",
]
