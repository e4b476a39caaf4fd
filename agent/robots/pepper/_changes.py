"""What the driver changes on the robot, and how each thing was found.

The record is kept on the robot too, so that the daemon after a killed one puts back what the
first one found. A restart of the robot clears the record along with the changes.
"""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from agent.robots.pepper._link import CALL_SECONDS, Link, RefusedError

RECORD = "tourgraph/AsFound"
HEAD = ["HeadYaw", "HeadPitch"]
ABILITIES = ("BasicAwareness", "BackgroundMovement", "ListeningMovement")
_HEAD_SPEED = 0.2
_AUTOFOCUS = 0, 40  # The top camera, and its parameter.
_POSTURE_SECONDS = 30.0

Call = tuple[Any, ...]
"""A method's name, and its arguments."""

_log = logging.getLogger(__name__)


class _Setting(NamedTuple):
    read: Call | None
    """None for what cannot be read, and is put back by being stopped or reset."""
    write: Callable[[Any], Call]
    seconds: float = CALL_SECONDS


def _ability(name: str) -> _Setting:
    return _Setting(
        ("ALAutonomousLife.getAutonomousAbilityEnabled", name),
        lambda is_on: ("ALAutonomousLife.setAutonomousAbilityEnabled", name, is_on),
    )


def _life(state: str) -> Call:
    # Only an activity can make it interactive.
    return "ALAutonomousLife.setState", "solitary" if state == "interactive" else state


_SETTINGS = {
    "motion": _Setting(None, lambda _: ("ALMotion.stopMove",)),
    "speech": _Setting(None, lambda _: ("ALTextToSpeech.stopAll",)),
    "eyes": _Setting(None, lambda _: ("ALLeds.reset", "FaceLeds")),
    "page": _Setting(None, lambda _: ("ALTabletService.hideWebview",), 2.0),
    "motors": _Setting(None, lambda _: ("ALMotion.wakeUp",), _POSTURE_SECONDS),
    "Autonomous Life": _Setting(("ALAutonomousLife.getState",), _life, _POSTURE_SECONDS),
    **{name: _ability(name) for name in ABILITIES},
    "awareness pause": _Setting(
        ("ALBasicAwareness.isAwarenessPaused",),
        lambda is_on: (f"ALBasicAwareness.{'pause' if is_on else 'resume'}Awareness",),
    ),
    "tracking mode": _Setting(
        ("ALBasicAwareness.getTrackingMode",),
        lambda mode: ("ALBasicAwareness.setTrackingMode", mode),
    ),
    "head": _Setting(
        ("ALMotion.getAngles", HEAD, True),
        lambda angles: ("ALMotion.setAngles", HEAD, angles, _HEAD_SPEED),
    ),
    "language": _Setting(
        ("ALTextToSpeech.getLanguage",), lambda name: ("ALTextToSpeech.setLanguage", name), 15.0
    ),
    "autofocus": _Setting(
        ("ALVideoDevice.getParameter", *_AUTOFOCUS),
        lambda is_on: ("ALVideoDevice.setParameter", *_AUTOFOCUS, is_on),
    ),
}


class Changes:
    """Outlives a link. What a robot lacks the service for is left alone."""

    def __init__(self) -> None:
        self._found: dict[str, Any] = {}
        self._saving = asyncio.Lock()
        self.refusals: dict[str, str] = {}
        """Why the robot would not take a setting, until it does."""

    async def load(self, link: Link) -> None:
        with suppress(RefusedError, ValueError, TypeError):
            record = json.loads(await link.call("ALMemory.getData", RECORD))
            self._found |= {name: record[name] for name in _SETTINGS if name in record}

    async def read(self, link: Link, name: str) -> Any:
        """None if the robot does not tell."""
        if call := _SETTINGS[name].read:
            with suppress(RefusedError):
                return await link.call(*call)
        return None

    async def note(self, link: Link, *names: str) -> None:
        """Call it before the change, since a call that is cut off may still take effect."""
        if new := [name for name in names if name not in self._found]:
            for name in new:
                value = await self.read(link, name)
                if value is not None or _SETTINGS[name].read is None:
                    self._found.setdefault(name, value)
            await self._save(link)

    async def set(self, link: Link, name: str, value: object) -> bool:
        """Return whether it was otherwise, and has been changed."""
        present = await self.read(link, name)
        if present is None or present == value:
            return False
        self._found.setdefault(name, present)
        await self._save(link)
        return await self._write(link, name, value)

    async def restore(self, link: Link, *names: str) -> None:
        """Make these as they were found, and go on remembering that."""
        for name in names:
            if name in self._found:
                value = self._found[name]
                if value is None or value != await self.read(link, name):
                    await self._write(link, name, value)

    async def undo(self, link: Link, *names: str) -> None:
        """Make these as they were found, and forget them."""
        await self.restore(link, *names)
        await self.forget(link, *names)

    async def forget(self, link: Link, *names: str) -> None:
        if self._found.keys() & names:
            self._found = {name: self._found[name] for name in self._found.keys() - names}
            await self._save(link)

    async def _write(self, link: Link, name: str, value: object) -> bool:
        setting = _SETTINGS[name]
        method, *arguments = setting.write(value)
        if not link.has(method.partition(".")[0]):
            return False
        try:
            await link.call(method, *arguments, within=setting.seconds)
        except RefusedError as error:
            link.check()
            if name not in self.refusals:
                _log.warning("The robot refuses a change to its %s: %s", name, error)
            self.refusals[name] = str(error)
            return False
        self.refusals.pop(name, None)
        return True

    async def _save(self, link: Link) -> None:
        # Calls that overlap can take effect in either order.
        async with self._saving:
            with suppress(RefusedError):
                await link.call("ALMemory.insertData", RECORD, json.dumps(self._found))
