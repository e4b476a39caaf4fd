"""The paper's method: the whole graph as text, and a language model that answers from it."""

from modules.responder._module import Responder

__all__ = ["Responder"]
