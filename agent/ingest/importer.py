"""Adding a recording to the graph. Ids come from the recording, so doing it again adds nothing."""

import asyncio
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from agent.ingest.limits import within_limits
from agent.ingest.observations import reading_change, stored_camera
from agent.ingest.odometry import Fault, OdometryFilter, Reading
from agent.manager import Manager
from agent.recordings import Problem, Recording, RecordingError
from graph_store import Change, GraphView, Hole, Node, NodeType, node_id, read_holes
from graph_store.records import TourRecord
from modules.protocols.places import place_name
from modules.services.threads import in_thread

AUTHOR = "import"
_MOMENTS_PER_CHANGE, _BYTES_PER_CHANGE = 500, 8_000_000
_FAULTS: dict[Fault, str] = {
    "outlier": "the pose is far from those around it, and was left out",
    "restart": "the odometry starts again; the jump is not counted as distance",
    "dropout": "the odometry comes back after a dropout; the way meanwhile is not counted",
}


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int | None


@dataclass(frozen=True)
class Imported:
    tour: str
    is_new: bool
    """False if the store already had all of it."""


async def import_recording(
    manager: Manager,
    recording: Recording,
    report: Callable[[Progress | Problem], None] = lambda _: None,
) -> Imported:
    """Return when every module has finished with the tour."""
    recording = within_limits(recording)
    first_seq, items = manager.view().seq, _readings(recording)
    tour: Node | None = None
    shift = ended_at = 0.0
    done, stored_until, holes = 0, -math.inf, list[Hole]()
    while chunk := await in_thread(lambda: _next_chunk(items)):
        change = Change()
        for item in chunk:
            if isinstance(item, Problem):
                report(item)
                continue
            if tour is None:
                tour = await _start_tour(manager, recording, item.moment.time)
                # A time without a zone is another instant on a host in another zone.
                shift = tour.observed_at - item.moment.time
                if recording.topics:
                    # Another reading of a bag picks other messages, which would double the tour.
                    stored_until = _stored_until(manager.view(), tour)
                    holes = read_holes(manager.view(), tour.id)
            moment, since = replace(item.moment, time=item.moment.time + shift), item.missing_since
            since = None if since is None else since + shift
            if moment.time > stored_until or any(moment.time in hole for hole in holes):
                reading = replace(item, moment=moment, missing_since=since)
                change.extend(reading_change(tour, reading))
            if moment.place:
                name = place_name(tour.id, moment.place, moment.time)
                before = manager.view().history(name.id)
                if not before or before[-1].stamp.author == AUTHOR:
                    change.revisions.append(name)
            ended_at, done = moment.time, done + 1
        await manager.add(change, author=AUTHOR)
        report(Progress("Reading", done, recording.length))
    if tour is None:
        raise RecordingError(f"{recording.name} holds nothing that can be imported")
    report(Progress("Reading", done, done))
    if TourRecord.of(tour).ended_at is None:
        ended = TourRecord.revise(tour, ended_at=ended_at)
        await manager.add(Change(revisions=[ended]), author=AUTHOR)
    await wait_for_modules(manager, report)
    return Imported(tour.id, manager.view().seq > first_seq)


def _stored_until(graph: GraphView, tour: Node) -> float:
    if TourRecord.of(tour).ended_at is not None:
        return math.inf
    types = NodeType.POSITION, NodeType.IMAGE
    latest = (graph.nodes(type, tour=tour.id, newest_first=True, limit=1) for type in types)
    return max((nodes[0].observed_at for nodes in latest if nodes), default=-math.inf)


def _readings(recording: Recording) -> Iterator[Reading | Problem]:
    odometry, start, last_fault = OdometryFilter(), None, None

    def filtered() -> Iterator[Reading | Problem]:
        for item in recording.read():
            yield from [item] if isinstance(item, Problem) else odometry.feed(item)
        yield from odometry.flush()

    for item in filtered():
        if isinstance(item, Reading):
            start = item.moment.time if start is None else start
            if item.fault and item.fault != last_fault:
                yield Problem(f"{item.moment.time - start:.1f} s in", _FAULTS[item.fault])
            if item.fault or item.moment.pose:
                last_fault = item.fault
        yield item


def _next_chunk(items: Iterator[Reading | Problem]) -> list[Reading | Problem]:
    chunk: list[Reading | Problem] = []
    size = 0
    for item in items:
        chunk.append(item)
        if isinstance(item, Reading):
            size += len(item.moment.image or b"") + len(item.moment.depth or b"")
        if len(chunk) >= _MOMENTS_PER_CHANGE or size >= _BYTES_PER_CHANGE:
            break
    return chunk


async def _start_tour(manager: Manager, recording: Recording, time: float) -> Node:
    record = TourRecord(
        utc_offset=recording.utc_offset,
        clock_changes=[list(change) for change in recording.clock_changes],
        camera=stored_camera(recording.camera) if recording.camera else None,
        simulated=recording.simulated,
    )
    id, name = node_id(NodeType.TOUR, recording.fingerprint), recording.name
    tour = Node(id, NodeType.TOUR, name, observed_at=time, tour=id, attributes=record.attributes)
    if recording.topics:
        tour = TourRecord.revise(tour, topics=dict(recording.topics))
    await manager.add(Change([tour]), author=AUTHOR)
    return await manager.wait_for(id)


async def wait_for_modules(manager: Manager, report: Callable[[Progress], None]) -> None:
    settled = asyncio.create_task(manager.catch_up())
    total = 0
    try:
        while True:
            waiting = sum(s.backlog for s in manager.status() if s.name == "regions")
            if total := max(total, waiting):
                report(Progress("Looking at pictures", total - waiting, total))
            if settled.done():
                return settled.result()
            await asyncio.wait([settled], timeout=0.5)
    finally:
        settled.cancel()
