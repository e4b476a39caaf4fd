"""The paper's method: the whole graph as text, and a language model that answers from it."""

from modules.responder._module import Responder
from modules.responder._prompt import Style, opening

__all__ = ["Responder", "Style", "opening"]
