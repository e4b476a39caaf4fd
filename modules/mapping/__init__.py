"""A behavioural map of each tour."""

from modules.mapping._module import Mapping

__all__ = ["Mapping"]
