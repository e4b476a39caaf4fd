"""Corrects a tour's map when it comes back to a known place. Positions stay raw."""

from modules.spatial.drift._module import Drift

__all__ = ["Drift"]
