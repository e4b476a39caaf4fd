"""Where the robot is: what was last written about it, or else where the latest tour ended."""

import time
from dataclasses import dataclass

from graph_store import GraphView, Memory, Node, NodeType, Tour, node_id, read_memory
from graph_store.records import (
    Basis,
    PlanRecord,
    PositionRecord,
    UtteranceRecord,
    WhereaboutsRecord,
)
from modules.protocols.alignment import Alignment
from modules.protocols.driving import is_from_afar
from modules.protocols.robot import Planar

_STAYS_FOR = 3600.0
"""Seconds for which a person is taken to be where they last walked to."""
_PLANS_SEARCHED = 10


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
    """A person's word, the end of a tour, its own motion since one of those, or none any more."""
    evidence: str | None = None
    """The id of the node that says so."""
    time: float = 0.0
    odometry: Planar | None = None
    """What a connected robot's wheels reported at that time."""

    @property
    def is_known(self) -> bool:
        """If not, the rest is where it last was."""
        return self.basis != "lost"

    @property
    def pose(self) -> Planar | None:
        if self.x is None or self.y is None or self.heading is None:
            return None
        return self.x, self.y, self.heading

    def to_node(self, cause: str | None = None) -> Node:
        record = WhereaboutsRecord(
            map=self.tour,
            place=self.place,
            x=self.x,
            y=self.y,
            heading=self.heading,
            basis=self.basis,
            odometry=self.odometry,
        )
        return Node(
            node_id(NodeType.WHEREABOUTS, self.time, self.basis),
            NodeType.WHEREABOUTS,
            observed_at=self.time,
            attributes=record.attributes,
            derived_from=tuple(filter(None, (cause, self.tour, self.place))),
        )


def read_whereabouts(graph: GraphView, memory: Memory | None = None) -> Whereabouts | None:
    """None before the first tour."""
    memory = memory or read_memory(graph)
    if not memory.tours:
        return None
    tour = memory.tours[-1]
    end = _end_of(tour, graph)
    for node in graph.nodes(NodeType.WHEREABOUTS, newest_first=True, limit=1):
        known = WhereaboutsRecord.of(node)
        is_newer = end is None or node.stamp.serial > graph.history(end.id)[0].stamp.serial
        if is_newer and any(each.id == known.map for each in memory.tours):
            place, wheels = memory.places.get(known.place or ""), known.odometry
            where = place.id if place else None, known.x, known.y, known.heading
            odometry = (wheels[0], wheels[1], wheels[2]) if wheels else None
            return Whereabouts(known.map, *where, known.basis, node.id, node.observed_at, odometry)
    last = tour.visits[-1]
    place_id = last.place.id if last.place else None
    if end is None or end.type != NodeType.POSITION:
        return Whereabouts(tour.id, place_id, basis="tour", evidence=last.id, time=last.end)
    raw, when = PositionRecord.of(end), end.observed_at
    x, y, _ = Alignment.of(graph, tour.id).apply(when, raw.x, raw.y, 0.0, raw.frame)
    heading = pose[2] if (pose := aligned_pose(graph, end)) else None
    odometry = None if raw.base_yaw is None else (raw.x, raw.y, raw.base_yaw)
    return Whereabouts(tour.id, place_id, x, y, heading, "tour", end.id, when, odometry)


def where_we_are(graph: GraphView, memory: Memory, conversation: str | None) -> Whereabouts | None:
    """Where the robot is, unless a plan has since sent this person somewhere without it."""
    robot = read_whereabouts(graph, memory)
    if robot is None or conversation is None:
        return robot
    robot = _as_said(graph, memory, conversation, robot)
    for plan in graph.nodes(
        NodeType.PLAN, conversation=conversation, newest_first=True, limit=_PLANS_SEARCHED
    ):
        walked = PlanRecord.of(plan).walked
        if walked and walked["time"] > max(robot.time, time.time() - _STAYS_FOR):
            place = memory.places.get(walked["place"])
            there = place.id if place else None
            return Whereabouts(robot.tour, there, evidence=plan.id, time=walked["time"])
    return robot


def aligned_pose(graph: GraphView, position: Node, *, of_camera: bool = False) -> Planar | None:
    """None if the position has no direction."""
    raw = PositionRecord.of(position)
    yaw = raw.yaw if of_camera or raw.base_yaw is None else raw.base_yaw
    if yaw is None:
        return None
    alignment = Alignment.of(graph, position.tour or "")
    return alignment.apply(position.observed_at, raw.x, raw.y, yaw, raw.frame)


def _as_said(
    graph: GraphView, memory: Memory, conversation: str, robot: Whereabouts
) -> Whereabouts:
    """Where the person said that they are. Whoever is with the robot goes along with it."""
    since = time.time() - _STAYS_FOR
    for reply in graph.nodes(
        NodeType.UTTERANCE, conversation=conversation, since=since, newest_first=True, limit=40
    ):
        if (said := UtteranceRecord.of(reply).walked) and (
            place := memory.places.get(said["place"])
        ):
            if said["time"] > robot.time or is_from_afar(graph.node(reply.derived_from[0])):
                return Whereabouts(robot.tour, place.id, evidence=reply.id, time=said["time"])
            break
    return robot


def _end_of(tour: Tour, graph: GraphView) -> Node | None:
    positions = graph.nodes(NodeType.POSITION, tour=tour.id, newest_first=True, limit=1)
    return positions[0] if positions else graph.node(tour.visits[-1].id)
