"""Runs the detector on each picture that shows something new, and keeps its boxes."""

from modules.perception.regions._module import PictureRegions

__all__ = ["PictureRegions"]
