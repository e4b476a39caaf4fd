"""A stand-in Pepper: real qi services on loopback, which can misbehave on order."""

from agent.robots.stand_in._handle import StandIn
from agent.robots.stand_in._serve import serve_stand_in
from agent.robots.stand_in._state import FAULTS, Fault, Sound, Speech, State

__all__ = ["FAULTS", "Fault", "Sound", "Speech", "StandIn", "State", "serve_stand_in"]
