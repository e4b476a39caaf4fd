"""Imports `qi`, which is an extra."""

from typing import Any

from modules.protocols.robot import RobotError


def load_qi() -> Any:
    try:
        import qi
    except ImportError as error:
        raise RobotError(
            "Pepper needs the qi package: pip install '.[pepper]' "
            "(it is built for Linux x86_64 up to Python 3.12, and macOS arm64 with Python 3.12)"
        ) from error
    # It logs to stdout, and every failure that matters also comes back from a call.
    qi.logging.setLevel(qi.logging.SILENT)
    return qi
