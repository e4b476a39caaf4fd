"""Corrects a tour's map when it comes back to a known place. Positions stay raw."""

from modules.spatial.drift._module import Drift
from modules.spatial.drift._walk import Entry, Fix

__all__ = ["Drift", "Entry", "Fix"]
