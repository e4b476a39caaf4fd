"""Robots behind the `Robot` protocol, and a stand-in Pepper for work without one."""

from agent.robots._open import open_robot
from agent.robots._route import route_to
from agent.robots.stand_in import StandIn

__all__ = ["StandIn", "open_robot", "route_to"]
