"""Makes the data for GTTP and trains it."""

from modules.services.extras import require_checkout
from modules.tasks.gttp.training._apartments import read_apartments
from modules.tasks.gttp.training._tasks import Task, make_tasks

__all__ = ["Task", "make_tasks", "read_apartments"]

require_checkout()
