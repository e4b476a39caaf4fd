"""Keeping the robot connected, with its recording and conversation running."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, get_args

from agent.daemon._ears import Ears
from agent.daemon._recorder import Recorder
from agent.daemon._speaker import Speaker
from agent.daemon._tablet import keep_trying_page
from agent.daemon._voice import VoiceLoop
from agent.runtime import Runtime
from graph_store import Change, StoreError
from modules.protocols.robot import Ability, Robot, RobotError, Wheels
from modules.protocols.speech import Recognizer
from modules.services.threads import closing_task

log = logging.getLogger(__name__)

_FIRST_RETRY, _LONGEST_RETRY = 0.5, 5.0


class Link:
    def __init__(
        self,
        runtime: Runtime,
        robot: Robot,
        recognizer: Recognizer,
        utterance: Callable[..., Change],
        page_url: Callable[[], Awaitable[str]],
    ) -> None:
        """`page_url` gives the tablet's page, once that is served."""
        self.robot = robot
        self._runtime = runtime
        self._utterance = utterance
        self._page_url = page_url
        self.started_at = time.time()
        self.last_heard: str | None = None
        """The id of the latest utterance that came through the robot's own microphone."""
        self.speaker = Speaker(runtime.manager, robot)
        interval = runtime.settings.robot.interval
        self.recorder = Recorder(runtime.manager, robot, interval, self.speaker.say)
        ears = Ears(runtime, robot, recognizer)
        self.voice = VoiceLoop(runtime, robot, ears, self.speaker, self._heard)
        self.problem: str | None = "not connected yet"
        self.has_tried = asyncio.Event()

    async def run(self) -> None:
        pause = _FIRST_RETRY
        while True:
            try:
                await self.robot.connect()
                pause = _FIRST_RETRY
                self._report(f"the link to the robot was lost: {await self._while_connected()}")
            except RobotError as error:
                self._report(str(error))
            finally:
                await self.speaker.interrupt()
                await self.robot.close()
            self.has_tried.set()
            with suppress(StoreError):
                await self.recorder.mark_link_lost()
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_RETRY)

    async def _while_connected(self) -> str:
        lacking = [name for name in get_args(Ability) if name not in self.robot.abilities]
        if lacking:
            log.info("Connected to the robot, which lacks: %s.", ", ".join(lacking))
        else:
            log.info("Connected to the robot.")
        self.problem = None
        lost = asyncio.create_task(self.robot.lost())
        robot, pilot, remarks = self.robot, self._runtime.parts.pilot, self.voice.remarks
        jobs = [self.recorder.run(), self.voice.run(), remarks.run()]
        if pilot.is_allowed and isinstance(robot, Wheels) and "odometry" in robot.abilities:
            jobs.append(pilot.run(robot, self._runtime.manager, remarks.until_said))
        tasks = [lost, *map(asyncio.create_task, jobs)]
        await asyncio.sleep(0)
        self.has_tried.set()
        try:
            async with closing_task(keep_trying_page(self.robot, self._page_url)):
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if error := next(filter(None, (task.exception() for task in done)), None):
            log.error("starting again with the robot after a fault", exc_info=error)
            return str(error)
        return lost.result()

    def _heard(self, *arguments: Any, **options: Any) -> Change:
        change = self._utterance(*arguments, **options)
        self.last_heard = change.nodes[0].id
        return change

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("%s (trying again)", problem)
        self.problem = problem
