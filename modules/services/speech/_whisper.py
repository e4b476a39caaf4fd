"""Local speech recognition that starts in the pause after the last word."""

import asyncio
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from modules.protocols.errors import DeadlineError, ServiceUnavailableError
from modules.protocols.speech import Hypothesis
from modules.services.speech._activity import Span, VoiceActivity, byte_count
from modules.services.speech._text import clean_hints
from modules.services.speech._wav import to_samples
from modules.services.speech._whisper_files import prepare
from modules.services.speech._whisper_model import LONGEST_SECONDS, WhisperModel
from modules.services.threads import in_thread

_BEFORE = byte_count(0.4)
_AFTER = byte_count(0.2)
_LONGEST = byte_count(LONGEST_SECONDS)

# A microphone's chunks are further apart than this. A backlog's are not, and a pause in a backlog
# is not worth a guess.
_SETTLE_SECONDS = 0.02


class WhisperRecognizer:
    def __init__(self, spec: str, name: str, deadline: float) -> None:
        self.spec = spec
        self._name = name
        self._deadline = deadline
        self._loading = asyncio.Lock()
        self._model: WhisperModel | None = None
        # Not daemon threads: one that is killed inside CTranslate2 aborts the process.
        self._worker = ThreadPoolExecutor(1, "whisper")

    async def load(self) -> None:
        await self._loaded()

    async def recognize(
        self, audio: AsyncIterator[bytes], hints: tuple[str, ...] = ()
    ) -> list[Hypothesis]:
        model = await self._loaded()
        plain_hints = clean_hints(hints)
        activity = await VoiceActivity.open()
        heard = bytearray()
        guessed: Span | None = None
        guess: asyncio.Task[list[Hypothesis]] | None = None

        def start(span: Span, delay: float) -> asyncio.Task[list[Hypothesis]]:
            clip = bytes(heard[max(0, span.start - _BEFORE) : span.end + _AFTER])
            return asyncio.create_task(self._transcribe(model, clip, plain_hints, delay))

        try:
            async for chunk in audio:
                wanted = chunk[: _LONGEST - len(heard)]
                heard += wanted
                await activity.feed(wanted)
                span = activity.span()
                if guess and not _same_end(span, guessed):
                    _discard(guess)
                    guess = None
                if not guess and span and activity.position >= span.end + _AFTER:
                    guessed, guess = span, start(span, _SETTLE_SECONDS)
                if len(heard) == _LONGEST:
                    break
            # Whisper makes words of any noise, so it gets only what has a voice in it.
            if (span := activity.span()) is None:
                return []
            guess = guess or start(span, 0)
            done, _ = await asyncio.wait([guess], timeout=self._deadline)
            if not done:
                raise DeadlineError(f"Whisper took more than {self._deadline:g} s.")
            return guess.result()
        finally:
            if guess:
                _discard(guess)

    async def close(self) -> None:
        self._model = None
        # A pool starts no thread until it is used, so this only lets `load` work again.
        worker, self._worker = self._worker, ThreadPoolExecutor(1, "whisper")
        worker.shutdown(wait=False)

    async def _loaded(self) -> WhisperModel:
        async with self._loading:
            if self._model is None:
                folder = await in_thread(lambda: prepare(self._name))
                await VoiceActivity.open()
                try:
                    loading = self._worker.submit(WhisperModel, folder)
                    self._model = await asyncio.wrap_future(loading)
                except Exception as error:  # Neither CTranslate2 nor tokenizers has its own kind.
                    raise ServiceUnavailableError(
                        f"Cannot load the model {self._name}: {error}. "
                        f"If its copy in {folder} is damaged, delete that folder."
                    ) from error
            return self._model

    async def _transcribe(
        self, model: WhisperModel, clip: bytes, hints: list[str], delay: float
    ) -> list[Hypothesis]:
        await asyncio.sleep(delay)
        abandoned = threading.Event()
        try:
            work = self._worker.submit(model.transcribe, to_samples(clip), hints, abandoned)
            return await asyncio.wrap_future(work)
        except (RuntimeError, ValueError, MemoryError) as error:
            raise ServiceUnavailableError(f"Whisper failed: {error}") from error
        finally:
            abandoned.set()


def _same_end(span: Span | None, other: Span | None) -> bool:
    return span is not None and other is not None and span.end == other.end


def _discard(guess: asyncio.Task[list[Hypothesis]]) -> None:
    if not guess.cancel() and not guess.cancelled():
        guess.exception()  # Or asyncio would log it as never retrieved.
