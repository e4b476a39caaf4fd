"""Turns positions into forward moves and turns in place."""

from modules.spatial.path._module import Path

__all__ = ["Path"]
