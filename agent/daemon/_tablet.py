"""Where the robot's tablet finds this machine, and getting it to open a page there."""

import asyncio
import ipaddress
import logging
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from agent.robots import route_to
from agent.settings import Settings
from modules.protocols.robot import Robot, RobotError
from modules.services.threads import in_thread

log = logging.getLogger(__name__)

SAME_NETWORK = "put the tablet's Wi-Fi on the same network as this machine"
_RETRY_SECONDS = 30.0


async def keep_trying_page(robot: Robot, page_url: Callable[[], Awaitable[str]]) -> None:
    """Until the page is open. The tablet often joins the Wi-Fi later than the robot."""
    reported = None
    while "tablet" in robot.abilities:
        try:
            await robot.show_page(await page_url())
            return
        except Exception as error:  # Whatever another driver raises, the robot must go on.
            if reported != str(error):
                log.warning(
                    "no subtitles on the tablet: %s; serve with --host 0.0.0.0, and %s",
                    error,
                    SAME_NETWORK,
                )
            reported = str(error)
        await asyncio.sleep(_RETRY_SECONDS)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def tablet_host(settings: Settings) -> str:
    """The address at which the tablet can call the daemon."""
    host, facing = settings.console.host, await facing_address(settings)
    if is_loopback(host) and not is_loopback(facing):
        raise RobotError(f"the daemon listens only on {host}, which the tablet cannot reach")
    return facing if host in ("", "0.0.0.0", "::") else host


async def facing_address(settings: Settings) -> str:
    """This machine's address on the route to the robot."""
    url = (settings.robot.url or "").strip()
    try:
        robot = urlsplit(url if "://" in url else f"//{url}").hostname or "127.0.0.1"
        return await in_thread(lambda: route_to(robot))
    except (OSError, ValueError) as error:
        raise RobotError(f"cannot tell this machine's address towards {url}: {error}") from error


def origin(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
