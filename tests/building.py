"""Small tours, and a scripted language model, for tests."""

import asyncio
from datetime import UTC, datetime

from agent import Manager, import_recording
from agent.recordings import Moment, Pose, Recording
from modules.protocols.errors import PromptTooLongError
from modules.spatial.path import Path
from modules.spatial.places import Places

START = datetime(2024, 5, 14, 8, 38, tzinfo=UTC).timestamp()

# Place, seconds, the heading walked at half a metre a second, and what was seen.
OFFICE = [
    ("hallway", 10, (1, 0), {"fire extinguisher": 0.9, "painting": 0.3}),
    ("kitchen", 40, (0, 1), {"fridge": 0.9, "table": 0.8, "apples": 0.9, "umbrella": 0.3}),
    ("hallway", 20, (1, 0), {}),
    ("Lisa's office", 30, (0, -1), {"desk": 0.9, "chair": 0.8, "red folder": 0.7}),
    ("lab 2", 64, (1, 0), {"chair": 0.9, "microscope": 0.9, "person": 0.8}),
    ("lab 3", 16, (0, 1), {"whiteboard": 0.9, "couch": 0.9}),
]


def moments(stays=OFFICE, start=START):
    x = y = 0.0
    time = start
    for place, seconds, (east, north), seen in stays:
        for step in range(seconds // 2):
            things = tuple(seen.items()) if step == 1 else ()
            yield Moment(time, Pose(x, y), place if step == 0 else None, seen=things)
            x, y, time = x + east, y + north, time + 2
    yield Moment(time, Pose(x, y))


def recording(stays=OFFICE, start=START, name="office"):
    return Recording(name, f"{name}{start}", lambda: moments(stays, start), utc_offset=0)


async def add_tour(store, *arguments, **options):
    async with Manager(store, [Places(), Path()]) as manager:
        return await import_recording(manager, recording(*arguments, **options))


def contents(graph):
    """The graph without when and by whom it was written."""
    return graph.nodes(), graph.edges()


class ScriptedModel:
    spec = "scripted"
    has_grammar = needs_download = False

    def __init__(self, *replies, room=10**9):
        self.replies, self.room = list(replies), room
        self.requests, self.prepared = [], []

    async def load(self):
        pass

    async def prepare(self, request):
        if sum(len(message.content) for message in request.messages) > self.room:
            raise PromptTooLongError("no room")
        self.prepared.append(request)

    async def stream(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, asyncio.Event):
            await reply.wait()
            reply = "At last."
        if isinstance(reply, Exception):
            raise reply
        for word in reply.split(" "):
            yield word + " "

    async def close(self):
        pass
