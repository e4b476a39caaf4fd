"""A daemon on the stand-in, through real qi. Only the recognition of words is scripted."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from agent import Settings
from agent.daemon import Daemon
from agent.robots import StandIn
from modules.protocols.speech import Hypothesis
from modules.services.speech import to_wav


class ScriptedRecognizer:
    spec = "scripted"

    def __init__(self):
        self.coming, self.hints = [], []

    async def load(self):
        pass

    async def recognize(self, audio, hints=()):
        async for _ in audio:
            pass
        self.hints.append(hints)
        return self.coming.pop(0) if self.coming else []

    async def close(self):
        pass


class Session:
    def __init__(self, daemon, robot, recognizer, voice):
        self.daemon, self.robot, self.recognizer, self.voice = daemon, robot, recognizer, voice

    @property
    def graph(self):
        return self.daemon.runtime.manager.view()

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.03)

    def speak(self, *readings):
        readings = [(r, 0.9) if isinstance(r, str) else r for r in readings]
        self.recognizer.coming.append([Hypothesis(*reading) for reading in readings])
        self.robot.play(self.voice)

    async def tell(self, *readings, tap=True):
        """Tap, speak, and return all that the robot says in reply."""
        before = len(self.robot.said())
        if tap:
            await asyncio.to_thread(self.robot.tap)
        self.speak(*readings)
        await self.robot.until(lambda state: len(state.said) > before, 30)
        await self.daemon.link.speaker.quiet.wait()
        return " ".join(self.robot.said()[before:])

    async def type(self, text, **options):
        return (await self.daemon.ask(text, "typed", **options)).text


@pytest.fixture(scope="session")
def voice(tmp_path_factory):
    from benchmarks.voices import synthesize

    path = tmp_path_factory.mktemp("voice") / "words.wav"
    path.write_bytes(to_wav(synthesize("Hello.")))
    return path


@pytest.fixture(scope="session")
def _building():
    pytest.importorskip("qi")
    with StandIn(speed=8) as stand_in:
        yield stand_in


@pytest.fixture
def robot(_building):
    _building.reset()
    _building.speech_rate(100)
    return _building


@pytest.fixture
async def start(robot, office, voice, studio, shared_language):
    async with AsyncExitStack() as stack:

        async def start(record=False, **settings):
            values = {"llm": "none", "robot": {"url": robot.url, "interval": 0.1}, **settings}
            recognizer = ScriptedRecognizer()
            daemon = Daemon(office, Settings(**values), record=record, recognizer=recognizer)
            await stack.enter_async_context(daemon)
            await daemon.ready.wait()
            return Session(daemon, robot, recognizer, voice)

        start.stop = stack.aclose
        yield start
