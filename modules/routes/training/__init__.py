"""Trains the route planners: `python -m modules.routes.training`."""

from modules.routes.training._buildings import random_building
from modules.routes.training._directions import Speaker
from modules.routes.training._examples import is_held_out, read_cases, with_too_many_doors
from modules.services.extras import require_checkout

__all__ = ["Speaker", "is_held_out", "random_building", "read_cases", "with_too_many_doors"]

require_checkout()
