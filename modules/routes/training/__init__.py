"""Trains the route planners: `python -m modules.routes.training`."""
