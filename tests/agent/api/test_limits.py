import asyncio
import json
from contextlib import closing, contextmanager

import pytest

from agent.api import _throttle
from agent.api._throttle import BURST, REQUESTS_A_SECOND, ConcurrencyLimit, Rate, TooManyError
from agent.runtime import Reply
from modules.protocols.driving import HALT_TOPIC

pytestmark = pytest.mark.slow

RELAYED = {"X_Forwarded_For": "192.0.2.1"}


@contextmanager
def unfinished(call, method, route, headers, data=b""):
    """A request whose body never ends."""
    with closing(call.connection()) as connection:
        connection.putrequest(method, route)
        for header in headers.items():
            connection.putheader(*header)
        connection.endheaders(data)
        yield connection


async def test_a_large_request_is_refused_before_it_has_all_been_sent(api):
    call = await api()
    upload = f"/api/uploads/{(await call('/api/uploads', b''))['id']}/a.mp4"
    stated, chunked = {"Content-Length": 10**10}, {"Transfer-Encoding": "chunked"}
    schema = json.loads((await call("/openapi.json")).data)["paths"]
    routes = [
        route for route, methods in schema.items() if "requestBody" in methods.get("post", ())
    ]
    assert "/api/ask" in routes

    def status(*request):
        with unfinished(call, *request) as connection:
            return connection.getresponse().status

    for request in (
        *(("POST", route, stated) for route in routes),
        ("PUT", upload, stated),
        ("POST", "/api/ask", chunked, b"%x\r\n" % 10**9 + bytes(8_000_001)),
    ):
        assert await asyncio.to_thread(status, *request) == 413, request[:2]


async def test_deep_or_long_input_is_refused(api):
    call = await api()
    for route, body, cause in (
        ("/api/ask", b"[" * 10**6, "nested more than 100"),
        ("/api/sparql", {"query": " " * 100_001}, "at most 100000"),
        ("/api/name", {"name": "a" * 201, "at": 1}, "at most 200"),
    ):
        reply = await call(route, body)
        assert (reply.status, cause in reply["error"]) == (400, True)


async def test_too_many_waiting_questions_are_refused_but_a_stop_still_stops(api, monkeypatch):
    call, seated, release, halts = await api(), asyncio.Semaphore(0), asyncio.Event(), []

    async def slowly(*_, **__):
        seated.release()
        await release.wait()
        return Reply("id", "Yes.", "answer", [], 0)

    async def ask():
        host, port = call.connection().host, call.connection().port
        reader, writer = await asyncio.open_connection(host, port)
        head = b"POST /api/ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 12\r\n\r\n"
        with closing(writer):
            writer.write(head + b'{"text": ""}')
            return await reader.readline()

    monkeypatch.setattr(call.daemon, "ask", slowly)
    waiting = [asyncio.create_task(ask()) for _ in range(_throttle.WAITING_QUESTIONS)]
    for _ in waiting:
        await seated.acquire()
    with call.daemon.runtime.parts.channel.listen(HALT_TOPIC, halts.append):
        for text, stops in (("where are we", 0), ("stop", 1)):
            refusal = await call("/api/ask", {"text": text})
            assert (refusal.status, refusal.headers["Retry-After"], len(halts)) == (429, "1", stops)
    assert (await call("/api/state")).status == 200
    release.set()
    assert set(await asyncio.gather(*waiting)) == {b"HTTP/1.1 200 OK\r\n"}
    assert (await call("/api/ask", {"text": "again"})).status == 200


async def test_open_requests_have_a_limit_that_stopping_passes(api, monkeypatch):
    monkeypatch.setattr(_throttle, "OPEN_REQUESTS", 1)
    call = await api()
    with unfinished(call, "GET", "/api/events", {}) as stream:
        events = await asyncio.to_thread(stream.getresponse)
        assert (await call("/api/state")).status == 429
        assert (await call("/api/stop", b"")).status == 200
        events.close()
    async with asyncio.timeout(30):
        while (await call("/api/state")).status != 200:
            await asyncio.sleep(0.01)


async def test_waiting_queries_have_a_limit(api, monkeypatch):
    monkeypatch.setattr(_throttle, "WAITING_QUERIES", 0)
    assert (await (await api())("/api/sparql", {"query": "ASK {}"})).status == 429


async def test_only_other_machines_have_a_rate(api, monkeypatch):
    monkeypatch.setattr(_throttle, "BURST", 2)
    monkeypatch.setattr(_throttle, "REQUESTS_A_SECOND", 0)
    call = await api()
    assert [(await call("/health", **RELAYED)).status for _ in range(3)] == [403, 403, 429]
    assert [(await call("/health")).status for _ in range(3)] == [200] * 3


def test_each_client_has_its_own_burst_and_rate():
    now = 0.0
    rate = Rate(lambda: now)
    for allowed in (BURST, REQUESTS_A_SECOND):
        for _ in range(allowed):
            rate.count("one")
        with pytest.raises(TooManyError):
            rate.count("one")
        rate.count("other")
        now += 1


def test_each_client_has_its_own_concurrency_limit():
    limit = ConcurrencyLimit(1, "questions")
    with limit.held_by("one"), limit.held_by("other"), pytest.raises(TooManyError):
        limit.held_by("one").__enter__()
