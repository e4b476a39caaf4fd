"""Which modules there are, and which services each gets."""

import pathlib
import threading
from functools import cached_property
from typing import TYPE_CHECKING

from agent.settings import Settings
from graph_store import CACHE_FOLDER, MemoryCache
from modules import Module
from modules.dialogue.answers import Answers
from modules.dialogue.conversation import Conversation
from modules.dialogue.corrections import Corrections
from modules.dialogue.phrasing import Phrasing
from modules.dialogue.responder import Responder
from modules.dialogue.understanding import Understanding
from modules.dialogue.wizard import Wizard
from modules.driving import Driving, Pilot
from modules.howto.coaching import Coach
from modules.howto.planner import Planner
from modules.perception.detector import ObjectDetector, read_labels
from modules.perception.objects import Objects
from modules.perception.regions import PictureRegions
from modules.perception.review import Review
from modules.protocols.channel import Channel
from modules.protocols.language import LanguageModel
from modules.protocols.speech import Recognizer
from modules.protocols.vision import Checker, Detector
from modules.routes.guiding import Routes
from modules.services.language_models import open_language_model
from modules.services.sight.index import RegionIndex
from modules.services.sight.search import Search
from modules.services.threads import in_thread
from modules.services.vision import Owl, Siglip
from modules.spatial.drift import Drift
from modules.spatial.mapping import Mapping
from modules.spatial.path import Path
from modules.spatial.places import Places
from modules.tasks.acting import Tasks

if TYPE_CHECKING:
    from agent.workers import RemoteServices


class Parts:
    """Making them loads no model."""

    def __init__(self, settings: Settings, store: pathlib.Path) -> None:
        self._settings = settings
        self._store = store
        self.channel = Channel()
        self.memory = MemoryCache(objects=True)
        self.running: dict[str, Module] = {}
        """All modules by name, added ones too."""
        self.may_run = threading.Event()
        """Clear while a person waits, so that work on pictures gives way."""
        self.may_run.set()
        self._remote = _remote_services(settings, store)
        self.language_model: LanguageModel | None = (
            self._remote and self._remote.language_model
        ) or open_language_model(settings.llm)

    def can_drive(self) -> bool:
        """Whether a robot is connected, and motion is allowed."""
        return self.pilot.can_drive

    @cached_property
    def pilot(self) -> Pilot:
        chosen = self._settings.robot
        return Pilot(self.memory, self.channel, is_allowed=chosen.allow_motion, speed=chosen.speed)

    @cached_property
    def driving(self) -> Driving:
        return Driving(self.pilot, long_drive=self._settings.robot.long_drive)

    @cached_property
    def detector(self) -> Detector:
        if remote := self._remote and self._remote.detector():
            return remote
        chosen = self._settings.detector
        return Owl(chosen.model, engine=chosen.engine, detail=chosen.detail, may_run=self.may_run)

    @cached_property
    def checker(self) -> Checker | None:
        if remote := self._remote and self._remote.checker():
            return remote
        chosen = self._settings.detector
        return None if chosen.second_look == "none" else Siglip(chosen.second_look, chosen.engine)

    def hearing(self, local: Recognizer) -> Recognizer:
        """The workers' recogniser in place of this one, if the settings say so."""
        return self._remote.hearing(local) if self._remote else local

    def worker_problems(self) -> list[str]:
        return self._remote.problems() if self._remote else []

    @cached_property
    def _index(self) -> RegionIndex:
        return RegionIndex(self._store / CACHE_FOLDER, self.detector.model)

    @cached_property
    def search(self) -> Search:
        return Search(self.detector, self.checker, self._index)

    @cached_property
    def responder(self) -> Responder:
        return Responder(
            self.language_model,
            self.channel,
            deadline=self._settings.llm_deadline,
            may_instruct=self._settings.howto.use_llm,
        )

    @cached_property
    def wizard(self) -> Wizard:
        return Wizard(self._settings.wizard_deadline)

    @cached_property
    def understanding(self) -> Understanding:
        return Understanding(
            self.memory, self.running, self.language_model if self._settings.llm else None
        )

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.memory, search=self.search, wants_draft=self._wants_draft)

    def _wants_draft(self, task: str) -> bool:
        """Small talk must not wait for a model that is planning."""
        return not self.howto.thinker.is_thinking and self.phrasing.wants_draft(task)

    @cached_property
    def howto(self) -> Coach:
        settings, chosen = self._settings, self._settings.howto
        planner = Planner(
            chosen.library,
            self.language_model if chosen.use_llm else None,
            method=chosen.planner,
            conceptnet=chosen.conceptnet,
            deadline=chosen.deadline,
        )
        return Coach(
            planner,
            self.answers.matcher,
            self.memory,
            search=self.search,
            may_download=settings.asks_for_llm,
        )

    @cached_property
    def tasks(self) -> Tasks:
        planner, matcher = self._settings.planner, self.answers.matcher
        return Tasks(planner, matcher, self.memory, search=self.search, can_drive=self.can_drive)

    @cached_property
    def routes(self) -> Routes:
        planner, matcher = self._settings.route_planner, self.answers.matcher
        return Routes(
            planner, matcher, self.memory, can_drive=self.can_drive, locate=self.pilot.whereabouts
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
        modules: list[Module] = [Places(), Path(self._settings.path.tolerance), Drift(), Objects()]
        modules.append(Mapping())
        if sees:
            modules += self._seeing_modules()
        if talks:
            shared = self.running, self.answers.matcher, self.memory, self.search
            modules += [
                self.responder,
                self.wizard,
                self.understanding,
                self.answers,
                Corrections(*shared),
                Conversation(*shared, wants_draft=self._wants_draft),
                self.phrasing,
            ]
            modules += [self.driving, self.routes, self.tasks, self.howto, self.howto.thinker]
        return modules

    def _seeing_modules(self) -> list[Module]:
        chosen, remote = self._settings.detector, self._remote
        detector, checker, at_once = self.detector, self.checker, 1
        if remote and (patient := remote.detector(self.may_run)):
            detector, checker = patient, remote.checker(self.may_run)
            at_once = self._settings.workers.in_flight
        labels, waits = read_labels(chosen.labels), detector is not self.detector
        return [
            PictureRegions(
                detector, self.checker, labels=labels, skips=chosen.skip_repeats, at_once=at_once
            ),
            ObjectDetector(detector, labels, threshold=chosen.threshold, index=self._index),
            *([Review(detector, checker, self.may_run, waits=waits)] if checker else []),
        ]

    def open(self) -> None:
        if self._remote:
            self._remote.open()

    async def load_phrasing(self) -> None:
        """It may take for ever, so run it in the background."""
        if self._remote and self._remote.language_model:
            await self._remote.language_model.until_offered()
        await self.phrasing.load()

    async def prepare_grounded(self) -> None:
        await in_thread(self.understanding.load)
        await in_thread(self.answers.load)
        if self._settings.planner == "gttp":
            await in_thread(self.tasks.load)

    async def close(self) -> None:
        if self._remote:
            await self._remote.close()
        if self.language_model:
            await self.language_model.close()


def _remote_services(settings: Settings, store: pathlib.Path) -> "RemoteServices | None":
    if settings.workers.url is None:
        return None
    from agent.workers import RemoteServices, open_services

    local = open_services(settings, settings.workers.services)
    return RemoteServices(settings, local, store / CACHE_FOLDER)
