"""The knowledge graph: nodes and edges, their durable store, and views of them."""

from graph_store._check import check_store
from graph_store._errors import InvalidChangeError, StoreBusyError, StoreError, TourgraphError
from graph_store._export import EXPORT_FORMATS, export, to_networkx
from graph_store._memory import (
    CERTAIN,
    Memory,
    MemoryCache,
    Move,
    Place,
    Sighting,
    Tour,
    Turn,
    Visit,
    read_memory,
)
from graph_store._model import Change, Edge, Node, node_id
from graph_store._query import Measure, Visits
from graph_store._rdf import sparql, to_rdf
from graph_store._store import CACHE_FOLDER, Store
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType, Relation
from graph_store._writer import Receipt, Submission

__all__ = [
    "CACHE_FOLDER",
    "CERTAIN",
    "EXPORT_FORMATS",
    "Change",
    "Edge",
    "GraphView",
    "InvalidChangeError",
    "Measure",
    "Memory",
    "MemoryCache",
    "Move",
    "Node",
    "NodeType",
    "Place",
    "Receipt",
    "Relation",
    "Sighting",
    "Store",
    "StoreBusyError",
    "StoreError",
    "Submission",
    "Tour",
    "TourgraphError",
    "Turn",
    "Visit",
    "Visits",
    "check_store",
    "export",
    "node_id",
    "read_memory",
    "sparql",
    "to_networkx",
    "to_rdf",
]
