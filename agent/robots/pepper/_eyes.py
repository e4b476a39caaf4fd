"""The colour of the eyes."""

import asyncio

from agent.robots.pepper._link import Link
from modules.protocols.robot import Expression

_EYES = "FaceLeds"
_COLOURS: dict[Expression, int] = {"idle": 0xFFFFFF, "listening": 0x0000FF, "thinking": 0x00FF00}


class Eyes:
    """Outlives a link, so that eyes which were left lit are put back on the next."""

    def __init__(self) -> None:
        self._changed = False
        self._turn = asyncio.Lock()

    async def show(self, link: Link, expression: Expression) -> None:
        # Calls that overlap can take effect in either order.
        async with self._turn:
            self._changed = True
            await link.call("ALLeds.fadeRGB", _EYES, _COLOURS[expression], 0.0)

    async def restore(self, link: Link) -> None:
        async with self._turn:
            if self._changed:
                await link.call("ALLeds.reset", _EYES)
                self._changed = False
