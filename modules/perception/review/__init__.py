"""Takes a second look at a finished tour's objects, before the robot speaks of them unasked."""

from modules.perception.review._module import Review

__all__ = ["Review"]
