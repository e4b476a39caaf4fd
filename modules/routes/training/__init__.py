"""Trains the route planners: `python -m modules.routes.training`."""

from modules.services.extras import require_checkout

require_checkout()
