"""A runtime that stays up, with or without a robot."""

import asyncio
import logging
import os
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from agent.daemon._ears import hints_from
from agent.daemon._link import Link
from agent.daemon._tablet import origin, tablet_host
from agent.editing.forgetting import keep_retention
from agent.robots import open_robot
from agent.runtime import Reply, Runtime
from agent.settings import PASSWORD_VARIABLE, Mode, Settings
from graph_store import Change, StoreError, TourgraphError
from modules.dialogue.tour_control import TourControl
from modules.driving import TOLD_TO_STOP, says_stop
from modules.protocols.driving import DRIVING, HALT_TOPIC
from modules.protocols.intent import TOUR_ACTS
from modules.protocols.robot import Robot
from modules.protocols.speech import Hypothesis, Recognizer
from modules.services.speech import open_recognizer
from modules.services.threads import closing_task, in_thread

log = logging.getLogger(__name__)

_LONGEST_WARM_UP = 120.0
"""Seconds. After that it is ready without the models that are still loading."""


def configured_robot(settings: Settings) -> Robot | None:
    chosen, password = settings.robot, os.environ.get(PASSWORD_VARIABLE)
    if chosen.url is None:
        return None
    return open_robot(
        chosen.url,
        user=chosen.user,
        password=password,
        listen=chosen.listen,
        keep_life=chosen.keep_life,
    )


