"""Driving between all places of real tours: `python -m benchmarks.driving [--sweep]`.

The stand-in's true pose is the judge. A drive has reached its place if the tour's nearest position
lies in that place, within a metre. It is on track if it never got further than that from the path.
"""

import argparse
import asyncio
import math
import random
import statistics
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import Any, cast

from shapely import LineString, Point

from agent import Manager, import_recording
from agent.recordings import open_recording
from agent.robots import StandIn, open_robot
from agent.robots.stand_in._base import Base, planar
from agent.robots.stand_in._scenes import Building, Tour
from agent.robots.stand_in._slip import Slip
from agent.robots.stand_in._state import Fault
from benchmarks.common import SHARED, print_table
from graph_store import Change, MemoryCache, Node, NodeType, Store, Visits, node_id
from graph_store.records import OutcomeRecord, PositionRecord
from modules.driving import Driving, Pilot
from modules.protocols.alignment import Alignment
from modules.protocols.channel import Channel
from modules.protocols.driving import Goal, drive_request
from modules.protocols.plans import new_plan, outcome_id
from modules.protocols.robot import Planar, Wheels
from modules.services.threads import closing_task
from modules.services.wayfinding.whereabouts import Whereabouts
from modules.spatial.drift import Drift
from modules.spatial.places import Places

NEAR = 1.0
TOURS = ("freiburg", "ljubljana")
SWEEP = (0, 1, 2, 3, 5)
BY_EYE = (0.2, math.radians(3))
"""Standard deviations of a pose that is given by a click on the map."""


class BareWheels:
    """The stand-in's base without qi and without waiting, for many drives in little time."""

    def __init__(self, scene: Tour | Building) -> None:
        self.faults: set[Fault] = set()
        self.base = Base(scene, math.inf, self.faults)

    @property
    def pose(self) -> Planar:
        return planar(self.base.now()[2])

    def put(self, x: float, y: float, yaw: float) -> None:
        self.base.put(x, y, yaw)

    def slip(self, level: float, seed: int) -> None:
        self.base.slip = Slip(level, seed)

    async def odometry(self) -> Planar:
        return self.base.now()[3]

    async def set_driving(self, driving: bool) -> None:
        pass

    async def obstacle_to_driving(self) -> str | None:
        return None

    async def move(self, step: Planar, speed: float) -> bool | None:
        return self.base.drive(*step, speed) is None


class Rig:
    """The driving module over a store, with a requester that only asks and waits."""

    def __init__(self, manager: Manager, pilot: Pilot) -> None:
        self.manager, self.pilot = manager, pilot
        self.tour = pilot.reckoning.memory.read(manager.view()).tours[-1]

    async def click(self, pose: Planar) -> None:
        odometry, now = await self.pilot.odometry(), time.time()
        told = Whereabouts(self.tour.id, None, *pose, time=now, odometry=odometry)
        await self.manager.add(Change([told.to_node()]))
        await self.manager.settle()

    async def request(self, goal: Goal, *, answers: bool = False, **options: Any) -> Node:
        said = Node(
            node_id(NodeType.UTTERANCE, uuid.uuid4().hex),
            NodeType.UTTERANCE,
            observed_at=time.time(),
            conversation="drives",
            attributes=options.pop("said", {}),
        )
        plan = new_plan(said, "requester", "go there")
        change = drive_request(
            plan, 0, "go there", goal, answering=said if answers else None, **options
        )
        change.extend(Change([said, plan]))
        await self.manager.add(change)
        return change.nodes[0]

    async def drive(self, goal: Goal) -> Node:
        request = await self.request(goal, is_agreed=True)
        return await self.manager.wait_for(outcome_id(request.id))


@asynccontextmanager
async def rigged(store: Store, wheels: Wheels, **options: float) -> AsyncIterator[Rig]:
    pilot = Pilot(MemoryCache(objects=True), Channel(), is_allowed=True, speed=0.25)
    async with (
        Manager(store, [Driving(pilot, **options)]) as manager,
        closing_task(pilot.run(wheels, manager, lambda: asyncio.sleep(0))),
    ):
        await asyncio.sleep(0)
        await pilot.odometry()
        yield Rig(manager, pilot)


@dataclass(frozen=True)
class Result:
    has_reached: bool
    error: float
    """Metres between where it is and where it believes that it is."""
    stray: float
    metres: float


