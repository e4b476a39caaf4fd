import asyncio
from contextlib import AsyncExitStack

import pytest

from agent import Runtime, import_recording
from agent.workers import RemoteServices, open_services
from agent.workers._server import connect
from tests.building import contents
from tests.nats import NatsServer
from tests.scripted_workers import Eyes, settings_for


@pytest.fixture
def server(tmp_path):
    with NatsServer(tmp_path / "nats") as started:
        yield started


@pytest.fixture
async def remote():
    """Makes a daemon's side of the services, and closes it after the test."""
    async with AsyncExitStack() as stack:

        def make(settings, local=None, cache=None):
            local = local or open_services(settings, settings.workers.services)
            made = RemoteServices(settings, local, cache)
            stack.push_async_callback(made.close)
            return made

        yield make


@pytest.fixture
async def connection(server):
    opened = await connect(settings_for(server.url).workers)
    yield opened
    await opened.close()


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The graph of the scripted walk, as one machine makes it."""

    async def walk(eyes):
        folder = tmp_path_factory.mktemp("alone") / "store"
        async with Runtime(folder, settings_for(None), talks=False) as runtime:
            await import_recording(runtime.manager, eyes.walk)
            return contents(runtime.manager.view())

    with pytest.MonkeyPatch.context() as patch:
        eyes = Eyes()
        patch.setattr("agent.runtime.wiring.Owl", lambda *_, **__: eyes)
        patch.setattr("agent.runtime.wiring.Siglip", lambda *_, **__: eyes)
        nodes, edges = asyncio.run(walk(eyes))
    assert {"regions", "entity", "object", "review"} <= {node.type for node in nodes}
    return nodes, edges
