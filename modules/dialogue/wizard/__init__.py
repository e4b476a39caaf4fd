"""Wizard of Oz: a person answers in the robot's place."""

from modules.dialogue.wizard._module import PendingQuestion, Wizard

__all__ = ["PendingQuestion", "Wizard"]
