"""From an utterance to its meaning, and to the module that is to reply."""

from modules.dialogue.understanding._module import Understanding

__all__ = ["Understanding"]
