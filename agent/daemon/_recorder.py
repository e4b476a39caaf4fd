"""Recording a live tour."""

import asyncio
import logging
import math
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from agent.daemon._odometry import StuckOdometry
from agent.ingest.observations import reading_change
from agent.ingest.odometry import OdometryFilter, Reading
from agent.manager import Manager
from agent.recordings import Moment, Pose
from graph_store import Change, Node, NodeType, StoreError, node_id
from modules.protocols.robot import Capture, Odometer, Robot, RobotError
from modules.services.threads import closing_task

log = logging.getLogger(__name__)

AUTHOR = "robot"
_POSE_INTERVAL = 0.5
_MOVED = 0.02
"""Metres or radians. While it stands, only pictures get a pose."""
_STUCK = (
    "I can see that I am moving, but my wheels report nothing."
    " I will not know the distances for this part of the tour."
)


class Recorder:
    """A tour outlives the link to the robot. What was missed meanwhile is marked as a gap."""

    def __init__(
        self, manager: Manager, robot: Robot, interval: float, announce: Callable[[str], object]
    ) -> None:
        self.tour: Node | None = None
        self._manager = manager
        self._robot = robot
        self._interval = interval
        self._announce = announce
        self._gaps: dict[str, Node] = {}
        self._is_connected = False
        self._read_at = 0.0
        self._filter: OdometryFilter | None = None
        self._captures: dict[float, Capture] = {}
        """Of the moments that the filter holds."""
        self._since_shutter: list[tuple[Reading, Capture]] = []
        """What was stored since the latest picture was asked for."""
        self._stored_at = 0.0
        self._lost_since: float | None = None
        """When the last moment was stored, for as long as writing fails."""
        self._stuck = StuckOdometry()
        self._wake = asyncio.Event()
        self._lock, self._one_pose_at_a_time = asyncio.Lock(), asyncio.Lock()

    @property
    def is_paused(self) -> bool:
        return "pause" in self._gaps

    @property
    def _is_recording(self) -> bool:
        return bool(self.tour) and not self.is_paused

    async def close_abandoned_tours(self) -> None:
        """A tour whose daemon was killed ends with the last thing that it recorded."""
        await self._manager.settle("places")
        graph, change = self._manager.view(), Change()
        for tour in graph.nodes(NodeType.TOUR):
            if tour.stamp.author == AUTHOR and tour.attributes.get("ended_at") is None:
                last = graph.nodes(NodeType.VISIT, tour=tour.id, newest_first=True, limit=1)
                end = last[0].attributes["ended_at"] if last else tour.observed_at
                change.revisions.append(_with(tour, ended_at=end))
                change.revisions += [
                    _with(gap, ended_at=max(end, gap.observed_at))
                    for gap in graph.nodes(NodeType.GAP, tour=tour.id)
                    if gap.attributes.get("ended_at") is None
                ]
        await self._manager.add(change, author=AUTHOR)

    async def start(self) -> None:
        id, now = node_id(NodeType.TOUR, uuid.uuid4().hex), time.time()
        attributes = {"utc_offset": time.localtime(now).tm_gmtoff}
        tour = Node(id, NodeType.TOUR, "live", observed_at=now, tour=id, attributes=attributes)
        async with self._lock:
            await self._manager.add(Change([tour]), author=AUTHOR)
            self.tour, self._filter, self._stuck = tour, None, StuckOdometry()
            self._stored_at, self._read_at, self._lost_since = now, now, None
            await self._set_gap("link", None if self._is_connected else now)
        await self._pose_for_touring()

    async def pause(self, is_paused: bool) -> None:
        async with self._lock:
            await self._set_gap("pause", time.time() if is_paused else None)
        await self._pose_for_touring()

    async def end(self) -> None:
        async with self._lock:
            if self.tour:
                await self._end_frame(self.tour)
                await self._set_gap("disk", self._lost_since)
                for kind in list(self._gaps):
                    await self._set_gap(kind, None)
                ended = _with(self.tour, ended_at=time.time())
                await self._manager.add(Change(revisions=[ended]), author=AUTHOR)
                self.tour = None
        await self._pose_for_touring()

    async def obstacle(self) -> str:
        """What must be done before the robot can be pushed, as a sentence."""
        try:
            return await self._robot.obstacle_to_pushing() or ""
        except RobotError:
            return ""

    async def run(self) -> None:
        """Record for as long as one connection lasts."""
        self._is_connected = True
        try:
            await self._pose_for_touring()
            async with closing_task(self._record_poses()):
                while True:
                    due = time.monotonic() + self._interval
                    self._wake.clear()
                    if self._is_recording:
                        await self.record_one()
                        await asyncio.sleep(due - time.monotonic())
                    else:
                        await self._wake.wait()
        finally:
            self._is_connected = False

    async def mark_link_lost(self) -> None:
        async with self._lock:
            await self._set_gap("link", self._read_at if self._filter else time.time())

    async def _pose_for_touring(self) -> None:
        if self._is_connected:
            try:
                await self._robot.set_touring(self._is_recording)
            except RobotError as error:
                log.warning("cannot ready the robot for touring: %s", error)
        self._wake.set()

    async def record_one(self) -> None:
        """A picture, with the pose at which it was taken."""
        self._since_shutter = []
        with self._noting_a_full_disk():
            try:
                await self._record_pose()
                capture = await self._robot.capture()
            except RobotError as error:
                if "link" not in self._gaps:
                    log.warning("the robot sends nothing: %s", error)
                await self.mark_link_lost()
                return
            async with self._lock:
                if self.tour and not self.is_paused:
                    await self._store_picture(self.tour, capture)

    async def _record_poses(self) -> None:
        """At their own rate: on weak Wi-Fi a picture takes seconds, and corners would be cut."""
        while isinstance(self._robot, Odometer):
            await asyncio.sleep(_POSE_INTERVAL)
            with suppress(RobotError):  # The next picture marks the gap.
                await self._record_pose(only_if_moved=True)

    async def _record_pose(self, *, only_if_moved: bool = False) -> None:
        robot = self._robot
        if self._is_recording and isinstance(robot, Odometer) and "odometry" in robot.abilities:
            async with self._one_pose_at_a_time:
                capture, last = await robot.pose(), self._since_shutter[-1:]
                if only_if_moved and last and _apart(capture, last[0][1]) < _MOVED:
                    return
                async with self._lock:
                    if self.tour and not self.is_paused:
                        with self._noting_a_full_disk():
                            await self._store_moment(self.tour, capture)

    @contextmanager
    def _noting_a_full_disk(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            if self._lost_since is None:
                log.error("the tour is not being recorded: %s", error)
                self._lost_since = self._stored_at

    async def _store_moment(self, tour: Node, capture: Capture) -> None:
        if self._lost_since is not None:
            await self._set_gap("disk", self._lost_since)
        self._read_at = now = max(time.time(), self._read_at + 1e-3)
        self._filter = self._filter or OdometryFilter(frame=f"{now:.3f}")
        self._captures[now] = capture
        moment = Moment(now, _pose(capture), image=capture.image, depth=capture.depth)
        await self._store_readings(tour, self._filter.feed(moment))

    async def _end_frame(self, tour: Node) -> None:
        ended, self._filter = self._filter, None
        await self._store_readings(tour, ended.flush() if ended else [])

    async def _store_readings(self, tour: Node, readings: list[Reading]) -> None:
        stored = [(reading, self._captures.pop(reading.moment.time)) for reading in readings]
        for reading, capture in stored:
            base_yaw = capture.odometry and capture.odometry[2]
            await self._manager.add(reading_change(tour, reading, base_yaw=base_yaw), author=AUTHOR)
            self._stored_at = reading.moment.time
            self._since_shutter.append((reading, capture))

    async def _store_picture(self, tour: Node, capture: Capture) -> None:
        await self._set_gap("link", None)
        if capture.camera and not tour.attributes.get("camera"):
            tour = _with(tour, camera=capture.camera)
            await self._manager.add(Change(revisions=[tour]), author=AUTHOR)
            self.tour = tour
        near = [stored for stored in self._since_shutter if _apart(capture, stored[1]) < 1]
        if isinstance(self._robot, Odometer) and near:
            # A late picture joins the pose that is stored already, so the path never steps back.
            reading, _ = min(near, key=lambda stored: _apart(capture, stored[1]))
            moment = replace(reading.moment, image=capture.image, depth=capture.depth)
            change = reading_change(tour, replace(reading, moment=moment))
            await self._manager.add(change, author=AUTHOR)
        else:
            await self._store_moment(tour, capture)
        if self._lost_since is not None:
            await self._set_gap("disk", None)
            self._lost_since = None
            log.info("The tour is being recorded again.")
        await asyncio.to_thread(self._stuck.watch, capture, self._read_at)
        if self._stuck.since and "odometry" not in self._gaps:
            log.warning("the pictures change but the odometry does not")
            self._announce(_STUCK)
        await self._set_gap("odometry", self._stuck.since)

    async def _set_gap(self, kind: str, since: float | None) -> None:
        """Open the gap of this kind at `since`, or with None close it."""
        gap = self._gaps.get(kind)
        if self.tour and since is not None and not gap:
            id = node_id(NodeType.GAP, self.tour.id, kind, since)
            gap = Node(id, NodeType.GAP, kind, observed_at=since, tour=self.tour.id)
            await self._manager.add(Change([gap]), author=AUTHOR)
            self._gaps[kind] = gap
            if kind != "odometry":
                await self._end_frame(self.tour)  # The way taken meanwhile is unknown.
        elif since is None and gap:
            closed = _with(gap, ended_at=time.time())
            await self._manager.add(Change(revisions=[closed]), author=AUTHOR)
            del self._gaps[kind]


def _with(node: Node, **attributes: Any) -> Node:
    return replace(node, attributes={**node.attributes, **attributes})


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
