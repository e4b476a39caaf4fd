"""How a command starts and ends."""

import io
import logging
import os
import sys
import warnings

import typer

from agent.cli._commands import Commands
from agent.cli._terminal import LogHandler, complain
from agent.exiting import exit_at_once
from graph_store import TourgraphError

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


def main() -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[LogHandler()], format="%(message)s")
    for package in ("agent", "modules"):
        logging.getLogger(package).setLevel(os.environ.get("TOURGRAPH_LOG", "INFO").upper())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The terminal may have no letter for a name.
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # A service may have none at all.
    # Pillow still refuses what is too large to decode.
    warnings.filterwarnings("ignore", "Image size .* exceeds limit")
    code = 0
    try:
        app(prog_name="tourgraph")
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except TourgraphError as error:
        complain(f"error: {error}")
        code = 1
    except OSError as error:
        complain(f"error: {error.strerror or error}{f': {error.filename}' * bool(error.filename)}")
        code = 1
    exit_at_once(code)
