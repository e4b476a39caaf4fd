"""The daemon: it holds a store, drives a robot, and answers over HTTP."""

from agent.daemon._daemon import Daemon

__all__ = ["Daemon"]
