"""Ending a process that has native threads."""

import os
import sys
from contextlib import suppress
from typing import NoReturn


def exit_at_once(code: int = 0) -> NoReturn:
    """Skips Python's teardown, which aborts if a thread of qi or of a model is still at work."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)
