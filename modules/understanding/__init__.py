"""Turns an utterance into a typed intent."""

from modules.understanding._module import Understanding

__all__ = ["Understanding"]
