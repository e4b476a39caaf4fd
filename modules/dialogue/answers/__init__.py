"""Answers that are computed from the graph."""

from modules.dialogue.answers._module import Answers

__all__ = ["Answers"]
