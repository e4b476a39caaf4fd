"""The driving module on the stand-in's base, in the simulated building, with given meanings."""

import asyncio
import shutil
from contextlib import AsyncExitStack

import pytest

from agent import Manager, import_recording
from agent.recordings import Moment, Pose, Recording, floor_plan
from agent.robots.stand_in._scenes import Building, _walk
from benchmarks.driving import BareWheels, rigged
from graph_store import Store
from modules.driving import Driving
from modules.protocols.places import location_id
from modules.spatial.places import Places
from tests.building import START
from tests.frames import say_meaning

ROOMS = {room.name: room for room in floor_plan.ROOMS}


def floor_tour(*rooms, start=START):
    """From the corridor through these rooms, with a fridge seen in the kitchen's middle."""

    def moments():
        last = None
        track = _walk(Pose(0.5, 0.0, 0.0), *(ROOMS[name] for name in rooms))
        middle = next((m for m in track if (m.pose.x, m.pose.y) == ROOMS["kitchen"].centre), None)
        for moment in track:
            name = floor_plan.room_at(moment.pose.x, moment.pose.y).name
            seen = (("refrigerator", 0.9),) if moment is middle else ()
            yield Moment(
                start + moment.time, moment.pose, name if name != last else None, seen=seen
            )
            last = name

    return Recording("floor", f"floor{start}", moments, utc_offset=0)


class GatedWheels(BareWheels):
    """A move hangs while the gate is closed, and `rolling` shows that one does."""

    def __init__(self):
        super().__init__(Building())
        self.gate, self.rolling, self.steps = asyncio.Event(), asyncio.Event(), []
        self.gate.set()

    async def obstacle_to_driving(self):
        return "My flap is open." if self.base.flap_open else None

    async def move(self, step, speed):
        self.steps.append(step)
        self.rolling.set()
        try:
            await self.gate.wait()
        finally:
            self.rolling.clear()
        arrived = await super().move(step, speed)
        return None if "void-moves" in self.faults else arrived


class Scene:
    def __init__(self, rig, wheels):
        self.rig, self.wheels, self.manager, self.pilot = rig, wheels, rig.manager, rig.pilot

    @property
    def room(self):
        return floor_plan.room_at(*self.wheels.pose[:2]).name

    @property
    def remarks(self):
        nodes = self.manager.view().nodes("utterance")
        return [node.content for node in nodes if node.attributes.get("is_remark")]

    def place(self, name):
        return location_id(self.manager.view(), name)

    async def say(self, meaning, *, said=None, conversation="drives"):
        said = said or {}
        self.reply = await say_meaning(self.manager, [Driving], meaning, conversation, **said)
        return self.reply and self.reply.content

    async def rest(self):
        async with asyncio.timeout(60):
            await self.manager.settle()
            await self.pilot.at_rest.wait()
            await self.manager.settle()


@pytest.fixture(scope="session")
def floor_original(tmp_path_factory):
    async def record(store):
        async with Manager(store, [Places()]) as manager:
            await import_recording(manager, floor_tour("lobby", "kitchen", "server room"))

    folder = tmp_path_factory.mktemp("floor") / "store"
    with Store(folder, write=True) as store:
        asyncio.run(record(store))
    return folder


@pytest.fixture
def floor(floor_original, tmp_path):
    with Store(shutil.copytree(floor_original, tmp_path / "floor"), write=True) as store:
        yield store


@pytest.fixture
async def start(floor, monkeypatch):
    monkeypatch.setattr("modules.driving._steering.PATIENCE", 0)
    async with AsyncExitStack() as stack:

        async def start(*, placed=True, **options):
            wheels = GatedWheels()
            scene = Scene(await stack.enter_async_context(rigged(floor, wheels, **options)), wheels)
            if placed:
                await scene.rig.click(wheels.pose)
            return scene

        start.stop, start.floor_tour = stack.aclose, floor_tour
        yield start
    assert floor.view().nodes("fault") == []
