"""Which modules there are, and which services each gets."""

import threading
from functools import cached_property

from agent.settings import Settings
from graph_store import MemoryCache
from modules import Module
from modules.answers import Answers
from modules.detector import ObjectDetector, read_labels
from modules.path import Path
from modules.phrasing import Phrasing
from modules.places import Places
from modules.protocols.channel import Channel
from modules.responder import Responder
from modules.services.detection import OwlVit
from modules.services.language_models import open_language_model
from modules.services.threads import in_thread
from modules.understanding import Understanding


class Parts:
    """Making them loads no model."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.channel = Channel()
        self.memory = MemoryCache()
        self.acts_of_others: set[str] = set()
        """The acts that some added module replies to."""
        self.may_run = threading.Event()
        """Clear while a person waits, so that work on pictures gives way."""
        self.language_model = open_language_model(settings.llm)

    @cached_property
    def detector(self) -> OwlVit:
        chosen = self._settings.detector
        return OwlVit(chosen.model, threshold=chosen.threshold, may_run=self.may_run)

    @cached_property
    def responder(self) -> Responder:
        return Responder(
            self.language_model, self.channel, self.memory, deadline=self._settings.llm_deadline
        )

    @cached_property
    def understanding(self) -> Understanding:
        return Understanding(self.memory)

    @cached_property
    def answers(self) -> Answers:
        return Answers(
            self.memory, leaves=self.acts_of_others, wants_draft=self.phrasing.wants_draft
        )

    @cached_property
    def phrasing(self) -> Phrasing:
        settings = self._settings
        return Phrasing(
            self.language_model,
            self.memory,
            reword=settings.reword,
            may_download=settings.asks_for_llm,
            deadline=settings.llm_deadline,
        )

    def modules(self, *, sees: bool, talks: bool) -> list[Module]:
        modules: list[Module] = [Places(), Path(self._settings.path.tolerance)]
        if sees:
            labels = read_labels(self._settings.detector.labels)
            modules.append(ObjectDetector(self.detector, labels))
        if talks:
            modules += [self.responder, self.understanding, self.answers, self.phrasing]
        return modules

    async def prepare_grounded(self) -> None:
        await in_thread(self.understanding.load)
        await in_thread(self.answers.load)

    async def close(self) -> None:
        if self.language_model:
            await self.language_model.close()
