"""Tours whose moments are sent one by one, by a browser's camera or by another program."""

import base64
import binascii
import time
import uuid
from collections.abc import Callable
from dataclasses import astuple
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from agent.ingest.observations import reading_change, stored_camera
from agent.ingest.odometry import NEIGHBOURS, OdometryFilter, Reading
from agent.recordings import Camera, Moment, PictureError, Pose, checked_depth, checked_picture
from graph_store import Change, GraphView, Node, NodeType, TourgraphError, node_id
from graph_store.records import PositionRecord, TourRecord, VisitRecord
from modules.protocols.limits import FARTHEST, LONGEST_NAME, MOST_LABELS
from modules.protocols.places import place_key, place_name

AUTHOR = "api"
_Time = Annotated[
    float, Field(ge=0, lt=10**11, description="Seconds since the epoch. Now, if none.")
]
_Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NewTour(_Request):
    name: Annotated[str, Field(max_length=LONGEST_NAME)] = ""
    time: _Time | None = None
    camera: Camera | None = None

    def node(self) -> Node:
        id = node_id(NodeType.TOUR, uuid.uuid4().hex)
        start = time.time() if self.time is None else self.time
        camera = stored_camera(self.camera) if self.camera else None
        if camera and min(camera["width"], camera["height"], camera["fx"], camera["fy"]) <= 0:
            raise TourgraphError("camera: its width, height, fx and fy must be above 0")
        attributes = TourRecord(
            utc_offset=time.localtime(start).tm_gmtoff, camera=camera
        ).attributes
        name = self.name.strip() or "live"
        return Node(id, NodeType.TOUR, name, observed_at=start, tour=id, attributes=attributes)


class Observation(_Request):
    time: _Time | None = None
    pose: Pose | None = None
    place: _Name | None = Field(default=None, description="It holds until the next one.")
    image: str | None = Field(default=None, description="A picture, in base64.")
    depth: str | None = Field(default=None, description="A 16-bit PNG in millimetres, in base64.")
    seen: dict[_Name, Annotated[float, Field(gt=0, le=1)]] = Field(
        default={},
        max_length=MOST_LABELS,
        description="Labels and probabilities from another detector.",
    )


def observed(graph: GraphView, tour: Node, sent: Observation) -> Change:
    _check_is_sent(tour)
    when = time.time() if sent.time is None else sent.time
    if TourRecord.of(tour).ended_at is not None:
        raise TourgraphError("this tour has ended; start another")
    if when < tour.observed_at:
        raise TourgraphError("time: it is before the tour's start")
    if sent.place and not place_key(sent.place):
        raise TourgraphError("place: the name is empty")
    if sent.pose and any(abs(value or 0) > FARTHEST for value in astuple(sent.pose)):
        raise TourgraphError(f"pose: its values must lie within {FARTHEST:g} of zero")
    if sent.depth and not sent.image:
        raise TourgraphError("depth: it needs an image to go with")
    image = _decoded("image", sent.image, checked_picture)
    depth = _decoded("depth", sent.depth, checked_depth)
    moment = Moment(when, sent.pose, None, image, depth, tuple(sent.seen.items()))
    change = reading_change(tour, _reading(graph, tour, moment))
    if sent.place:
        change.revisions.append(place_name(tour.id, sent.place, when))
    return change


def _reading(graph: GraphView, tour: Node, moment: Moment) -> Reading:
    latest = graph.nodes(
        NodeType.POSITION, tour=tour.id, before=moment.time, newest_first=True, limit=NEIGHBOURS + 1
    )
    frame = PositionRecord.of(latest[0]).frame if latest else None
    poses = [(node.observed_at, PositionRecord.of(node)) for node in reversed(latest)]
    earlier = [Moment(when, Pose(p.x, p.y, p.yaw)) for when, p in poses if p.frame == frame]
    return OdometryFilter(frame).judge_at_once(earlier, moment)


def ending(graph: GraphView, tour: Node) -> Change:
    _check_is_sent(tour)
    last = graph.nodes(NodeType.VISIT, tour=tour.id, newest_first=True, limit=1)
    end = VisitRecord.of(last[0]).ended_at if last else tour.observed_at
    return Change(revisions=[TourRecord.revise(tour, ended_at=end)])


def _check_is_sent(tour: Node) -> None:
    if tour.stamp.author != AUTHOR:
        raise TourgraphError("this tour was not started through the API")


def _decoded(field: str, text: str | None, check: Callable[[bytes], bytes]) -> bytes | None:
    try:
        return check(base64.b64decode(text, validate=True)) if text else None
    except PictureError as error:
        raise TourgraphError(f"{field}: it {error}") from None
    except (binascii.Error, ValueError):
        raise TourgraphError(f"{field}: it is not base64") from None
