"""How what the robot senses is written in the graph, whether live or from a recording."""

from typing import Any

from agent.ingest.odometry import Reading
from agent.recordings import Camera, Moment, Pose
from graph_store import Change, Edge, Node, NodeType, Relation, node_id
from graph_store.records import GapRecord, ImageRecord, Intrinsics, PositionRecord, TourRecord


def reading_change(tour: Node, reading: Reading, **pose_attributes: Any) -> Change:
    """The moment in its odometry frame, after the gap that a dropout left."""
    moment, since = reading.moment, reading.missing_since
    if reading.frame:
        pose_attributes["frame"] = reading.frame
    change = observation_change(tour, moment, pose_attributes=pose_attributes)
    if since is not None:
        id = node_id(NodeType.GAP, tour.id, "link", round(since - tour.observed_at, 4))
        span = GapRecord(ended_at=moment.time).attributes
        change.nodes.append(
            Node(id, NodeType.GAP, "link", observed_at=since, tour=tour.id, attributes=span)
        )
    return change


def observation_change(
    tour: Node, moment: Moment, *, pose_attributes: dict[str, Any] | None = None
) -> Change:
    """The moment's position, picture and entities. Its place name is not included."""
    change = Change()

    def add(type: str, *key: str, **fields: Any) -> Node:
        id = node_id(type, tour.id, round(moment.time - tour.observed_at, 4), *key)
        change.nodes.append(Node(id, type, observed_at=moment.time, tour=tour.id, **fields))
        return change.nodes[-1]

    position = image = None
    if moment.pose:
        position = add(NodeType.POSITION, attributes=_stored(moment.pose) | (pose_attributes or {}))
    if moment.image:
        blobs = {"picture": change.attach(moment.image)}
        if moment.depth:
            blobs["depth"] = change.attach(moment.depth)
        marks = ImageRecord(simulated=True).attributes if TourRecord.of(tour).simulated else {}
        image = add(NodeType.IMAGE, blobs=blobs, attributes=marks)
        if position:
            change.edges.append(Edge(image.id, Relation.TAKEN_AT, position.id))
    for label, probability in sorted(moment.seen, key=lambda seen: -seen[1]):
        entity = add(NodeType.ENTITY, label, content=label, probability=probability)
        if image:
            change.edges.append(Edge(entity.id, Relation.IN, image.id))
    return change


def stored_camera(camera: Camera) -> Intrinsics:
    c = camera
    return Intrinsics(width=c.width, height=c.height, fx=c.fx, fy=c.fy, cx=c.cx, cy=c.cy)


def _stored(pose: Pose) -> dict[str, Any]:
    p = pose
    record = PositionRecord(
        x=p.x, y=p.y, yaw=p.yaw, z=p.z, pitch=p.pitch, roll=p.roll, base_yaw=p.base_yaw
    )
    values = record.attributes | {"ahead": p.ahead, "left": p.left}
    return {name: value for name, value in values.items() if value is not None}
