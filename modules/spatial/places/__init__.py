"""Turns place names into locations and visits, and keeps each visit's totals."""

from modules.spatial.places._module import Places

__all__ = ["Places"]
