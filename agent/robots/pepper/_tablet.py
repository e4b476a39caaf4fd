"""The page on the tablet."""

from agent.robots.pepper._changes import Changes
from agent.robots.pepper._link import Link, RefusedError
from modules.protocols.robot import RobotError

_LOAD_SECONDS = 10.0


class Tablet:
    def __init__(self, link: Link, changes: Changes) -> None:
        self._link = link
        self._changes = changes
        self._url: str | None = None

    async def show(self, url: str) -> None:
        await self._changes.note(self._link, "page")
        self._url = url
        # Errors are logged, and the query may hold a token.
        page = url.partition("?")[0]
        try:
            is_shown = await self._link.call(
                "ALTabletService.showWebview", url, within=_LOAD_SECONDS
            )
        except RefusedError as error:
            raise RobotError(str(error).replace(url, page)) from None
        if is_shown is False:
            raise RobotError(f"the tablet cannot reach {page}")

    async def show_again(self) -> None:
        if self._url:
            await self.show(self._url)
