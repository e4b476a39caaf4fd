"""Graph to text."""

from verbalizer._parameters import CHOICES, Parameters, read_parameter_values
from verbalizer._prose import Traversal, verbalize
from verbalizer._triples import triples

__all__ = ["CHOICES", "Parameters", "Traversal", "read_parameter_values", "triples", "verbalize"]