class Judge:
    """It knows the tour's positions and the true pose, and nothing of the robot's ground."""

    def __init__(self, rig: Rig, wheels: Wheels, true_pose: Callable[[], Planar]) -> None:
        self._rig, self._true_pose = rig, true_pose
        graph, tour = rig.manager.view(), rig.tour
        alignment = Alignment.of(graph, tour.id)
        self.places = [place.id for place in Visits.of(tour).places()]
        self.poses: list[tuple[Planar, str | None]] = []
        for node in graph.nodes(NodeType.POSITION, tour=tour.id):
            raw = PositionRecord.of(node)
            pose = alignment.apply(node.observed_at, raw.x, raw.y, raw.yaw or 0.0)
            visit = tour.visit_at(node.observed_at)
            self.poses.append((pose, visit.place.id if visit and visit.place else None))
        self._path = LineString([pose[:2] for pose, _ in self.poses])
        self._trail: list[Planar] = []
        move = wheels.move

        async def watched(step: Planar, speed: float) -> bool | None:
            arrived = await move(step, speed)
            self._trail.append(true_pose())
            return arrived

        wheels.move = watched  # type: ignore[method-assign]

    async def drive(self, place: str) -> Result:
        self._trail = [self._true_pose()]
        outcome = await self._rig.drive(Goal(place))
        end = self._true_pose()[:2]
        nearest, there = min(self.poses, key=lambda each: math.dist(each[0][:2], end))
        is_there = there == place and math.dist(nearest[:2], end) <= NEAR
        believed = await self._rig.pilot.whereabouts(self._rig.manager.view())
        return Result(
            is_there and OutcomeRecord.of(outcome).result == "done",
            math.dist(end, believed.pose[:2]) if believed and believed.pose else math.inf,
            max(self._path.distance(Point(pose[:2])) for pose in self._trail),
            sum(math.dist(a[:2], b[:2]) for a, b in pairwise(self._trail)),
        )


async def all_pairs(
    rig: Rig, judge: Judge, body: StandIn | BareWheels, level: float, seeds: int, way: str
) -> list[Result]:
    """Each drive starts at a random position of its place, with wheels of its own."""
    results, chance = [], random.Random(0)

    async def start_in(place: str) -> None:
        x, y, _ = chance.choice([pose for pose, there in judge.poses if there == place])
        yaw = chance.uniform(-math.pi, math.pi)
        body.put(x, y, yaw)
        body.slip(level, chance.getrandbits(32))
        shift, turn = BY_EYE if way == "placed by eye" else (0, 0)
        await rig.click((chance.gauss(x, shift), chance.gauss(y, shift), chance.gauss(yaw, turn)))

    for _ in range(seeds):
        if way == "all places in a row":
            await start_in(judge.places[0])
            results += [await judge.drive(place) for place in judge.places[1:]]
            continue
        for start, goal in permutations(judge.places, 2):
            await start_in(start)
            results.append(await judge.drive(goal))
    return results


def row(tour: str, way: str, level: float, results: list[Result]) -> list[str]:
    errors, count = [result.error for result in results], len(results)
    return [
        tour,
        way,
        f"{level:g}",
        f"{sum(result.has_reached for result in results)}/{count}",
        f"{sum(result.stray <= NEAR for result in results)}/{count}",
        f"{statistics.median(errors):.2f}, {max(errors):.2f}",
        f"{statistics.mean(result.metres for result in results):.0f}",
    ]


async def measure(name: str, store: Store, seeds: int, *, sweeps: bool) -> list[list[str]]:
    folder = SHARED / "data/tours" / name
    async with Manager(store, [Places(), Drift()]) as manager:
        await import_recording(manager, open_recording(folder))
    if sweeps:
        bare = BareWheels(Tour(folder))
        trials = [("placed exactly", level, seeds) for level in SWEEP]
        trials += [("placed by eye", 1, seeds), ("all places in a row", 1, 10)]
        async with rigged(store, bare) as rig:
            judge = Judge(rig, bare, lambda: bare.pose)
            return [
                row(name, way, level, await all_pairs(rig, judge, bare, level, count, way))
                for way, level, count in trials
            ]
    with StandIn(folder, speed=1e6) as stand_in:
        robot = open_robot(stand_in.url)
        await robot.connect()
        try:
            async with rigged(store, wheels := cast(Wheels, robot)) as rig:
                judge = Judge(rig, wheels, lambda: stand_in.state().pose)
                results = await all_pairs(rig, judge, stand_in, 1, seeds, "placed exactly")
        finally:
            await robot.close()
    return [row(name, "placed exactly, through qi", 1, results)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweep", action="store_true", help="more noise and cases, without qi")
    parser.add_argument("--seeds", type=int, default=2, help="drives for each pair of places")
    options, rows = parser.parse_args(), []
    for name in TOURS:
        with tempfile.TemporaryDirectory() as folder, Store(folder, write=True) as store:
            rows += asyncio.run(measure(name, store, options.seeds, sweeps=options.sweep))
    columns = ["Tour", "Start", "Noise", "Reached", "On track", "Off by: median, most (m)"]
    print_table([*columns, "Mean drive (m)"], rows)


if __name__ == "__main__":
    main()
