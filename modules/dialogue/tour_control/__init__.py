"""Starting, pausing and ending tours by voice."""

from modules.dialogue.tour_control._module import TourControl

__all__ = ["TourControl"]
