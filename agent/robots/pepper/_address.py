"""Where a Pepper is, how to log in, and where it calls back."""

import re
from dataclasses import dataclass, replace

from agent.robots._route import route_to
from modules.protocols.robot import RobotError
from modules.services.threads import in_thread

_URL = re.compile(r"(?:(tcps?)://)?([\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?", re.IGNORECASE)
_PORTS = {"tcp": 9559, "tcps": 9503}
_ANY_HOST = re.compile(r"auto|[0.]+|\[[0:]+\]")


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


class Login:
    """What qi calls an authenticator factory."""

    def __init__(self, user: str, password: str) -> None:
        self.user = user
        self._password = password

    def newAuthenticator(self) -> "_Authenticator":
        return _Authenticator({"user": self.user, "token": self._password})


class _Authenticator:
    def __init__(self, data: dict[str, str]) -> None:
        self._data = data

    def initialAuthData(self) -> dict[str, str]:
        return self._data


def robot_address(url: str) -> Address:
    address = _parse(url, _PORTS)
    if address is None or address.port == 0:
        # Not quoted: what is wrong with it may be a password.
        raise RobotError(
            "the robot's URL must look like tcp://HOST:9559 (NAOqi 2.5) "
            "or tcps://HOST:9503 (NAOqi 2.9)"
        )
    return address


def listening_address(url: str) -> Address:
    address = _parse(url, {"tcp": 0})
    if address is None:
        raise RobotError("the listening address must look like auto, auto:9600 or tcp://HOST:9600")
    return address


async def towards(robot: Address, listen: Address) -> Address:
    """Unless `listen` names one interface, the one on the route to the robot. Never all."""
    if not _ANY_HOST.fullmatch(listen.host):
        return listen
    host = await in_thread(lambda: route_to(robot.host.strip("[]")))
    return replace(listen, host=f"[{host}]" if ":" in host else host)


def advice(address: Address) -> str:
    """What to try when nothing answers as NAOqi would."""
    other = "tcps" if address.scheme == "tcp" else "tcp"
    port = _PORTS[other] if address.port == _PORTS[address.scheme] else address.port
    version = "2.9" if other == "tcps" else "2.5"
    return (
        "Check that the robot is on and on this network (its chest button says its address). "
        f"If it runs NAOqi {version}, try {Address(other, address.host, port)}; "
        "2.5 uses tcp:// on port 9559, and 2.9 uses tcps:// on port 9503 with a password"
    )


def _parse(url: str, ports: dict[str, int]) -> Address | None:
    match = _URL.fullmatch(url)
    if match is None or (scheme := (match[1] or "tcp").lower()) not in ports:
        return None
    port = int(match[3] or ports[scheme])
    return Address(scheme, match[2].lower(), port) if port < 2**16 else None
