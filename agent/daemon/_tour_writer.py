"""Writing one live tour: its poses, pictures and gaps."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from agent.daemon._odometry import StuckOdometry
from agent.ingest.observations import reading_change
from agent.ingest.odometry import OdometryFilter, Reading
from agent.manager import Manager
from agent.recordings import Moment, Pose
from graph_store import Change, Node, NodeType, StoreError, node_id
from graph_store.records import GapRecord, TourRecord
from modules.protocols.robot import Capture

log = logging.getLogger(__name__)

AUTHOR = "robot"
_MOVED = 0.02
"""Metres or radians. While it stands, only pictures get a pose."""
_STUCK = (
    "I can see that I am moving, but my wheels report nothing."
    " I will not know the distances for this part of the tour."
)


class TourWriter:
    def __init__(self, manager: Manager, tour: Node, announce: Callable[[str], object]) -> None:
        self.tour = tour
        self.gaps: dict[str, Node] = {}
        """The open ones, by kind."""
        self.since_shutter: list[tuple[Reading, Capture]] = []
        """What was stored since the latest picture was asked for."""
        self._manager = manager
        self._announce = announce
        self._read_at, self._stored_at = 0.0, tour.observed_at
        self._filter: OdometryFilter | None = None
        self._captures: dict[float, Capture] = {}
        """Of the moments that the filter holds."""
        self._lost_since: float | None = None
        """When the last moment was stored, for as long as writing fails."""
        self._stuck = StuckOdometry()

    def has_moved(self, capture: Capture) -> bool:
        return not self.since_shutter or _apart(capture, self.since_shutter[-1][1]) >= _MOVED

    async def mark_link_lost(self) -> None:
        await self.set_gap("link", self._read_at if self._filter else time.time())

    async def end(self) -> None:
        await self._end_frame()
        await self.set_gap("disk", self._lost_since)
        for kind in list(self.gaps):
            await self.set_gap(kind, None)
        ended = TourRecord.revise(self.tour, ended_at=time.time())
        await self._manager.add(Change(revisions=[ended]), author=AUTHOR)

    @contextmanager
    def noting_a_full_disk(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            if self._lost_since is None:
                log.error("the tour is not being recorded: %s", error)
                self._lost_since = self._stored_at

    async def store_moment(self, capture: Capture) -> None:
        if self._lost_since is not None:
            await self.set_gap("disk", self._lost_since)
        self._read_at = now = max(time.time(), self.tour.observed_at, self._read_at + 1e-3)
        self._filter = self._filter or OdometryFilter(frame=f"{now:.3f}")
        self._captures[now] = capture
        moment = Moment(now, _pose(capture), image=capture.image, depth=capture.depth)
        await self._store_readings(self._filter.feed(moment))

    async def _end_frame(self) -> None:
        ended, self._filter = self._filter, None
        await self._store_readings(ended.flush() if ended else [])

    async def _store_readings(self, readings: list[Reading]) -> None:
        stored = [(reading, self._captures.pop(reading.moment.time)) for reading in readings]
        for reading, capture in stored:
            base_yaw = capture.odometry and capture.odometry[2]
            await self._add(reading_change(self.tour, reading, base_yaw=base_yaw), capture)
            self._stored_at = reading.moment.time
            self.since_shutter.append((reading, capture))

    async def _add(self, change: Change, capture: Capture) -> None:
        """The camera is committed with its first picture, so that a crash keeps both or neither."""
        tour = self.tour
        if capture.camera and not TourRecord.of(tour).camera:
            tour = TourRecord.revise(tour, camera=capture.camera)
            change = replace(change, revisions=[*change.revisions, tour])
        await self._manager.add(change, author=AUTHOR)
        self.tour = tour

    async def store_picture(self, capture: Capture, *, joins_poses: bool) -> None:
        await self.set_gap("link", None)
        near = [stored for stored in self.since_shutter if _apart(capture, stored[1]) < 1]
        if joins_poses and near:
            # A late picture joins the pose that is stored already, so the path never steps back.
            reading, _ = min(near, key=lambda stored: _apart(capture, stored[1]))
            moment = replace(reading.moment, image=capture.image, depth=capture.depth)
            change = reading_change(self.tour, replace(reading, moment=moment))
            await self._add(change, capture)
        else:
            await self.store_moment(capture)
        if self._lost_since is not None:
            await self.set_gap("disk", None)
            self._lost_since = None
            log.info("The tour is being recorded again.")
        await asyncio.to_thread(self._stuck.watch, capture, self._read_at)
        if self._stuck.since and "odometry" not in self.gaps:
            log.warning("the pictures change but the odometry does not")
            self._announce(_STUCK)
        await self.set_gap("odometry", self._stuck.since)

    async def set_gap(self, kind: str, since: float | None) -> None:
        """Open the gap of this kind at `since`, or with None close it."""
        gap = self.gaps.get(kind)
        if since is not None and not gap:
            id = node_id(NodeType.GAP, self.tour.id, kind, since)
            gap = Node(id, NodeType.GAP, kind, observed_at=since, tour=self.tour.id)
            await self._manager.add(Change([gap]), author=AUTHOR)
            self.gaps[kind] = gap
            if kind != "odometry":
                await self._end_frame()  # The way taken meanwhile is unknown.
        elif since is None and gap:
            closed = GapRecord.revise(gap, ended_at=time.time())
            await self._manager.add(Change(revisions=[closed]), author=AUTHOR)
            del self.gaps[kind]


def _apart(one: Capture, other: Capture) -> float:
    """Metres and radians, added up."""
    first, second = _pose(one), _pose(other)
    if first is None or second is None:
        return 0.0
    turn = math.remainder((first.yaw or 0.0) - (second.yaw or 0.0), math.tau)
    return math.hypot(first.x - second.x, first.y - second.y) + abs(turn)


def _pose(capture: Capture) -> Pose | None:
    """Its yaw is the camera's, so that what is seen gets the head's direction."""
    if capture.odometry is None:
        return None
    x, y, yaw = capture.odometry
    turn, pitch, height = capture.head or (0.0, None, None)
    return Pose(x, y, math.remainder(yaw + turn, math.tau), z=height, pitch=pitch)
