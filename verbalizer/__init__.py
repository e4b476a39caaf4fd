"""Graph to text."""

from verbalizer._parameters import Parameters, read_parameter_values
from verbalizer._prose import Traversal, verbalize
from verbalizer._triples import triples

__all__ = ["Parameters", "Traversal", "read_parameter_values", "triples", "verbalize"]
