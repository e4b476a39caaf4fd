"""The command that offers a store to other agents."""

import asyncio
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from agent.cli import _options as options
from graph_store import Store, TourgraphError
from modules.services.extras import install_command


def mcp_command(
    store: options.StoreFolder,
    blur_people: Annotated[
        bool, Option("--blur-people/--no-blur-people", help="In the pictures that are handed out.")
    ] = True,
    settings: options.SettingsFile = None,
) -> None:
    """Offer the memory to other agents, as an MCP server on standard input and output."""
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise TourgraphError(f"version 2 of the MCP SDK is missing; run {install_command('mcp')}")
    from agent.api.mcp_server import make_server

    chosen = options.settings_from(settings)
    Store(store).close()  # A wrong folder should stop it now, and not fail every call.
    asyncio.run(make_server(store, chosen, blur_people=blur_people).run_stdio_async())
