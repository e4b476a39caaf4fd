"""Answers that are computed from the graph."""

from modules.answers._module import Answers

__all__ = ["Answers"]
