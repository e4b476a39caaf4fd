"""A behavioural map of each tour."""

from modules.spatial.mapping._module import Mapping

__all__ = ["Mapping"]
