"""The knowledge graph: nodes and edges, their durable store, and views of them."""

from graph_store._audience import Audience
from graph_store._backup import back_up
from graph_store._check import check_store
from graph_store._copy import copy_store
from graph_store._erase import CACHE_FOLDER, Erased, Erasure
from graph_store._errors import InvalidChangeError, StoreBusyError, StoreError, TourgraphError
from graph_store._export import EXPORT_FORMATS, export, to_networkx
from graph_store._holes import FORGOTTEN, Hole, read_holes
from graph_store._memory import MemoryCache, read_memory, read_places
from graph_store._model import Change, Edge, Node, blob_name, node_id
from graph_store._numbers import tour_number
from graph_store._permissions import PRIVATE_FILE, PRIVATE_FOLDER, private_opener, write_private
from graph_store._query import Measure, Visits
from graph_store._rdf import sparql, to_rdf
from graph_store._recover import Recovered, recover_store
from graph_store._selection import node_fields
from graph_store._store import Store, keep_blobs
from graph_store._tours import CERTAIN, Memory, Move, Place, Sighting, Tour, Turn, Visit
from graph_store._view import GraphView
from graph_store._vocabulary import NodeType, Relation
from graph_store._writer import Receipt, Submission

__all__ = [
    "CACHE_FOLDER",
    "CERTAIN",
    "EXPORT_FORMATS",
    "FORGOTTEN",
    "PRIVATE_FILE",
    "PRIVATE_FOLDER",
    "Audience",
    "Change",
    "Edge",
    "Erased",
    "Erasure",
    "GraphView",
    "Hole",
    "InvalidChangeError",
    "Measure",
    "Memory",
    "MemoryCache",
    "Move",
    "Node",
    "NodeType",
    "Place",
    "Receipt",
    "Recovered",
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
    "back_up",
    "blob_name",
    "check_store",
    "copy_store",
    "export",
    "keep_blobs",
    "node_fields",
    "node_id",
    "private_opener",
    "read_holes",
    "read_memory",
    "read_places",
    "recover_store",
    "sparql",
    "to_networkx",
    "to_rdf",
    "tour_number",
    "write_private",
]
