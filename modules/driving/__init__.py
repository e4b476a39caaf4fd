"""Drives the robot along ground that it has covered, and keeps track of where it is."""

from modules.driving._module import Driving
from modules.driving._pilot import Pilot
from modules.driving._stopping import HEARD_SOMEONE, TOLD_TO_STOP, says_stop

__all__ = ["HEARD_SOMEONE", "TOLD_TO_STOP", "Driving", "Pilot", "says_stop"]
