"""The learned parser: the only part that reads a person's words."""

from modules.dialogue.understanding.parser._parser import Parser

__all__ = ["Parser"]
