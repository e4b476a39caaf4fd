"""The paper's method: the whole graph as text, and a language model that answers from it."""

from modules.dialogue.responder._module import Responder
from modules.dialogue.responder._prompt import Style, opening

__all__ = ["Responder", "Style", "opening"]
