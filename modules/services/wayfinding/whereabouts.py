"""Where the robot is: what was last written about it, or else where the latest tour ended."""

from dataclasses import dataclass
from typing import Literal

from graph_store import GraphView, Memory, Node, NodeType, Tour, read_memory
from modules.protocols.alignment import Alignment

Basis = Literal["tour", "told", "odometry", "lost"]
"""The end of a tour, a person's word, its own motion since one of those, or none any more."""


@dataclass(frozen=True)
class Whereabouts:
    tour: str
    place: str | None
    """A location's id."""
    x: float | None = None
    """With `y` and `heading`, in the tour's drift-corrected frame. None without positions."""
    y: float | None = None
    heading: float | None = None
    """Radians. Also None when it was told a place, but not what it faces."""
    basis: Basis = "told"
    evidence: str | None = None
    """The id of the node that says so."""

    @property
    def is_known(self) -> bool:
        """If not, the rest is where it last was."""
        return self.basis != "lost"


def read_whereabouts(graph: GraphView, memory: Memory | None = None) -> Whereabouts | None:
    """None before the first tour."""
    memory = memory or read_memory(graph)
    if not memory.tours:
        return None
    tour = memory.tours[-1]
    end = _end_of(tour, graph)
    for node in graph.nodes(NodeType.WHEREABOUTS, newest_first=True, limit=1):
        said = node.attributes
        is_newer = end is None or node.stamp.serial > graph.history(end.id)[0].stamp.serial
        if is_newer and any(known.id == said["map"] for known in memory.tours):
            place = memory.places.get(said["place"])
            pose = said["x"], said["y"], said["heading"]
            return Whereabouts(said["map"], place and place.id, *pose, said["basis"], node.id)
    last = tour.visits[-1]
    place_id = last.place.id if last.place else None
    if end is None or end.type != NodeType.POSITION:
        return Whereabouts(tour.id, place_id, basis="tour", evidence=last.id)
    raw = end.attributes
    yaw = raw.get("base_yaw", raw.get("yaw"))
    x, y, heading = Alignment.of(graph, tour.id).apply(
        end.observed_at, raw["x"], raw["y"], yaw or 0.0, raw.get("frame")
    )
    return Whereabouts(tour.id, place_id, x, y, None if yaw is None else heading, "tour", end.id)


def _end_of(tour: Tour, graph: GraphView) -> Node | None:
    positions = graph.nodes(NodeType.POSITION, tour=tour.id, newest_first=True, limit=1)
    return positions[0] if positions else graph.node(tour.visits[-1].id)
