"""Wizard of Oz: a person answers in the robot's place."""

from modules.dialogue.wizard._module import Waiting, Wizard

__all__ = ["Waiting", "Wizard"]
