"""What a pack holds. It is a ZIP archive of a manifest, the graph as JSON lines, and blobs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from graph_store import Edge, Node, NodeType
from graph_store.records import FactRecord, Time
from modules.services.site import SITE_FILE

VERSION = 1
SUFFIX = ".tourpack"
MANIFEST, GRAPH, BLOBS = "tourgraph-pack.json", "graph.jsonl", "blobs/"

LEFT_BEHIND = frozenset(
    {NodeType.UTTERANCE, NodeType.HYPOTHESIS, NodeType.INTENT, NodeType.DRAFT, NodeType.PROPOSAL}
    | {NodeType.FINDING, NodeType.EXAMPLE, NodeType.PLAN, NodeType.ACTION, NodeType.OUTCOME}
    | {NodeType.STEP, NodeType.THING, NodeType.WHEREABOUTS, NodeType.FAULT, NodeType.ERASURE}
    | {NodeType.ALERT}
)
"""Talk and deeds. They are private, and in another store they could make its robot act."""

_Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_Word = Annotated[str, Field(min_length=1, max_length=1000)]
_Probability = Annotated[float, Field(ge=0, le=1)]


def is_note(fact: Node) -> bool:
    """Other facts belong to the site, and not to a tour."""
    record = FactRecord.of(fact)
    return record.topic == "note" and record.source != SITE_FILE


@dataclass(frozen=True)
class Pack:
    path: Path
    tour: Node
    nodes: dict[str, Node]
    """By id, the tour's own too."""
    edges: list[Edge]

    @property
    def blobs(self) -> list[str]:
        return sorted({name for node in self.nodes.values() for name in node.blobs.values()})


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Manifest(_Strict):
    version: int
    tour: _Word
    graph_sha256: _Digest


class NodeLine(_Strict):
    kind: Literal["node"]
    id: _Word
    type: _Word
    content: str
    probability: _Probability
    observed_at: Time
    tour: _Word | None
    attributes: dict[str, Any]
    blobs: dict[str, _Digest]
    derived_from: tuple[str, ...]
    by_person: bool


class EdgeLine(_Strict):
    kind: Literal["edge"]
    source: _Word
    relation: _Word
    target: _Word
    probability: _Probability
    by_person: bool
