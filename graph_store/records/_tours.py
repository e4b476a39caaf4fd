"""Tours, their paths and their places."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from annotated_types import Interval, Len
from typing_extensions import TypedDict

from graph_store._vocabulary import NodeType
from graph_store.records._record import Figure, Id, Mark, Pair, Record, Time, Triple, Words

_Length = Annotated[float, Interval(gt=0, le=1e9)]
Basis = Literal["told", "tour", "odometry", "lost"]


class Intrinsics(TypedDict):
    width: _Length
    height: _Length
    fx: _Length
    fy: _Length
    cx: Figure
    cy: Figure


class TourRecord(Record, node_type=NodeType.TOUR):
    """A tour. Its content is its name."""

    ended_at: Time | None = None
    utc_offset: Annotated[int, Interval(gt=-86_400, lt=86_400)] | None = None
    """Seconds to add to UTC. None if its times are not times of day."""
    clock_changes: Sequence[Pair] = ()
    """To or from summer time: seconds into the tour, and the offset from then on."""
    camera: Intrinsics | None = None
    """In pixels."""
    simulated: bool = False
    topics: Mapping[str, str] = {}
    """Those that a bag was read from."""


class TourNumberRecord(Record, node_type=NodeType.TOUR_NUMBER):
    """The number by which people know a tour."""

    tour: Id
    number: int


class PositionRecord(Record, node_type=NodeType.POSITION):
    """A raw pose, in metres and radians. It is `in_location`."""

    x: Figure
    y: Figure
    yaw: Figure | None = None
    """The camera's, as are the next three."""
    z: Figure | None = None
    pitch: Figure | None = None
    roll: Figure | None = None
    ahead: Figure = 0.0
    """How far the camera is from the base, as is `left`."""
    left: Figure = 0.0
    base_yaw: Figure | None = None
    frame: str | int | None = None
    """It changes wherever odometry starts again."""


class Resumption(TypedDict):
    at: Time
    after: Time
    heading: Figure | None


class MovementRecord(Record, node_type=NodeType.MOVEMENT):
    """A turn or a straight stretch, such as "Turn left 75 degrees". It `follows` the one before."""

    index: int
    at: Pair
    degrees: Figure | None = None
    """Of a turn. Positive is to the left."""
    metres: Figure | None = None
    to: Pair | None = None
    next: Resumption | None = None
    """Where simplifying the path goes on."""


class GapRecord(Record, node_type=NodeType.GAP):
    """A stretch that is missing: `link`, `pause`, `disk`, `odometry` or `forgotten`."""

    ended_at: Time | None = None
    step_before: Figure = 0.0
    """The length of the step into a forgotten stretch."""
    spares_others: bool = False
    """What was forgotten bears on no other place."""


class AlignmentRecord(Record, node_type=NodeType.ALIGNMENT):
    """A tour's drift correction."""

    knots: Sequence[Annotated[Sequence[Any], Len(5, 5)]]
    """The time, x, y, turn and frame of each transform."""


class PlaceNameRecord(Record, node_type=NodeType.PLACE_NAME):
    """A name as it was given on entering a place."""


class LocationRecord(Record, node_type=NodeType.LOCATION):
    """A place. Its content is its name, and `same_as` merges it into another."""

    former_names: Sequence[Words] = ()
    named_by: str | None = None
    merged_into: Id | None = None


class VisitRecord(Record, node_type=NodeType.VISIT):
    """One stay in a place. It is `in_location`, and `follows` the one before."""

    location: Id | None
    ended_at: Time
    metres: Figure | None
    """None where there is no odometry to trust."""
    open: bool
    """It is the tour's last so far."""
    odometer: Figure = 0.0
    measured_until: Time | None = None
    forgotten: Figure = 0.0
    """Seconds that were erased from it."""
    is_blank: bool = False
    """Its totals were erased, and are to be worked out again."""


class MapRecord(Record, node_type=NodeType.MAP):
    """The map of a tour or, with its name as content, an imported one."""

    rooms: Sequence[Id] = ()
    spots: Annotated[Mapping[str, Sequence[Any]], Mark.ID] = {}
    """The place, point and heading of each node."""
    ways: Annotated[Sequence[Sequence[Any]], Mark.ID] = ()
    """Each has an origin, behaviour, target, points, landmarks, door, the corridor that it
    crosses, and whether a tour covered it."""
    basis: str = ""
    """A digest of what it was made from."""
    alignment: Id | None = None
    file: Annotated[Mapping[str, Any], Mark.WORDS] | None = None
    """The content of an imported map's file."""


class WhereaboutsRecord(Record, node_type=NodeType.WHEREABOUTS):
    """Where the robot is, in a tour's drift-corrected frame."""

    map: Id
    """The tour."""
    place: Id | None
    x: float | None
    y: float | None
    heading: float | None
    basis: Basis
    odometry: Triple | None = None
