"""The `tourgraph` command."""

from agent.cli._app import main

__all__ = ["main"]
