"""The colour of the eyes."""

import asyncio

from agent.robots.pepper._changes import Changes
from agent.robots.pepper._link import Link
from modules.protocols.robot import Expression

_COLOURS: dict[Expression, int] = {"idle": 0xFFFFFF, "listening": 0x0000FF, "thinking": 0x00FF00}


class Eyes:
    def __init__(self, link: Link, changes: Changes) -> None:
        self._link = link
        self._changes = changes
        self._colour: int | None = None
        # Calls that overlap can take effect in either order.
        self._turn = asyncio.Lock()

    async def show(self, expression: Expression) -> None:
        async with self._turn:
            await self._changes.note(self._link, "eyes")
            self._colour = _COLOURS[expression]
            await self._paint()

    async def show_again(self) -> None:
        async with self._turn:
            await self._paint()

    async def close(self) -> None:
        async with self._turn:
            await self._changes.undo(self._link, "eyes")

    async def _paint(self) -> None:
        if self._colour is not None:
            await self._link.call("ALLeds.fadeRGB", "FaceLeds", self._colour, 0.0)
