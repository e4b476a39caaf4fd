"""Merges entities into objects, each with a position and the place where it stands."""

from modules.perception.objects._inventory import pictures_showing
from modules.perception.objects._module import Objects

__all__ = ["Objects", "pictures_showing"]
