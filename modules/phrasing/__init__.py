"""Small talk, open questions and rewording by a language model, checked against the graph."""

from modules.phrasing._module import Phrasing

__all__ = ["Phrasing"]
