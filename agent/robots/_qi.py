"""Imports `qi`, which is an extra."""

from typing import Any

from modules.protocols.robot import RobotError
from modules.services.extras import install_command


def load_qi() -> Any:
    try:
        import qi
    except ImportError as error:
        raise RobotError(
            f"Pepper needs the qi package: {install_command('pepper')} "
            "(it is built for Linux x86_64 up to Python 3.12, and macOS arm64 with Python 3.12)"
        ) from error
    # It logs to stdout, and every failure that matters also comes back from a call.
    qi.logging.setLevel(qi.logging.SILENT)
    return qi
