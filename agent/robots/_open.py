"""Picks the driver for a URL."""

import re
from importlib.metadata import entry_points

from modules.protocols.robot import Robot, RobotError

_GROUP = "tourgraph.robots"
_CREDENTIALS = re.compile(r"@|[?&;#][\w-]*(pass|pwd|token|secret)[\w-]*=", re.IGNORECASE)
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://", re.IGNORECASE)


def open_robot(
    url: str,
    *,
    user: str = "nao",
    password: str | None = None,
    listen: str = "auto",
    keep_life: bool = False,
) -> Robot:
    """The robot at `url`, not yet connected.

    `tcp://HOST` (or a bare host) is a Pepper with NAOqi 2.5, and `tcps://HOST` one with 2.9.
    Any other scheme names an entry point in the group `tourgraph.robots`, which is called
    with `url`, `user`, `password` and `listen`. That is where the robot calls back with its
    sound: the host `auto` stands for this machine's address towards the robot. With
    `keep_life`, a Pepper's Autonomous Life stays on.
    """
    url = url.strip()
    if _CREDENTIALS.search(url):
        raise RobotError(
            "the robot's URL must not hold a user or password; give only its address, "
            "and put the password in the environment variable TOURGRAPH_ROBOT_PASSWORD"
        )
    match = _SCHEME.match(url)
    scheme = match[1].lower() if match else "tcp"
    if scheme in ("tcp", "tcps"):
        from agent.robots.pepper import Pepper

        return Pepper(url, user=user, password=password, listen=listen, keep_life=keep_life)

    drivers = {point.name: point for point in entry_points(group=_GROUP)}
    if scheme not in drivers:
        known = ", ".join(f"{name}://" for name in sorted({"tcp", "tcps", *drivers}))
        raise RobotError(f"no robot driver is installed for {scheme}://; there are {known}")
    try:
        driver = drivers[scheme].load()
    except Exception as error:
        raise RobotError(f"the driver for {scheme}:// cannot be loaded: {error}") from error
    robot: Robot = driver(url, user=user, password=password, listen=listen)
    return robot
