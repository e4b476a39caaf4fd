"""Graph to text."""

from verbalizer._extensions import Parameter, added_traversals
from verbalizer._parameters import CHOICES, Parameters, all_choices, read_parameter_values
from verbalizer._prose import Traversal, verbalize
from verbalizer._triples import triples

__all__ = [
    "CHOICES",
    "Parameter",
    "Parameters",
    "Traversal",
    "added_traversals",
    "all_choices",
    "read_parameter_values",
    "triples",
    "verbalize",
]