class Daemon:
    """Use it in `async with`. A `robot` or `recognizer` replaces the one in the settings."""

    def __init__(
        self,
        store: Path | str,
        settings: Settings | None = None,
        *,
        record: bool = False,
        robot: Robot | None = None,
        recognizer: Recognizer | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self._robot = robot or configured_robot(self.settings)
        if record and not self._robot:
            raise TourgraphError("--record needs a robot; give one with --robot")
        if self.settings.robot.allow_motion and not self._robot:
            raise TourgraphError("--allow-motion needs a robot; give one with --robot")
        self._record = record
        self._control = TourControl()
        self.runtime = Runtime(store, self.settings, modules=[self._control] if self._robot else [])
        spec = self.settings.hearing.recognizer
        self._recognizer = recognizer or self.runtime.parts.hearing(open_recognizer(spec))
        self.runtime.parts.acts_of_others.update(TOUR_ACTS if self._robot else ())
        self.link: Link | None = None
        self.ready = asyncio.Event()
        self.tablet_token = secrets.token_urlsafe(24)
        """Opens the tablet's page and nothing else, so it may travel over plain HTTP."""
        self.page_port: int | None = None
        self._serves_pages = asyncio.Event()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self.runtime)
            stack.push_async_callback(self._recognizer.close)
            manager, driving = self.runtime.manager, self.runtime.parts.driving
            if (unfinished := driving.mark_unfinished(manager.view())).revisions:
                await manager.add(unfinished, author=DRIVING)
            jobs = [self._start, self._keep_prompt_warm, self._follow_site_file]
            if days := self.settings.retention_days:
                jobs.append(lambda: keep_retention(self.runtime.manager, days))
            if self._robot:
                self.link = Link(
                    self.runtime, self._robot, self._recognizer, self._utterance, self._tablet_url
                )
                self._control.recorder = self.link.recorder
                await self.link.recorder.close_abandoned_tours()
                await self.link.speaker.mark_unfinished()
                stack.push_async_callback(self._end_tour)
                jobs.append(self.link.run)
            self._jobs = [await stack.enter_async_context(closing_task(job())) for job in jobs]
            self._resources = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.wind_down()
        await self._resources.aclose()

    def halt(self, reason: str) -> None:
        """Stop all motion, and all that was ordered so far, without waiting for anything."""
        self.runtime.parts.channel.publish(HALT_TOPIC, reason)

    def wind_down(self) -> None:
        """The first step of shutting down: it stops, and never sets off again."""
        self.runtime.parts.pilot.retire()

    async def ask(
        self,
        text: str,
        conversation: str | None = None,
        *,
        mode: Mode | None = None,
        parameters: Mapping[str, Any] | None = None,
        prompts: Mapping[str, str] | None = None,
        speak: bool = False,
        is_visitor: bool = False,
    ) -> Reply:
        """What the operator typed. With `speak`, a connected robot also says the reply."""
        change = self._utterance(
            text,
            conversation,
            mode=mode,
            parameters=parameters,
            prompts=prompts,
            is_visitor=is_visitor,
        )
        if speak and self.link:
            return await self.link.voice.answer_aloud(change)
        if self.link:
            self.link.voice.answers_in_silence(conversation)
        return await self.runtime.converse(change)

    def serves_pages_at(self, port: int) -> None:
        """Plain HTTP is now answered on this port, so the tablet can be sent there."""
        self.page_port = port
        self._serves_pages.set()

    async def transcribe(self, audio: AsyncIterator[bytes]) -> list[Hypothesis]:
        """For sound that comes from elsewhere than the robot."""
        runtime = self.runtime
        with runtime.manager.turn():
            memory = await asyncio.to_thread(runtime.parts.memory.read, runtime.manager.view())
            hints = hints_from(memory, self.settings.hearing.names)
            return await self._recognizer.recognize(audio, hints)

    def health(self) -> dict[str, Any]:
        """`status` is starting, ok, degraded (something is missing) or failing (data is lost)."""
        manager, link = self.runtime.manager, self.link
        failures = [str(job.exception()) for job in self._jobs if job.done() and job.exception()]
        failures += [str(manager.store_error)] if manager.store_error else []
        modules = []
        try:
            modules = manager.status()
        except StoreError as error:
            failures.append(str(error))
        problems = [f"{module.name}: {module.stalled}" for module in modules if module.stalled]
        problems += filter(None, (link.problem, link.voice.problem) if link else ())
        problems += (of_workers := self.runtime.parts.worker_problems())
        status = "starting" if not self.ready.is_set() else "degraded" if problems else "ok"
        return {
            "status": "failing" if failures else status,
            "problems": [*failures, *problems],
            "robot": link
            and {"connected": not link.problem, "abilities": sorted(link.robot.abilities)},
            "workers": {"reachable": not of_workers} if self.settings.workers.url else None,
            "tour": link.recorder.tour.id if link and link.recorder.tour else None,
            "modules": [asdict(module) for module in modules],
        }

    def _utterance(self, text: str, conversation: str | None, **options: Any) -> Change:
        if says_stop(text):
            self.halt(TOLD_TO_STOP)
        if self.link:
            tour = self.link.recorder.tour
            options |= {"tour": tour.id if tour else None, "may_steer": True}
        return self.runtime.utterance(text, conversation, **options)

    async def _tablet_url(self) -> str:
        while self.page_port is None:
            await self._serves_pages.wait()
        host = await tablet_host(self.settings)
        return f"{origin(host, self.page_port)}/tablet?token={self.tablet_token}"

    async def _start(self) -> None:
        parts, link = self.runtime.parts, self.link
        loads = [parts.prepare_grounded] if link or self.settings.mode == "grounded" else []
        loads += [self._recognizer.load] if link else []
        async with closing_task(_load_all(loads)) as loading:
            with self.runtime.manager.turn():
                if link:
                    await link.has_tried.wait()
                if link and self._record:
                    await link.recorder.start()
                    link.speaker.say(await link.recorder.obstacle())
                await asyncio.wait([loading], timeout=_LONGEST_WARM_UP)
            self.ready.set()
            await loading
        if self.settings.mode == "grounded":
            graph = self.runtime.manager.view()
            await _load_all([lambda: in_thread(lambda: parts.search.prepare(graph))])

    async def _keep_prompt_warm(self) -> None:
        """In the paper's modes, have the model read the graph whenever that has come to rest."""
        if self.settings.mode == "grounded":
            return
        manager, prepared = self.runtime.manager, None
        async for _ in manager.changes():
            if not (self.link and self.link.recorder.tour):
                try:
                    await manager.settle()
                    if (memory := self.runtime.parts.memory.read(manager.view())) is not prepared:
                        prepared = memory
                        await self.runtime.prepare()
                except TourgraphError as error:
                    log.warning("cannot prepare the prompt: %s", error)

    async def _follow_site_file(self) -> None:
        file, read_at = self.settings.site, None
        while file:
            try:
                if (changed_at := file.stat().st_mtime_ns) != read_at:
                    read_at = changed_at
                    await self.runtime.read_site(file)
            except TourgraphError as error:
                log.warning("keeping the earlier facts: %s", error)
            except OSError:
                pass  # An editor is replacing it.
            await asyncio.sleep(2)

    async def _end_tour(self) -> None:
        if self.link:
            with suppress(StoreError):
                await self.link.recorder.end()
                await self.runtime.manager.settle("places", "path")


async def _load_all(loads: list[Callable[[], Coroutine[Any, Any, None]]]) -> None:
    for load in loads:
        try:
            await load()
        except TourgraphError as error:
            log.warning("%s", error)
