"""Asking the robot for poses and pictures while a tour is on."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from agent.daemon._tour_writer import AUTHOR, TourWriter
from agent.manager import Manager
from graph_store import Change, Node, NodeType, node_id
from graph_store.records import GapRecord, TourRecord, VisitRecord
from modules.protocols.robot import Odometer, Robot, RobotError
from modules.services.threads import closing_task

log = logging.getLogger(__name__)

_POSE_INTERVAL = 0.5


class Recorder:
    """A tour outlives the link to the robot. What was missed meanwhile is marked as a gap."""

    def __init__(
        self, manager: Manager, robot: Robot, interval: float, announce: Callable[[str], object]
    ) -> None:
        self._manager = manager
        self._robot = robot
        self._interval = interval
        self._announce = announce
        self._writer: TourWriter | None = None
        self._is_connected = False
        self._wake = asyncio.Event()
        self._lock, self._one_pose_at_a_time = asyncio.Lock(), asyncio.Lock()

    @property
    def tour(self) -> Node | None:
        return self._writer.tour if self._writer else None

    @property
    def is_paused(self) -> bool:
        return self._writer is not None and "pause" in self._writer.gaps

    @property
    def _recording(self) -> TourWriter | None:
        return None if self.is_paused else self._writer

    async def close_abandoned_tours(self) -> None:
        """A tour whose daemon was killed ends with the last thing that it recorded."""
        await self._manager.settle("places")
        graph, change = self._manager.view(), Change()
        for tour in graph.nodes(NodeType.TOUR):
            if tour.stamp.author == AUTHOR and TourRecord.of(tour).ended_at is None:
                last = graph.nodes(NodeType.VISIT, tour=tour.id, newest_first=True, limit=1)
                end = VisitRecord.of(last[0]).ended_at if last else tour.observed_at
                change.revisions.append(TourRecord.revise(tour, ended_at=end))
                change.revisions += [
                    GapRecord.revise(gap, ended_at=max(end, gap.observed_at))
                    for gap in graph.nodes(NodeType.GAP, tour=tour.id)
                    if GapRecord.of(gap).ended_at is None
                ]
        await self._manager.add(change, author=AUTHOR)

    async def start(self) -> None:
        id, now = node_id(NodeType.TOUR, uuid.uuid4().hex), time.time()
        attributes = TourRecord(utc_offset=time.localtime(now).tm_gmtoff).attributes
        tour = Node(id, NodeType.TOUR, "live", observed_at=now, tour=id, attributes=attributes)
        async with self._lock:
            await self._manager.add(Change([tour]), author=AUTHOR)
            self._writer = TourWriter(self._manager, tour, self._announce)
            await self._writer.set_gap("link", None if self._is_connected else now)
        await self._pose_for_touring()

    async def pause(self, is_paused: bool) -> None:
        async with self._lock:
            if self._writer:
                await self._writer.set_gap("pause", time.time() if is_paused else None)
        await self._pose_for_touring()

    async def end(self) -> None:
        async with self._lock:
            if self._writer:
                await self._writer.end()
                self._writer = None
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
                    if self._recording:
                        await self.record_one()
                        await asyncio.sleep(due - time.monotonic())
                    else:
                        await self._wake.wait()
        finally:
            self._is_connected = False

    async def mark_link_lost(self) -> None:
        async with self._lock:
            if self._writer:
                await self._writer.mark_link_lost()

    async def _pose_for_touring(self) -> None:
        if self._is_connected:
            try:
                await self._robot.set_touring(bool(self._recording))
            except RobotError as error:
                log.warning("cannot ready the robot for touring: %s", error)
        self._wake.set()

    async def record_one(self) -> None:
        """A picture, with the pose at which it was taken."""
        if not (writer := self._writer):
            return
        writer.since_shutter = []
        with writer.noting_a_full_disk():
            try:
                await self._record_pose()
                capture = await self._robot.capture()
            except RobotError as error:
                if "link" not in writer.gaps:
                    log.warning("the robot sends nothing: %s", error)
                await self.mark_link_lost()
                return
            async with self._lock:
                if writer := self._recording:
                    await writer.store_picture(
                        capture, joins_poses=isinstance(self._robot, Odometer)
                    )

    async def _record_poses(self) -> None:
        """At their own rate: on weak Wi-Fi a picture takes seconds, and corners would be cut."""
        while isinstance(self._robot, Odometer):
            await asyncio.sleep(_POSE_INTERVAL)
            with suppress(RobotError):  # The next picture marks the gap.
                await self._record_pose(only_if_moved=True)

    async def _record_pose(self, *, only_if_moved: bool = False) -> None:
        robot = self._robot
        if self._recording and isinstance(robot, Odometer) and "odometry" in robot.abilities:
            async with self._one_pose_at_a_time:
                capture = await robot.pose()
                async with self._lock:
                    writer = self._recording
                    if writer and (not only_if_moved or writer.has_moved(capture)):
                        with writer.noting_a_full_disk():
                            await writer.store_moment(capture)
