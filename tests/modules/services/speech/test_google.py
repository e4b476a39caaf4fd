"""Google's real client, with anonymous credentials, against a gRPC server on loopback."""

import asyncio
import sys

import pytest

from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.services.speech import open_recognizer
from modules.services.speech._google import GoogleRecognizer
from modules.services.speech._google_results import Segment, to_hypotheses

speech = pytest.importorskip("google.cloud.speech_v1")
grpc = pytest.importorskip("grpc")
auth = pytest.importorskip("google.auth")


def result(*transcripts, confidence=0.0, final=True):
    alternatives = [{"transcript": text} for text in transcripts]
    alternatives[0]["confidence"] = confidence
    return {"results": [{"alternatives": alternatives, "is_final": final}]}


class StandIn:
    def __init__(self):
        self.calls = 0
        self.requests = []
        self.responses = []
        self.status = None
        self.dripping = False
        self.has_audio = asyncio.Event()
        self.finished = asyncio.Event()

    async def serve(self, requests, context):
        self.calls += 1
        context.add_done_callback(lambda _: self.finished.set())
        if self.status:
            await context.abort(self.status, "the stand-in refuses")
        async for request in requests:
            self.requests.append(request)
            if request.audio_content:
                self.has_audio.set()
        while self.dripping:
            yield speech.StreamingRecognizeResponse(result("um", final=False))
            await asyncio.sleep(0.01)
        for response in self.responses:
            yield speech.StreamingRecognizeResponse(response)

    def connect(self, module):
        channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])
        transport = module.SpeechClient.get_transport_class("grpc")(
            host=self.address, channel=channel, credentials=auth.credentials.AnonymousCredentials()
        )
        return module.SpeechClient(transport=transport)


@pytest.fixture(autouse=True)
def no_default_credentials(monkeypatch):
    def refuse(*args, **kwargs):
        raise auth.exceptions.DefaultCredentialsError("None were found.")

    monkeypatch.setattr(auth, "default", refuse)


@pytest.fixture
async def google():
    stand_in = StandIn()
    method = grpc.stream_stream_rpc_method_handler(
        stand_in.serve,
        speech.StreamingRecognizeRequest.deserialize,
        speech.StreamingRecognizeResponse.serialize,
    )
    handler = grpc.method_handlers_generic_handler(
        "google.cloud.speech.v1.Speech", {"StreamingRecognize": method}
    )
    stand_in.server = grpc.aio.server(handlers=[handler])
    stand_in.address = f"127.0.0.1:{stand_in.server.add_insecure_port('127.0.0.1:0')}"
    await stand_in.server.start()
    yield stand_in
    await stand_in.server.stop(None)


@pytest.fixture
async def recognizer(google):
    recognizer = GoogleRecognizer("google:en-GB", "en-GB", 30, google.connect)
    yield recognizer
    await recognizer.close()


async def test_audio_is_streamed_with_hints(google, recognizer):
    async def audio():
        yield bytearray(b"ab" * 20_000)
        await asyncio.wait_for(google.has_audio.wait(), 30)
        yield b""
        yield b"cd"

    google.responses = [result("kit", final=False), result("kitchen", "kitten", confidence=0.9)]
    found = await recognizer.recognize(audio(), ("kitchen", "$TIME", "Kitchen", "x" * 101))

    assert [(h.text, round(h.probability, 2)) for h in found] == [
        ("kitchen", 0.9),
        ("kitten", 0.05),
    ]
    first, *rest = google.requests
    config = first.streaming_config.config
    assert (config.language_code, config.sample_rate_hertz) == ("en-GB", 16_000)
    assert config.speech_contexts[0].phrases == ["kitchen", "TIME"]
    assert b"".join(r.audio_content for r in rest) == b"ab" * 20_000 + b"cd"
    assert all(0 < len(r.audio_content) < 15_000 for r in rest)


@pytest.mark.parametrize("responses", [[], [result("")], [{"results": [{"is_final": True}]}]])
async def test_no_words(google, recognizer, stream, responses):
    google.responses = responses
    assert await recognizer.recognize(stream(b"ab")) == []


@pytest.mark.parametrize(
    ("status", "error", "advice"),
    [
        ("UNAVAILABLE", ServiceUnavailableError, "network"),
        ("UNAUTHENTICATED", ServiceUnavailableError, "GOOGLE_APPLICATION_CREDENTIALS"),
        ("PERMISSION_DENIED", ServiceUnavailableError, "billing"),
        ("RESOURCE_EXHAUSTED", ServiceUnavailableError, "quota"),
        ("INVALID_ARGUMENT", ServiceUnavailableError, "language"),
        ("INTERNAL", ServiceUnavailableError, "refuses"),
        ("DEADLINE_EXCEEDED", DeadlineError, "time"),
    ],
)
async def test_a_refusal_is_explained_and_not_retried(
    google, recognizer, stream, status, error, advice
):
    google.status = grpc.StatusCode[status]
    with pytest.raises(error, match=advice):
        await recognizer.recognize(stream(bytes(30_000)))
    assert google.calls == 1


async def test_a_refusal_leaves_the_microphone_usable(google, recognizer):
    async def microphone():
        while True:
            await asyncio.sleep(0.005)
            yield b"ab"

    google.status = grpc.StatusCode.UNAVAILABLE
    chunks = microphone()
    with pytest.raises(ServiceUnavailableError):
        await recognizer.recognize(chunks)
    assert await anext(chunks) == b"ab"


async def test_an_error_inside_a_response_counts(google, recognizer, stream):
    google.responses = [{"error": {"code": 11, "message": "Audio timeout"}}]
    with pytest.raises(ServiceUnavailableError, match=r"Audio timeout.*stalled"):
        await recognizer.recognize(stream(b"ab"))


async def test_a_lost_server_is_unavailable(google, recognizer):
    async def audio():
        yield b"ab"
        await google.has_audio.wait()
        await google.server.stop(None)
        await asyncio.Event().wait()

    with pytest.raises(ServiceUnavailableError):
        await recognizer.recognize(audio())


async def test_a_dripping_stream_meets_the_deadline_and_is_hung_up(google, recognizer):
    async def audio():
        yield b"ab"
        await google.has_audio.wait()
        recognizer._deadline = 0.05

    google.dripping = True
    with pytest.raises(DeadlineError):
        await recognizer.recognize(audio())
    await asyncio.wait_for(google.finished.wait(), 30)


async def test_the_microphones_error_is_not_disguised(google, recognizer):
    async def audio():
        yield b"ab"
        await google.has_audio.wait()
        raise ConnectionError("the robot is gone")

    with pytest.raises(ConnectionError, match="robot"):
        await recognizer.recognize(audio())
    await asyncio.wait_for(google.finished.wait(), 30)


async def test_without_credentials_no_client_is_made(monkeypatch):
    monkeypatch.setattr(speech, "SpeechClient", None)
    with pytest.raises(ServiceUnavailableError, match="GOOGLE_APPLICATION_CREDENTIALS"):
        await open_recognizer("google").load()


async def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "google.cloud.speech_v1", None)
    with pytest.raises(ServiceUnavailableError, match="pip install google-cloud-speech"):
        await open_recognizer("google").load()


@pytest.mark.parametrize("confidence", [0.0, 0.05, 0.5, 1.0])
def test_probabilities_keep_googles_order_and_add_up(confidence):
    found = to_hypotheses([Segment(["go to", "got"], 0.9), Segment([" bed", "b", "B"], confidence)])
    assert found[0].text == "go to bed"
    assert all(h.probability > 0 for h in found)
    assert sum(h.probability for h in found) <= 1
