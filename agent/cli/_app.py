"""The list of commands, and how they end."""

import io
import logging
import os
import sys
import warnings

import typer

from agent.cli import _demo, _forget, _graph, _host, _mcp, _talk, _tours
from agent.cli._terminal import LogHandler, complain
from agent.exiting import exit_at_once
from graph_store import TourgraphError

app = typer.Typer(
    help="A robot that remembers a tour in one knowledge graph, and answers questions about it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("demo")(_demo.demo)
app.command("import")(_tours.import_tour)
app.command("tours")(_tours.list_tours)
app.command("name")(_tours.name_place)
app.command("ask")(_talk.ask)
app.command("chat")(_talk.chat)
app.command("verbalize")(_graph.verbalize_graph)
app.command("query")(_graph.query)
app.command("export")(_graph.export_graph)
app.command("forget")(_forget.forget_command)
app.command("check")(_graph.check)
app.command("serve")(_host.serve)
app.command("mcp")(_mcp.mcp_command)
app.command("stand-in")(_host.stand_in)
app.command("proposals")(_host.proposals)
app.command("doctor")(_host.doctor)
models = typer.Typer(help="Manage the pretrained models.", no_args_is_help=True)
models.command("download")(_host.download_models)
app.add_typer(models, name="models")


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
