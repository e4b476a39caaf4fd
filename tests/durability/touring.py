"""One tour of the simulated floor, to import or to record live, with scripted senses."""

import asyncio
import cmath
from contextlib import ExitStack, asynccontextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

from agent import Runtime, Settings
from agent.daemon._recorder import Recorder
from agent.recordings import Moment, Pose, Recording, open_recording, write_simulated_tour
from agent.recordings.floor_plan import in_view
from graph_store import Change, Node, node_id
from modules import Module
from modules.protocols.places import place_name
from modules.protocols.robot import Capture
from modules.services.threads import closing_task
from tests.building import START
from tests.studio import CAMERA, Prop, Studio

PERIOD = 1.5
_DRIFT, _PICTURE_EVERY = 0.02, 5


class Tally(Module):
    """Unlike the built-in modules it is not idempotent, so a node that comes twice shows."""

    name, types, batch_size = "tally", ("position", "image", "entity"), 20

    async def process(self, nodes, graph):
        known = graph.node("tally")
        count = len(nodes) + (known.attributes["count"] if known else 0)
        return Change(
            revisions=[Node("tally", "tally", observed_at=0, attributes={"count": count})]
        )


@cache
def scenery():
    """The scripted vision models, and the moments whose pictures they know."""
    with TemporaryDirectory() as folder:
        write_simulated_tour(Path(folder), minutes=2.6, pictures=False)
        walked = list(open_recording(Path(folder)).read())
    studio, moments = Studio(), []
    odometry = before = complex(walked[0].pose.x, walked[0].pose.y)
    for number, moment in enumerate(walked):
        true, error = complex(moment.pose.x, moment.pose.y), _DRIFT * number
        odometry, before = odometry + (true - before) * cmath.rect(1, error), true
        pose = Pose(odometry.real, odometry.imag, moment.pose.yaw + error)
        image, depth = (
            _shot(studio, moment, number) if number % _PICTURE_EVERY == 0 else (None,) * 2
        )
        moments.append(
            Moment(START + PERIOD * number, pose, moment.place, image, depth, moment.seen[:1])
        )
    return studio, moments


def _shot(studio, moment, number):
    spots = {s.thing.label: cmath.rect(s.distance, s.bearing) for s in in_view(moment.pose)}
    props = [Prop(label, spot.real, spot.imag) for label, spot in spots.items()]
    (shot,) = studio.recording(props, [(Pose(0, 0, 0), None)], name=str(number)).read()
    return shot.image, shot.depth


def recording():
    return Recording("floor", "floor", lambda: iter(scenery()[1]), utc_offset=0, camera=CAMERA)


def runtime(folder):
    """All built-in modules, and a `Tally`."""
    with ExitStack() as stack:
        for model in ("Owl", "Siglip"):
            stack.enter_context(
                patch(f"agent.runtime.wiring.{model}", lambda *_, **__: scenery()[0])
            )
        return Runtime(folder, Settings(llm="none"), modules=[Tally()])


class Guide:
    """Pushes a scripted robot past a real recorder, by a clock of its own."""

    def __init__(self, manager):
        self._manager = manager
        self._captures, self._is_idle = asyncio.Queue(), asyncio.Event()
        self.recorder = Recorder(manager, self, 0, print)
        self.now = self._tour = 0

    @classmethod
    @asynccontextmanager
    async def of(cls, manager):
        guide = cls(manager)
        clock = SimpleNamespace(
            time=lambda: guide.now,
            monotonic=lambda: 0,
            localtime=lambda _: SimpleNamespace(tm_gmtoff=0),
        )
        ids = SimpleNamespace(uuid4=lambda: SimpleNamespace(hex=guide._tour))
        with (
            patch.multiple("agent.daemon._recorder", time=clock, uuid=ids),
            patch("agent.daemon._tour_writer.time", clock),
        ):
            await guide.recorder.close_abandoned_tours()
            async with closing_task(guide.recorder.run()):
                await asyncio.sleep(0)
                yield guide

    async def capture(self):
        self._is_idle.set()
        return await self._captures.get()

    async def set_touring(self, touring):
        pass

    async def start(self, tour, first):
        self._tour, self.now = tour, time_of(tour, first)
        await self.recorder.start()

    async def end(self):
        await self.recorder.end()

    async def walk(self, number):
        """Returns when the recorder has finished with this moment."""
        moment, self.now = scenery()[1][number], time_of(self._tour, number)
        pose = moment.pose
        await self._is_idle.wait()
        self._is_idle.clear()
        self._captures.put_nowait(
            Capture((pose.x, pose.y, pose.yaw), None, moment.image, moment.depth, asdict(CAMERA))
        )
        await self._is_idle.wait()

    async def name(self, number):
        """Says where the robot was at this moment."""
        place = next(m.place for m in scenery()[1][number::-1] if m.place)
        name = place_name(tour_id(self._tour), place, time_of(self._tour, number))
        await self._manager.add(Change(revisions=[name]), author="person")


def tour_id(tour):
    return node_id("tour", tour)


def time_of(tour, number):
    return scenery()[1][number].time + 3600 * tour


def live_steps(tour, first):
    """`Guide`'s methods and arguments. Like a spoken one, a name comes some moments late."""
    moments = scenery()[1]
    steps = [("start", tour, first)]
    for number in range(first, len(moments)):
        steps.append(("walk", number))
        if (entered := number - 2) == first or (entered > first and moments[entered].place):
            steps.append(("name", entered))
    return steps
