"""Turns an utterance into a typed intent."""

from modules.dialogue.understanding._module import Understanding

__all__ = ["Understanding"]
