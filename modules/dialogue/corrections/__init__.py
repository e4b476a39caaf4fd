"""What people tell the robot: corrections, news, notes and names."""

from modules.dialogue.corrections._module import Corrections

__all__ = ["Corrections"]
