import asyncio
import json
import ssl
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

import pytest

from agent import Settings
from agent.api.server import serving
from agent.daemon import Daemon


@dataclass
class Answer:
    status: int
    headers: dict
    data: bytes

    def __getitem__(self, name):
        return json.loads(self.data)[name]

    @property
    def last_line(self):
        return json.loads(self.data.splitlines()[-1])


@dataclass
class Client:
    daemon: Daemon
    links: list
    trusted: str | None = None
    """The certificate file, for the secure link."""

    def connection(self, link=0):
        url = urlsplit(self.links[link])
        if url.scheme == "http":
            return HTTPConnection(url.hostname, url.port, timeout=120)
        context = ssl.create_default_context(cafile=self.trusted)
        return HTTPSConnection(url.hostname, url.port, timeout=120, context=context)

    async def __call__(self, route, body=None, *, method=None, link=0, **headers):
        def call():
            data = body if isinstance(body, bytes | None) else json.dumps(body)
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            with closing(self.connection(link)) as connection:
                connection.request(
                    method or ("GET" if body is None else "POST"), route, data, named
                )
                response = connection.getresponse()
                return Answer(response.status, response.headers, response.read())

        return await asyncio.to_thread(call)


@pytest.fixture
async def api(office, studio, monkeypatch):
    """Starts a daemon on `OFFICE` that loads no model until it is asked something."""

    async def nothing(_):
        pass

    monkeypatch.setattr("agent.runtime.wiring.Parts.prepare_grounded", nothing)
    async with AsyncExitStack() as stack:

        async def api(**settings):
            daemon = Daemon(office, Settings(llm="none", port=0, **settings))
            links = await stack.enter_async_context(serving(daemon))
            await daemon.ready.wait()
            return Client(daemon, links)

        yield api
