"""What the product takes for granted in a node. One that lacked it would spoil every answer."""

from typing import Annotated, Any, Literal

from pydantic import Field

from agent.ingest.packs._format import LEFT_BEHIND, Strict, Time
from graph_store import FORGOTTEN, Node, NodeType
from graph_store.records import MapRecord
from modules.protocols.limits import FARTHEST
from modules.services.site import SITE_FILE
from modules.services.wayfinding.layout import Layout

_Size = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
_Length = Annotated[float, Field(gt=0, le=FARTHEST)]
_Box = Annotated[list[_Size], Field(min_length=4, max_length=4)]
_Offset = Annotated[float, Field(gt=-86_400, lt=86_400)]
_Frame = str | int | None


class _Camera(Strict):
    width: _Length
    height: _Length
    fx: _Length
    fy: _Length
    cx: _Size
    cy: _Size


class _Tour(Strict):
    ended_at: Time
    utc_offset: _Offset | None = None
    clock_changes: list[Annotated[tuple[_Size, _Offset], Field(strict=False)]] = Field(default=[])
    camera: _Camera | None = None
    topics: dict[str, str] | None = None


class _Position(Strict):
    x: _Size
    y: _Size
    yaw: _Size = 0
    z: _Size = 0
    pitch: _Size = 0
    roll: _Size = 0
    ahead: _Size = 0
    left: _Size = 0
    base_yaw: _Size | None = None
    frame: _Frame = None


class _Detection(Strict):
    box: _Box
    region: Annotated[int, Field(ge=0)]
    evidence: _Size
    model: str
    is_best: bool


class _Location(Strict):
    former_names: list[str] = Field(default=[])
    named_by: str | None = None


class _Visit(Strict):
    location: str | None
    open: bool
    ended_at: Time
    metres: _Size | None
    odometer: _Size
    measured_until: Time | None
    forgotten: _Size = 0


class _Sighting(Strict):
    visit: str = ""
    told_by: str = ""


class _Object(_Sighting):
    visit: str
    image: str
    box: _Box
    views: int
    position: Annotated[list[_Size], Field(min_length=3, max_length=3)] = Field(default=[])
    size: list[_Size] = Field(default=[])


class _Review(Strict):
    gain: _Size


class _Resumption(Strict):
    at: Time
    after: Time
    heading: _Size | None


class _Movement(Strict):
    index: int
    at: Annotated[list[_Size], Field(min_length=2, max_length=2)]
    next: _Resumption | None = None


class _Turn(_Movement):
    degrees: _Size


class _Move(_Movement):
    metres: _Size
    to: Annotated[list[_Size], Field(min_length=2, max_length=2)]


class _Gap(Strict):
    ended_at: Time | None = None


class _Hole(Strict):
    ended_at: Time
    step_before: _Size
    spares_others: bool


class _Alignment(Strict):
    knots: list[Annotated[tuple[Time, _Size, _Size, _Size, _Frame], Field(strict=False)]]


class _Map(Strict):
    basis: str
    rooms: list[str]
    spots: dict[str, list[Any]]
    ways: list[list[Any]]


class _Note(Strict):
    topic: Literal["note"]
    value: str
    source: str
    place: str = ""


_SHAPES: dict[str, type[Strict]] = {
    NodeType.TOUR: _Tour,
    NodeType.POSITION: _Position,
    NodeType.LOCATION: _Location,
    NodeType.VISIT: _Visit,
    NodeType.SIGHTING: _Sighting,
    NodeType.OBJECT: _Object,
    NodeType.REVIEW: _Review,
    NodeType.ALIGNMENT: _Alignment,
    NodeType.MAP: _Map,
    NodeType.FACT: _Note,
}
_DERIVED = (NodeType.REGIONS, NodeType.REVIEW, NodeType.VISIT, NodeType.OBJECT)


def check_shape(node: Node, tour: str) -> None:
    """Raises ValueError or TypeError."""
    if node.type in LEFT_BEHIND or node.attributes.get("source") == SITE_FILE:
        raise ValueError(f"a pack may not hold this {node.type}")
    homes: dict[str, list[str | None]] = {NodeType.LOCATION: [None], NodeType.FACT: [None, tour]}
    if node.tour not in homes.get(node.type, [tour]) or (
        (node.type == NodeType.TOUR) != (node.id == tour)
    ):
        raise ValueError("it belongs to another tour")
    shape = _shape_of(node)
    if shape:
        shape.model_validate(node.attributes)
    is_derived = node.type in _DERIVED or shape is _Detection
    if is_derived and not node.by_person and not node.derived_from:
        raise ValueError("it does not say what it was derived from")
    if node.type == NodeType.MAP:
        Layout.of(MapRecord.of(node))


def _shape_of(node: Node) -> type[Strict] | None:
    if node.type == NodeType.MOVEMENT:
        return _Turn if "degrees" in node.attributes else _Move
    if node.type == NodeType.GAP:
        return _Hole if node.content == FORGOTTEN else _Gap
    if node.type == NodeType.ENTITY and "region" in node.attributes:
        return _Detection
    return _SHAPES.get(node.type)
