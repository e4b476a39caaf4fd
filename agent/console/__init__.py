"""The web pages of the console and the tablet."""

from pathlib import Path

__all__ = ["STATIC"]

STATIC = Path(__file__).with_name("static")
