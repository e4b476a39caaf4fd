import asyncio
from contextlib import aclosing

import pytest

from agent import Runtime
from agent.monitoring.worker import WorkerMetrics
from agent.workers import Services
from agent.workers._messages import BUCKET, JOBS, Chat, Job, Offer
from agent.workers._talk import in_chunks
from graph_store import TourgraphError
from modules.protocols.errors import DeadlineError, PromptTooLongError, ServiceUnavailableError
from modules.protocols.language import ChatRequest, Message
from modules.protocols.speech import Hypothesis
from tests.building import ScriptedModel
from tests.scripted_workers import settings_for, until, working

pytestmark = pytest.mark.slow

SPEC = "transformers:scripted"
HELLO = ChatRequest((Message("user", "Grüß dich"),), json_schema={"type": "string"})


class Model(ScriptedModel):
    """It halts before the word "…" until it is cancelled."""

    spec, was_stopped = SPEC, False

    async def stream(self, request):
        async for piece in super().stream(request):
            if piece == "… ":
                try:
                    await asyncio.Event().wait()
                finally:
                    self.was_stopped = True
            yield piece


class Recognizer:
    spec = "whisper:scripted"

    async def load(self):
        pass

    close = load

    async def recognize(self, audio, hints=()):
        self.audio = b"".join([chunk async for chunk in audio])
        return [Hypothesis(" ".join(hints), 0.75)]


@pytest.fixture
def settings(server):
    return settings_for(server.url, "speech", "language", llm=SPEC)


async def written(model, request=HELLO):
    return [piece async for piece in model.stream(request)]


async def test_the_verbal_mode_streams_from_a_worker(settings, office):
    pieces, verbal = [], settings.model_copy(update={"mode": "verbal"})
    async with Runtime(office, verbal, sees=False) as runtime:
        assert "language model is not available" in (await runtime.ask("Where were we?")).text
        async with working(settings, language_model=Model("In the kitchen.")):
            await runtime.parts.language_model.until_offered()
            reply = await runtime.ask("Where were we?", on_piece=pieces.append)
    assert (reply.text, pieces) == ("In the kitchen.", ["In ", "the ", "kitchen. "])


async def test_requests_and_errors_arrive_unchanged_and_are_counted(settings, remote):
    model, there = Model("Hi.", RuntimeError("oops"), room=20), remote(settings).language_model
    metrics = WorkerMetrics()
    async with working(settings, language_model=model, around_job=metrics.request):
        assert await written(there) == ["Hi. "]
        assert model.requests == [HELLO]
        with pytest.raises(TourgraphError, match="RuntimeError: oops"):
            await written(there)
        with pytest.raises(PromptTooLongError):
            await there.prepare(ChatRequest((Message("user", "x" * 2_000_000),)))
        with pytest.raises(TourgraphError, match="at most 16 MB"):
            await there.prepare(ChatRequest((Message("user", "x" * 17_000_000),)))
        with pytest.raises(TourgraphError, match="1 to 8192 tokens"):
            await written(there, ChatRequest(HELLO.messages, max_tokens=10**6))
    labels = [{"service": "language", "outcome": outcome} for outcome in ("ok", "error")]
    count = metrics.registry.get_sample_value
    assert [count("tourgraph_worker_requests_total", each) for each in labels] == [1, 3]


async def test_a_reply_that_is_dropped_or_late_stops_the_worker(settings, remote, connection):
    model, services = Model("One … two"), remote(settings)
    async with working(settings, language_model=model):
        async with aclosing(services.language_model.stream(HELLO)) as pieces:
            assert await anext(pieces) == "One "
            with pytest.raises(DeadlineError):  # It waits in the queue, and is taken out of it.
                await written(services.language_model, ChatRequest(HELLO.messages, deadline=0.3))
        await until(lambda: model.was_stopped)
        await services.close()
    assert len(model.requests) == 1
    assert (await connection.streams.stream_info(JOBS)).state.messages == 0
    bucket = await connection.streams.stream_info(f"OBJ_{BUCKET}", f"$O.{BUCKET}.C.>")
    assert not bucket.state.subjects


@pytest.mark.parametrize("second", ["One two three", "Uno dos tres"])
async def test_another_worker_finishes_a_reply_without_repeating_it(settings, remote, second):
    pieces, first = remote(settings).language_model.stream(HELLO), Model("One … two")
    leaving = working(settings, language_model=first)
    await leaving.__aenter__()
    assert await anext(pieces) == "One "
    async with working(settings, language_model=Model(second)):
        await leaving.__aexit__(None, None, None)
        if second.startswith("One"):
            assert [piece async for piece in pieces] == ["two ", "three "]
        else:
            with pytest.raises(ServiceUnavailableError, match="mid-reply"):
                await anext(pieces)


async def test_malformed_jobs_are_dropped_and_not_quoted(settings, remote, connection, caplog):
    subject = Offer(lane="language", model=SPEC).jobs_subject
    orphan = Job(id="0" * 32, request=Chat(method="stream")).model_dump_json().encode()
    await connection.put("0" * 32, b"private")
    async with working(settings, language_model=(model := Model("Hi."))):
        for data in (b"\x80private", b'{"id": "private"}', b"[" * 100_000, orphan):
            await connection.streams.publish(subject, data)
        assert await written(remote(settings).language_model) == ["Hi. "]
    assert len(model.requests) == 1
    assert caplog.text.count("dropping a job") == 3
    assert "private" not in caplog.text
    assert (await connection.objects.get_info("0" * 32, show_deleted=True)).deleted


async def test_hearing_gets_the_audio_and_the_hints(settings, remote):
    recognizer, audio = Recognizer(), bytes(range(256)) * 2000
    there = remote(settings).hearing(Recognizer())
    async with working(settings, recognizer=recognizer):
        heard = await there.recognize(in_chunks(audio, 3200), ("café", "lab"))
    assert (heard, recognizer.audio) == ([Hypothesis("café lab", 0.75)], audio)


async def test_without_workers_only_a_model_that_is_here_stands_in(settings, remote, monkeypatch):
    model, recognizer = Model("Here."), Recognizer()
    services = remote(settings, Services(recognizer=recognizer, language_model=model))
    hearing, there = services.hearing(recognizer), services.language_model
    with pytest.raises(ServiceUnavailableError, match="no worker runs whisper:scripted"):
        await hearing.recognize(in_chunks(b"ab"))
    monkeypatch.setattr("modules.services.speech.is_downloaded", lambda spec: True)
    assert await hearing.recognize(in_chunks(b"ab"), ("lab",)) == [Hypothesis("lab", 0.75)]
    assert (recognizer.audio, await written(there)) == (b"ab", ["Here. "])
    model.needs_download = True
    assert there.needs_download
    with pytest.raises(ServiceUnavailableError, match="no worker"):
        await written(there)
