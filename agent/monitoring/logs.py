"""Logs with one JSON object a line."""

import io
import json
import logging
import os
import sys
import threading
from datetime import UTC, datetime
from typing import TextIO

from graph_store import TourgraphError

FORMAT_VARIABLE = "TOURGRAPH_LOG_FORMAT"
_LEVEL_OF_PREFIX = {"error": logging.ERROR, "warning": logging.WARNING}


def wants_json() -> bool:
    chosen = os.environ.get(FORMAT_VARIABLE, "").lower() or "text"
    if chosen not in ("text", "json"):
        raise TourgraphError(f"{FORMAT_VARIABLE} is text or json, not {chosen}")
    return chosen == "json"


def apply_log_format() -> None:
    """If JSON is wanted, it is all that Python writes to standard error from now on."""
    if not wants_json():
        return
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonFormatter())
    logging.getLogger().handlers = [handler]
    logging.captureWarnings(True)
    # Some libraries print, or log through handlers of their own.
    sys.stderr = _PrintedLines(handler, sys.stderr)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    sys.excepthook = lambda _, error, __: _log_crash(error)
    threading.excepthook = lambda crash: _log_crash(crash.exc_value)


def _log_crash(error: BaseException | None) -> None:
    logging.getLogger(__name__).critical("an exception was not caught", exc_info=error)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps(fields)


class _PrintedLines(io.TextIOBase):
    """Makes a record of each line that is written to it."""

    encoding = "utf-8"

    def __init__(self, handler: logging.Handler, stream: TextIO) -> None:
        self._handler, self._stream = handler, stream
        self._unfinished = ""
        self._lock = threading.RLock()

    def write(self, text: str) -> int:
        with self._lock:
            *lines, self._unfinished = (self._unfinished + text).replace("\r", "\n").split("\n")
        for line in filter(str.strip, lines):
            prefix, _, rest = line.partition(": ")
            level = _LEVEL_OF_PREFIX.get(prefix, logging.INFO)
            message = line if level == logging.INFO else rest
            self._handler.handle(logging.LogRecord("stderr", level, "", 0, message, None, None))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()
