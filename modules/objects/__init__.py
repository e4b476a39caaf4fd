"""Merges entities into objects, each with a position and the place where it stands."""

from modules.objects._inventory import pictures_showing
from modules.objects._module import Objects

__all__ = ["Objects", "pictures_showing"]
