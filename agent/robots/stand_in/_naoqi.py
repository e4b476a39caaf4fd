"""The running stand-in: the body, its services, and the port in front of them."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

from agent.robots.stand_in._body import Body
from agent.robots.stand_in._gateway import HOST, Gateway
from agent.robots.stand_in._scenes import Building, Tour
from agent.robots.stand_in._services import make_services, qi
from modules.protocols.robot import RobotError


class Naoqi:
    def __init__(
        self,
        tour: Path | None,
        port: int,
        speed: float,
        password: str | None,
        without: Collection[str],
        tell: Callable[[str], None],
    ) -> None:
        scene = Building() if tour is None else Tour(tour)
        with ExitStack() as stack:
            # qi's threads must be done with Python before it exits.
            stack.callback(time.sleep, 0.2)
            self._session = qi.Session()
            stack.callback(self._session.close)
            self._session.listenStandalone(f"tcp://{HOST}:0")
            inner = next(str(url) for url in self._session.endpoints() if HOST in str(url))
            # A session of its own must really dial the host's address, as a robot does.
            caller = qi.Session()
            stack.callback(caller.close)
            caller.connect(inner)

            self.body = Body(scene, speed, password is not None, tell)
            stack.callback(self.body.close)
            self._services = make_services(self.body, caller)
            self._registered: dict[str, int] = {}
            self._without = without
            self.reset_services()
            self.gateway = Gateway(port, int(inner.rpartition(":")[2]), password)
            stack.callback(self.gateway.close)
            self.close = stack.pop_all().close

    def reset_services(self) -> None:
        for name in (*self._services, *self._without):
            self.set_service(name, name not in self._without)

    def set_service(self, name: str, present: bool) -> None:
        if name not in self._services:
            raise RobotError(f"there is no service {name}; there are {', '.join(self._services)}")
        if present and name not in self._registered:
            self._registered[name] = self._session.registerService(name, self._services[name])
        elif not present and name in self._registered:
            self._session.unregisterService(self._registered.pop(name))
