"""`python -m agent.robots.stand_in`"""

import argparse
import os
import sys
from pathlib import Path

from agent.exiting import exit_at_once
from agent.robots.stand_in import serve_stand_in
from graph_store import TourgraphError

_PASSWORD = "TOURGRAPH_ROBOT_PASSWORD"


def main() -> None:
    parser = argparse.ArgumentParser("stand-in", description="A stand-in Pepper on loopback.")
    add = parser.add_argument
    add("--tour", type=Path, help="a recording to play, in place of the simulated building")
    add("--port", type=int, default=9559, help="9559 by default; 0 takes a free one")
    add("--speed", type=float, default=1.0, help="how many times faster than life it moves")
    add("--login", action="store_true", help=f"demand TLS and the password in {_PASSWORD}")
    add("--without", action="append", default=[], metavar="SERVICE", help="leave a service out")
    options = parser.parse_args()
    password = os.environ.get(_PASSWORD) if options.login else None
    if options.login and not password:
        parser.error(f"--login needs a password in {_PASSWORD}")
    try:
        serve_stand_in(
            options.tour,
            port=options.port,
            speed=options.speed,
            password=password,
            without=options.without,
        )
    except TourgraphError as error:
        print(f"stand-in: {error}", file=sys.stderr)
        exit_at_once(1)
    exit_at_once()


if __name__ == "__main__":
    main()
