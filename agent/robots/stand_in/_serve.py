"""Runs the stand-in in this process, for a person at a terminal or for `StandIn`."""

import json
import math
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from agent.exiting import exit_at_once
from graph_store import TourgraphError
from modules.protocols.robot import RobotError

if TYPE_CHECKING:
    from agent.robots.stand_in._orders import Orders


def serve_stand_in(
    tour: Path | None = None,
    *,
    port: int = 9559,
    speed: float = 1.0,
    password: str | None = None,
    without: Collection[str] = (),
) -> None:
    """Be a Pepper on loopback and obey typed orders, until `quit`, Ctrl-C or SIGTERM.

    It stands in `tour`, or else in the simulated building. With a `password` it is a
    NAOqi 2.9, with TLS and a login. `without` names services to leave out.
    Call it from the main thread.
    """
    from agent.robots.stand_in._terminal import obey

    with _running(tour, port, speed, password, without, _print) as (url, orders):
        _print(f"The stand-in Pepper is at {url}. Type help to list its orders.")
        for line in sys.stdin:
            if line.strip().lower() in ("quit", "exit"):
                return
            if reply := obey(orders, line):
                _print(reply)
        if not sys.stdin.isatty():
            # Started in the background or as a service, it has no orders to wait for.
            threading.Event().wait()


def serve_handle() -> None:
    """A line of JSON out for each line in: first the settings, and then the orders.

    It ends with its input, so it cannot outlive the process that started it.
    """
    from pydantic import ValidationError
    from pydantic_core import to_jsonable_python

    def reply(**fields: object) -> None:
        _print(json.dumps(to_jsonable_python(fields)))

    settings = json.loads(sys.stdin.readline())
    tour = settings.pop("tour")
    try:
        with _running(tour and Path(tour), **settings, tell=lambda _: None) as (url, orders):
            reply(result=url)
            for line in sys.stdin:
                name, arguments = json.loads(line)
                try:
                    reply(result=getattr(orders, name)(*arguments))
                except ValidationError as error:
                    first = error.errors()[0]
                    reply(error=f"{name} cannot take {first['input']!r}: {first['msg']}")
                except RobotError as error:
                    reply(error=str(error))
    except TourgraphError as error:
        reply(error=str(error))
    exit_at_once()


@contextmanager
def _running(
    tour: Path | None,
    port: int,
    speed: float,
    password: str | None,
    without: Collection[str],
    tell: Callable[[str], None],
) -> Iterator[tuple[str, "Orders"]]:
    from agent.robots.stand_in._naoqi import Naoqi
    from agent.robots.stand_in._orders import Orders

    if not 0 < speed < math.inf:
        raise RobotError(f"the speed must be a positive number, not {speed}")
    naoqi = Naoqi(tour, port, speed, password, without, tell)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield naoqi.gateway.url, Orders(naoqi)
    finally:
        signal.signal(signal.SIGTERM, before)
        naoqi.close()


def _print(text: str) -> None:
    # One write, as several threads print.
    print(text + "\n", end="", flush=True)
