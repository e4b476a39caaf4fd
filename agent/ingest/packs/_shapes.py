"""What a pack's nodes must be, beyond their records. One that was not would spoil every answer."""

from agent.ingest.packs._format import LEFT_BEHIND, is_note
from graph_store import FORGOTTEN, Node, NodeType
from graph_store.records import (
    AlignmentRecord,
    EntityRecord,
    MapRecord,
    MovementRecord,
    TourRecord,
    check_attributes,
)
from modules.protocols.limits import FARTHEST
from modules.services.wayfinding.layout import Layout

_DAY = 86_400
_DERIVED = (NodeType.REGIONS, NodeType.REVIEW, NodeType.VISIT, NodeType.OBJECT)
_NEEDED: dict[str, tuple[str, ...]] = {
    NodeType.TOUR: ("ended_at",),
    NodeType.FACT: ("source",),
    NodeType.VISIT: ("odometer",),
    NodeType.MAP: ("basis", "rooms", "spots", "ways"),
}


def check_shape(node: Node, tour: str) -> None:
    """Raises ValueError or TypeError."""
    if node.type in LEFT_BEHIND:
        raise ValueError(f"a pack may not hold this {node.type}")
    homes: dict[str, list[str | None]] = {NodeType.LOCATION: [None], NodeType.FACT: [None, tour]}
    if node.tour not in homes.get(node.type, [tour]) or (
        (node.type == NodeType.TOUR) != (node.id == tour)
    ):
        raise ValueError("it belongs to another tour")
    check_attributes(node)
    for name in _needed(node):
        if node.attributes.get(name) is None:
            raise ValueError(f"{name}: field required")
    is_derived = node.type in _DERIVED or _is_detection(node)
    if is_derived and not node.by_person and not node.derived_from:
        raise ValueError("it does not say what it was derived from")
    if node.type == NodeType.FACT and not is_note(node):
        raise ValueError("a pack may not hold this fact: its topic or source is not a note's")
    if node.type == NodeType.MAP:
        Layout.of(MapRecord.of(node))
    elif node.type == NodeType.TOUR:
        if any(abs(offset) >= _DAY for _, offset in TourRecord.of(node).clock_changes):
            raise ValueError("clock_changes: an offset is a day or more")
    elif node.type == NodeType.ALIGNMENT:
        for time, *transform, frame in AlignmentRecord.of(node).knots:
            is_near = abs(time) < 1e11 and max(map(abs, transform)) <= FARTHEST
            if not is_near or not isinstance(frame, str | int | None):
                raise ValueError("knots: one is out of range")


def _needed(node: Node) -> tuple[str, ...]:
    """The fields that its record lets other nodes lack."""
    if node.type == NodeType.MOVEMENT and MovementRecord.of(node).degrees is None:
        return "metres", "to"
    if node.type == NodeType.GAP and node.content == FORGOTTEN:
        return "ended_at", "step_before", "spares_others"
    if _is_detection(node):
        return "box", "evidence", "model", "is_best"
    return _NEEDED.get(node.type, ())


def _is_detection(node: Node) -> bool:
    return node.type == NodeType.ENTITY and EntityRecord.of(node).region is not None
