"""Pepper with NAOqi 2.5 or 2.9, through `qi`."""

from agent.robots.pepper._robot import Pepper

__all__ = ["Pepper"]
