"""Courtesies, emergencies, qualified orders, and whatever is unsure or no other module takes."""

from modules.dialogue.conversation._module import Conversation

__all__ = ["Conversation"]
