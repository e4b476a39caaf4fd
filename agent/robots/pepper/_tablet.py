"""The page on the tablet."""

from agent.robots.pepper._link import Link, RefusedError
from modules.protocols.robot import RobotError

_LOAD_SECONDS = 10.0


class Tablet:
    """Outlives a link, so that a page which was left open is hidden on the next."""

    def __init__(self) -> None:
        self._changed = False

    async def show(self, link: Link, url: str) -> None:
        self._changed = True
        # Errors are logged, and the query may hold a token.
        page = url.partition("?")[0]
        try:
            is_shown = await link.call("ALTabletService.showWebview", url, within=_LOAD_SECONDS)
        except RefusedError as error:
            raise RobotError(str(error).replace(url, page)) from None
        if is_shown is False:
            raise RobotError(f"the tablet cannot reach {page}")

    async def restore(self, link: Link) -> None:
        if self._changed:
            await link.call("ALTabletService.hideWebview")
            self._changed = False
