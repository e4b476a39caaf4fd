"""The command that changes a running daemon's parameters and prompts."""

from typing import Annotated

from typer import Option

from agent.cli import _options as options
from agent.cli._terminal import show
from agent.client import DaemonClient
from agent.client.requests import SetupChange
from agent.runtime import read_prompts
from graph_store import TourgraphError
from verbalizer import read_parameter_values


def use(
    store: options.StoreFolder,
    parameters: options.ParametersFile = None,
    assignments: options.Assignments = None,
    prompts: options.Prompts = None,
    defaults: Annotated[
        bool, Option("--defaults", help="Go back to the built-in ones for all that is not given.")
    ] = False,
) -> None:
    """Change a running daemon's parameters and prompts, and print those in force."""
    values = read_parameter_values(parameters, assignments or ())
    templates = read_prompts(prompts) if prompts else {} if defaults else None
    daemon = DaemonClient.of(store)
    if daemon is None:
        raise TourgraphError(f"no daemon is running on {store}; give these options to serve or ask")
    if not (parameters or defaults):
        values = daemon.post("/api/setup", SetupChange())["set"] | values
    now = daemon.post("/api/setup", SetupChange(parameters=values, prompts=templates))
    for name, value in now["parameters"].items():
        show(f"{name}: {str(value).lower() if isinstance(value, bool) else value}")
    show(f"Replaced prompts: {', '.join(now['prompts']) or 'none'}")
