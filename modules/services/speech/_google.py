"""Google Cloud Speech-to-Text, version 1, streaming."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.protocols.speech import SAMPLE_RATE, Hypothesis
from modules.services.extras import install_command
from modules.services.speech._google_results import MOST_ALTERNATIVES, Segment, to_hypotheses
from modules.services.speech._text import clean_hints
from modules.services.threads import in_thread

_MESSAGE_BYTES = 12_800
_MOST_HINTS = 500
_BOOST = 10.0  # The middle of the advised range: more makes it hear hints that nobody said.
_LONGEST_AUDIO_SECONDS = 60
_NEXT_CHUNK_SECONDS = 0.5

_KEY_ADVICE = "Set GOOGLE_APPLICATION_CREDENTIALS to the key file of a service account."
_ADVICE = {
    "Unauthenticated": _KEY_ADVICE,
    "PermissionDenied": "Turn on the Speech-to-Text API and billing for the key's project.",
    "ResourceExhausted": "The project's quota is used up.",
    "InvalidArgument": "Check the language code.",
    "OutOfRange": "The audio stalled or went on too long.",
    "ServiceUnavailable": "Check the network, or use whisper, which needs none.",
}


def _connect(speech: Any) -> Any:
    auth = import_module("google.auth")
    try:
        credentials, _ = auth.default()
    except auth.exceptions.GoogleAuthError as error:
        raise ServiceUnavailableError(
            f"Google speech has no credentials: {error} {_KEY_ADVICE}"
        ) from error
    # Not the asynchronous client: it reports a refusal during a write as an internal error.
    return speech.SpeechClient(credentials=credentials)


class GoogleRecognizer:
    """`connect` makes the client, given the module `google.cloud.speech_v1`."""

    def __init__(
        self,
        spec: str,
        language: str,
        deadline: float,
        connect: Callable[[Any], Any] = _connect,
    ) -> None:
        self.spec = spec
        self._language = language
        self._deadline = deadline
        self._connect = connect
        self._loading = asyncio.Lock()
        self._speech: Any = None
        self._client: Any = None

    async def load(self) -> None:
        async with self._loading:
            if self._client is not None:
                return
            try:
                self._speech = await in_thread(lambda: import_module("google.cloud.speech_v1"))
            except ImportError as error:
                raise ServiceUnavailableError(
                    "Google speech needs the package google-cloud-speech. "
                    f"Run `{install_command('google')}`."
                ) from error
            try:
                connecting = in_thread(lambda: self._connect(self._speech))
                self._client = await asyncio.wait_for(connecting, self._deadline)
            except TimeoutError:
                raise ServiceUnavailableError(
                    f"Google speech found no credentials in {self._deadline:g} s. {_KEY_ADVICE}"
                ) from None

    async def recognize(
        self, audio: AsyncIterator[bytes], hints: tuple[str, ...] = ()
    ) -> list[Hypothesis]:
        await self.load()
        queue: SimpleQueue[bytes | None] = SimpleQueue()
        # The transport's method never retries. The client's own cannot be cancelled until the
        # first response has come.
        call = self._client.transport.streaming_recognize(
            self._requests(queue, hints), timeout=_LONGEST_AUDIO_SECONDS + self._deadline
        )
        reading = asyncio.create_task(in_thread(lambda: _read(call)))
        sending = asyncio.create_task(_send(audio, queue, reading.done))
        try:
            await asyncio.wait([sending, reading], return_when=asyncio.FIRST_COMPLETED)
            # Cancelling a generator while it waits would end it for its next reader too.
            await asyncio.wait([sending], timeout=_NEXT_CHUNK_SECONDS)
            if sending.done():
                sending.result()
            done, _ = await asyncio.wait([reading], timeout=self._deadline)
            if not done:
                raise DeadlineError(f"Google speech did not answer within {self._deadline:g} s.")
            return to_hypotheses(reading.result())
        finally:
            call.cancel()
            queue.put(None)
            sending.cancel()
            reading.cancel()
            await asyncio.gather(sending, reading, return_exceptions=True)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            await in_thread(client.transport.close)

    def _requests(self, queue: SimpleQueue[bytes | None], hints: tuple[str, ...]) -> Iterator[Any]:
        phrases = clean_hints(hints)[:_MOST_HINTS]
        config = {
            "encoding": "LINEAR16",
            "sample_rate_hertz": SAMPLE_RATE,
            "language_code": self._language,
            "max_alternatives": MOST_ALTERNATIVES,
            "enable_automatic_punctuation": True,
            "speech_contexts": [{"phrases": phrases, "boost": _BOOST}] if phrases else [],
        }
        yield self._speech.StreamingRecognizeRequest(streaming_config={"config": config})
        while (piece := queue.get()) is not None:
            yield self._speech.StreamingRecognizeRequest(audio_content=piece)


async def _send(
    audio: AsyncIterator[bytes], queue: SimpleQueue[bytes | None], is_over: Callable[[], bool]
) -> None:
    async for chunk in audio:
        if is_over():
            break
        for start in range(0, len(chunk), _MESSAGE_BYTES):
            # The client refuses a bytearray, which is what a robot's microphone gives.
            queue.put(bytes(chunk[start : start + _MESSAGE_BYTES]))
    queue.put(None)


def _read(call: Any) -> list[Segment]:
    import grpc
    from google.api_core import exceptions

    segments: list[Segment] = []
    try:
        for response in call:
            if status := response.error.code:
                raise _explained(exceptions.from_grpc_status(status, response.error.message))
            segments += [
                Segment([a.transcript for a in r.alternatives], r.alternatives[0].confidence)
                for r in response.results
                if r.is_final and r.alternatives
            ]
    except grpc.RpcError as error:
        raise _explained(exceptions.from_grpc_error(error)) from error
    return segments


def _explained(error: Any) -> Exception:
    kind, cause = type(error).__name__, str(error.message).rstrip(".")
    if kind == "DeadlineExceeded":
        return DeadlineError(f"Google speech ran out of time: {cause}.")
    return ServiceUnavailableError(
        f"Google speech failed: {cause}. {_ADVICE.get(kind, '')}".strip()
    )
