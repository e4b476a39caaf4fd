"""How a command starts and ends. Help must come at once, so all else is imported when needed."""

import gc
import io
import logging
import os
import sys
import warnings

import typer

from agent.cli._commands import Commands
from agent.exiting import exit_at_once

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _tourgraph() -> None:
    """A robot that remembers a tour in one knowledge graph, and answers questions about it."""


class _LogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        _complain(level + self.format(record))


def _complain(text: str) -> None:
    from agent.cli._terminal import complain

    complain(text)


def main() -> None:
    gc.set_threshold(20_000)  # Importing and reading a tour make many objects, and no garbage.
    logging.basicConfig(level=logging.WARNING, handlers=[_LogHandler()], format="%(message)s")
    for package in ("agent", "modules"):
        logging.getLogger(package).setLevel(os.environ.get("TOURGRAPH_LOG", "INFO").upper())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The terminal may have no letter for a name.
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # A service may have none at all.
    # Pillow still refuses what is too large to decode.
    warnings.filterwarnings("ignore", "Image size .* exceeds limit")
    code = 0
    try:
        if os.environ.get("TOURGRAPH_LOG_FORMAT"):
            from agent.monitoring.logs import apply_log_format

            apply_log_format()
        app(prog_name="tourgraph")
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except OSError as error:
        file = f": {error.filename}" if error.filename else ""
        _complain(f"error: {error.strerror or error}{file}")
        code = 1
    except Exception as error:
        from graph_store import TourgraphError

        if not isinstance(error, TourgraphError):
            raise
        _complain(f"error: {error}")
        code = 1
    exit_at_once(code)
