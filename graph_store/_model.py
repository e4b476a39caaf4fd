"""Nodes, edges and changes."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, make_dataclass
from json.encoder import encode_basestring_ascii
from typing import Any, TypeVar

T = TypeVar("T")
_EMPTY_DIGEST = hashlib.blake2b(digest_size=10)


def node_id(type: str, *key: object) -> str:
    """The id of the thing with this type and key, so that adding it twice does nothing."""
    digest = _EMPTY_DIGEST.copy()
    digest.update(f"[{', '.join(map(_as_json, key))}]".encode())
    return f"{type}:{digest.hexdigest()}"


def _as_json(part: object) -> str:
    """What `json.dumps` gives, without its cost of starting up for the usual parts."""
    if isinstance(part, str):
        return encode_basestring_ascii(part)
    return "null" if part is None else json.dumps(part)


def blob_name(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True, slots=True)
class Stamp:
    """What the store records about one revision of a node."""

    author: str
    inserted_at: float
    seq: int
    """The change that wrote it."""
    serial: int
    """Its place among all revisions of all nodes. Module cursors count in these."""
    revision: int
    depth: int
    """How many modules lie between it and the outside event that set them off."""
    retracted: bool


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    type: str
    content: str = ""
    probability: float = 1.0
    observed_at: float = field(kw_only=True)
    """When it happened, in seconds since the epoch."""
    tour: str | None = None
    conversation: str | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """JSON values."""
    blobs: Mapping[str, str] = field(default_factory=dict)
    """Names from `Change.attach`, by role."""
    derived_from: tuple[str, ...] = ()
    by_person: bool = False
    """A person's word, which inference cannot revise or retract."""
    stored: Stamp | None = field(default=None, compare=False, repr=False)

    @property
    def stamp(self) -> Stamp:
        if self.stored is None:
            raise ValueError(f"node {self.id} was not read from a store")
        return self.stored

    def derive(
        self, type: str, content: str = "", *, key: object = None, **attributes: Any
    ) -> "Node":
        """A node inferred from this one. Give a `key` to derive several of one type."""
        id, when = node_id(type, self.id, key), (self.observed_at, self.tour, self.conversation)
        return make_node(id, type, content, 1.0, *when, attributes, {}, (self.id,), False, None)


def _quick_maker(frozen: type[T]) -> Callable[..., T]:
    """It takes all fields in order. Filling an unfrozen twin is three times as fast."""
    names = [member.name for member in fields(frozen)]  # type: ignore[arg-type]
    twin = make_dataclass(frozen.__name__, names, slots=True, repr=False, eq=False)

    def make(*values: Any) -> T:
        made = twin(*values)
        made.__class__ = frozen
        return made  # type: ignore[no-any-return]

    return make


make_node, make_stamp = _quick_maker(Node), _quick_maker(Stamp)


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    relation: str
    target: str
    probability: float = 1.0
    by_person: bool = False


@dataclass(slots=True)
class Change:
    """What is committed together or not at all."""

    nodes: list[Node] = field(default_factory=list)
    """Added, unless the id has been used."""
    edges: list[Edge] = field(default_factory=list)
    revisions: list[Node] = field(default_factory=list)
    """Added, or written as the id's next revision if anything differs."""
    retracted_nodes: list[Node] = field(default_factory=list)
    """Taken back with their edges. Earlier states of the graph keep them."""
    retracted_edges: list[Edge] = field(default_factory=list)
    blobs: dict[str, bytes] = field(default_factory=dict)

    def attach(self, data: bytes) -> str:
        """Store `data` with this change, and return the name to put in `Node.blobs`."""
        name = blob_name(data)
        self.blobs[name] = data
        return name

    def extend(self, other: "Change") -> None:
        self.nodes += other.nodes
        self.edges += other.edges
        self.revisions += other.revisions
        self.retracted_nodes += other.retracted_nodes
        self.retracted_edges += other.retracted_edges
        self.blobs |= other.blobs
