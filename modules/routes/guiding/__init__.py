"""Taking people to places, following their directions, and giving the tour."""

from modules.routes.guiding._module import Routes

__all__ = ["Routes"]
