"""Choosing what belongs to a tour, and writing it to a file."""

import hashlib
import json
import os
import uuid
import zipfile
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path

from agent.editing.forgetting import Names, all_names
from agent.ingest.packs._format import (
    BLOBS,
    GRAPH,
    LEFT_BEHIND,
    MANIFEST,
    VERSION,
    Manifest,
    Pack,
    is_note,
)
from agent.ingest.packs._pictures import bare_picture, bare_png
from graph_store import (
    CERTAIN,
    Edge,
    GraphView,
    Node,
    NodeType,
    TourgraphError,
    blob_name,
    private_opener,
    read_places,
)
from graph_store.records import TourRecord, VisitRecord
from modules.protocols.vision import UnreadablePictureError
from modules.services.sight.vocabulary import PERSON, main_name

_CLEANERS = {"picture": bare_picture, "depth": bare_png}


def write_pack(graph: GraphView, tour_id: str, path: Path) -> Pack:
    """The file appears whole or not at all, and replaces none."""
    if path.exists():
        raise TourgraphError(f"{path} exists already; choose another name, or delete it")
    pack, sources = _without_metadata(graph, _choose(graph, tour_id, path))
    lines = b"".join([*map(_line, pack.nodes.values()), *map(_line, pack.edges)])
    digest = hashlib.sha256(lines).hexdigest()
    manifest = Manifest(version=VERSION, tour=tour_id, graph_sha256=digest)
    draft = path.with_name(f".{uuid.uuid4().hex}.unfinished")
    try:
        with open(draft, "xb", opener=private_opener) as file:
            with zipfile.ZipFile(file, "w") as archive:
                # A ZipInfo has no date, so the same tour gives the same bytes.
                archive.writestr(zipfile.ZipInfo(MANIFEST), manifest.model_dump_json())
                archive.writestr(zipfile.ZipInfo(GRAPH), lines, zipfile.ZIP_DEFLATED)
                for name in pack.blobs:
                    archive.writestr(zipfile.ZipInfo(BLOBS + name), _blob(graph, *sources[name]))
            file.flush()
            os.fsync(file.fileno())
        draft.rename(path)
    except OSError as error:
        raise TourgraphError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if draft.exists():
            draft.unlink()
    return pack


def _without_metadata(graph: GraphView, pack: Pack) -> tuple[Pack, dict[str, tuple[Node, str]]]:
    """A blob's name follows its bytes. Also gives the stored node and role behind each name.

    The blobs may not fit in memory, so they are made again when they are written.
    """
    nodes = {}
    sources: dict[str, tuple[Node, str]] = {}
    for node in pack.nodes.values():
        names = {role: blob_name(_blob(graph, node, role)) for role in node.blobs}
        sources |= {name: (node, role) for role, name in names.items()}
        nodes[node.id] = replace(node, blobs=names)
    return replace(pack, nodes=nodes), sources


def _blob(graph: GraphView, node: Node, role: str) -> bytes:
    data = graph.blob(node.blobs[role])
    try:
        return _CLEANERS[role](data) if role in _CLEANERS else data
    except (UnreadablePictureError, ValueError) as error:
        raise TourgraphError(f"cannot take the metadata out of {node.id}: {error}") from error


def _line(item: Node | Edge) -> bytes:
    names = (field.name for field in fields(item) if field.name not in ("conversation", "stored"))
    values = {"kind": type(item).__name__.lower(), **{name: getattr(item, name) for name in names}}
    return json.dumps(values, separators=(",", ":")).encode() + b"\n"


def _choose(graph: GraphView, tour_id: str, path: Path) -> Pack:
    tour = graph.node(tour_id)
    if tour is None or tour.type != NodeType.TOUR:
        raise TourgraphError(f"there is no tour {tour_id}")
    if TourRecord.of(tour).ended_at is None:
        raise TourgraphError(f"the tour {tour.content} has not ended; end it, or finish its import")
    own = [
        node
        for type in graph.types()
        if type not in LEFT_BEHIND and type != NodeType.FACT
        for node in graph.nodes(type, tour=tour_id)
        if node.by_person or node.conversation is None
    ]
    own = _founded(own)
    if not any(node.type == NodeType.VISIT for node in own):
        raise TourgraphError(f"the tour {tour.content} has no visit yet")
    locations = _locations(graph, own)
    chosen = [tour, *locations, *own, *_notes(graph, tour, locations, own)]
    ids = {node.id for node in chosen}
    # A correction comes without the turn that made it.
    nodes = {
        node.id: replace(
            node,
            tour=node.tour if node.tour == tour_id else None,
            conversation=None,
            derived_from=tuple(id for id in node.derived_from if id in ids),
        )
        for node in sorted(chosen, key=lambda node: (node is not tour, node.observed_at, node.id))
    }
    edges = [edge for id in nodes for edge in graph.edges(id) if edge.target in nodes]
    return Pack(path, nodes[tour_id], nodes, edges)


def _founded(nodes: list[Node]) -> list[Node]:
    """Without what was inferred from talk, or from something since taken back or lost."""
    while True:
        ids = {node.id for node in nodes}
        kept = [n for n in nodes if n.by_person or ids.issuperset(n.derived_from[:1])]
        if len(kept) == len(nodes):
            return kept
        nodes = kept


def _locations(graph: GraphView, own: list[Node]) -> list[Node]:
    """Those that were visited, and those that are merged with them."""
    places = read_places(graph)
    visited = {
        places.get(VisitRecord.of(n).location or "") for n in own if n.type == NodeType.VISIT
    }
    return [node for node in graph.nodes(NodeType.LOCATION) if places[node.id] in visited]


def _notes(graph: GraphView, tour: Node, locations: list[Node], own: list[Node]) -> Iterator[Node]:
    """Those given on the tour or about one of its places, and those only about a thing seen."""
    ids = {node.id for node in locations}
    here = [name for node in locations for name in all_names(node)]
    elsewhere = [
        name for n in graph.nodes(NodeType.LOCATION) if n.id not in ids for name in all_names(n)
    ]
    labels = {
        node.content
        for node in own
        if node.type in (NodeType.SIGHTING, NodeType.OBJECT) and node.probability >= CERTAIN
    }
    things = Names(label for label in labels if main_name(label) != PERSON)
    places, others = Names(here, elsewhere), Names(elsewhere)
    for note in filter(is_note, graph.nodes(NodeType.FACT)):
        is_about_a_thing = things.found_in(note.content) and not others.found_in(note.content)
        if note.tour == tour.id or places.found_in(note.content) or is_about_a_thing:
            yield note
