"""The parts that last as long as one link, and the order in which they start and end."""

import asyncio
import logging
from collections.abc import Awaitable

from agent.robots.pepper._address import Address, Login
from agent.robots.pepper._changes import Changes
from agent.robots.pepper._eyes import Eyes
from agent.robots.pepper._life import Life
from agent.robots.pepper._link import Link
from agent.robots.pepper._microphone import Microphone
from agent.robots.pepper._senses import Senses
from agent.robots.pepper._tablet import Tablet
from agent.robots.pepper._touch import Touch
from agent.robots.pepper._voice import Voice
from agent.robots.pepper._wheels import Drive
from modules.protocols.robot import RobotError

_READY_SECONDS = 8.0
_STOP_SECONDS = 3.0
_RESTORE_SECONDS = 40.0
"""Long enough to stand up. A link that is frozen breaks much sooner."""
_REDRAW_SECONDS = 5.0

_log = logging.getLogger(__name__)


class Connection:
    def __init__(
        self, address: Address, listen: Address, changes: Changes, keep_life: bool
    ) -> None:
        self._address = address
        self._changes = changes
        self._tasks: list[asyncio.Task[None]] = []
        self._was_reset = asyncio.Event()
        self._video = Link(["ALVideoDevice"])
        self.link = link = Link()
        self.senses = Senses(link, self._video)
        self.touch = Touch(link)
        self.microphone = Microphone(link, listen, address)
        self.voice = Voice(link, changes)
        self.drive = Drive(link)
        self.eyes = Eyes(link, changes)
        self.tablet = Tablet(link, changes)
        self.life = Life(link, changes, keep_life, self._was_reset.set)
        self.is_touring = self.is_driving = False

    async def open(self, login: Login | None) -> None:
        link, changes = self.link, self._changes
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await link.open(self._address, login)
                await self._video.open(self._address, login)
                link.watch_over(self._video)
                # First what a lost link or a killed daemon left running.
                await changes.load(link)
                await changes.restore(link, "motion", "speech")
                await changes.note(link, "motion", "speech")
                await self.senses.open()
                await self.touch.open()
        except TimeoutError:
            raise RobotError(
                f"the robot at {self._address} answers, but its services do not; "
                "it may still be starting"
            ) from None
        await _attempt(self.eyes.close(), changes.undo(link, "page"))
        await self.life.open()
        await self.voice.choose_language()
        await changes.set(link, "autofocus", 1)
        self._was_reset.clear()
        jobs = self.touch.poll(), self.life.watch(), self._redraw()
        self._tasks = [asyncio.create_task(job) for job in jobs]

    async def close(self) -> None:
        link, changes = self.link, self._changes
        try:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await _attempt(
                changes.undo(link, "motion"),
                self.voice.close(),
                self.microphone.close(),
                self.senses.close(),
                self.eyes.close(),
                changes.undo(link, "page"),
            )
            await _attempt(
                self.life.close(), changes.undo(link, "autofocus"), within=_RESTORE_SECONDS
            )
        finally:
            await asyncio.gather(link.close(), self._video.close())

    async def _redraw(self) -> None:
        """Bring back the eyes and the page whenever Autonomous Life has reset them."""
        while await self._was_reset.wait():
            self._was_reset.clear()
            if not await _attempt(self.eyes.show_again(), self.tablet.show_again(), within=None):
                await asyncio.sleep(_REDRAW_SECONDS)
                self._was_reset.set()


async def _attempt(*jobs: Awaitable[None], within: float | None = _STOP_SECONDS) -> bool:
    """Return whether all succeeded. One that fails or hangs does not bar the others."""
    try:
        async with asyncio.timeout(within):
            outcomes = await asyncio.gather(*jobs, return_exceptions=True)
    except TimeoutError:
        _log.warning("The robot did not answer, so it may not be as it was found")
        return False
    for error in filter(None, outcomes):
        _log.debug("While setting the robot right: %s", error)
    return not any(outcomes)
