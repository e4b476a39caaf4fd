"""What the runtime notes about itself."""

from graph_store._vocabulary import NodeType
from graph_store.records._record import Record


class FaultRecord(Record, node_type=NodeType.FAULT):
    """A module's error."""

    module: str


class ErasureRecord(Record, node_type=NodeType.ERASURE):
    """Says that something was forgotten."""

    nodes: int
    """How many."""
    last_tour: int = 0
    """The highest number that a tour has had."""
