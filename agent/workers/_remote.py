"""The services that the settings leave to workers."""

import hashlib
import threading
from collections.abc import AsyncIterator
from pathlib import Path

from agent.settings import Settings
from agent.workers._handlers import Services, with_detail
from agent.workers._link import Link
from agent.workers._messages import Lane
from agent.workers._presence import Weights, Wish, roll_call
from agent.workers._server import connect
from agent.workers._sight import Background, RemoteChecker, RemoteDetector
from agent.workers._talk import RemoteLanguageModel, RemoteRecognizer
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.speech import Recognizer
from modules.services.threads import in_thread
from modules.services.vision import Owl, Siglip


class RemoteServices:
    """Stands in for each of the `local` services, which it keeps to fall back on."""

    def __init__(self, settings: Settings, local: Services, cache: Path | None = None) -> None:
        """`cache` is a store's folder for what can be made again."""
        self._link, self._local, self._cache = Link(settings.workers), local, cache
        self.language_model: RemoteLanguageModel | None = None
        if owl := local.detector:
            weights = self._weights(owl)
            self._pictures = self._wish("detector", with_detail(owl, settings), weights)
            self._words = self._wish("word", owl.model, weights)
        if siglip := local.checker:
            self._looks = self._wish("second look", siglip.model, self._weights(siglip))
        if local.recognizer:
            self._speech = self._wish("speech", local.recognizer.spec)
        if model := local.language_model:
            wish = self._wish("language", model.spec)
            self.language_model = RemoteLanguageModel(self._link, wish, model)

    def detector(self, may_run: threading.Event | None = None) -> RemoteDetector | None:
        """With `may_run` it is for the background, and sends nothing while that is clear."""
        if (local := self._local.detector) is None:
            return None
        background = Background(may_run) if may_run else None
        return RemoteDetector(self._link, self._words, self._pictures, local, background)

    def checker(self, may_run: threading.Event | None = None) -> RemoteChecker | None:
        if (local := self._local.checker) is None:
            return None
        background = Background(may_run) if may_run else None
        return RemoteChecker(self._link, self._looks, self._looks, local, background)

    def hearing(self, local: Recognizer) -> Recognizer:
        if self._local.recognizer is None:
            return local
        return RemoteRecognizer(self._link, self._speech, local)

    def open(self) -> None:
        """Start looking for the server and the workers, without waiting for either."""
        self._link.open()

    async def close(self) -> None:
        await in_thread(self._link.close)

    def problems(self) -> list[str]:
        found = (self._link.problem(wish) for wish in self._link.wishes if wish.lane != "word")
        return [f"workers: {problem}" for problem in dict.fromkeys(found) if problem]

    async def examine(self) -> AsyncIterator[tuple[str, str, int | ServiceUnavailableError]]:
        """Each lane and model, and how many workers run it. Raises if the server cannot be had."""
        connection = await connect(self._link.settings)
        try:
            offers = await roll_call(connection)
            for wish in self._link.wishes:
                if wish.lane != "word":
                    try:
                        yield wish.lane, wish.model, offers.count(await wish.find(connection)) or 1
                    except ServiceUnavailableError as error:
                        yield wish.lane, wish.model, error
        finally:
            await connection.close()

    def _wish(self, lane: Lane, model: str, weights: Weights | None = None) -> Wish:
        self._link.wishes.append(wish := Wish(lane, model, weights))
        return wish

    def _weights(self, local: Owl | Siglip) -> Weights:
        name = f"weights-{hashlib.sha256(local.model.encode()).hexdigest()[:16]}.txt"
        file = self._cache / name if self._cache else None
        return Weights(file, lambda: local.weights if local.is_downloaded else None)
