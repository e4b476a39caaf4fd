"""Small talk, open questions and rewording by a language model, checked against the graph."""

from modules.dialogue.phrasing._module import Phrasing

__all__ = ["Phrasing"]
