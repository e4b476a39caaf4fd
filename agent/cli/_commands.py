"""The list of commands. Each is imported only when it is run, so that help comes at once."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

_BY_JOB = {
    "Start here": {
        "demo": ("_demo:demo", "Take a simulated tour, and open it in the console."),
        "import": ("_tours:import_tour", "Add a recorded tour."),
        "ask": ("_talk:ask", "Ask one question, or a batch."),
        "chat": ("_talk:chat", "Talk with the robot in the terminal."),
        "serve": ("_host:serve", "Run the daemon, with its web console."),
    },
    "Tours and maps": {
        "tours": ("_tours:list_tours", "List the tours, and the visits of each."),
        "name": ("_tours:name_place", "Name the place that a tour entered at some time."),
        "proposals": ("_host:proposals", "List, approve or reject what visitors have proposed."),
        "maps": ("_maps:maps", "Import and print behavioural maps."),
        "scene": ("_scene:scene", "Add a VirtualHome scene, to act in by simulation."),
        "forget": ("_forget:forget_command", "Erase a tour, place, conversation or time span."),
    },
    "Planning": {
        "task": ("_task:task", "Plan a household task in a VirtualHome scene."),
        "route": ("_route:route", "Follow written directions on a map."),
        "howto": ("_howto:howto", "Explain how to do something, from a library of procedures."),
        "library": ("_library:library", "Check a library of procedures, and learn from it."),
    },
    "The graph and its store": {
        "verbalize": ("_graph:verbalize_graph", "Print the graph as text."),
        "query": ("_graph:query", "Run a SPARQL query."),
        "export": ("_graph:export_graph", "Write the graph to standard output."),
        "pack": ("_copies:pack", "Write a whole tour to a file, for another robot to import."),
        "check": ("_graph:check", "Verify a store."),
        "backup": ("_copies:backup", "Copy a store, also while it is in use."),
        "recover": ("_copies:recover", "Save all that can be read of a damaged store."),
    },
    "Robots and hosts": {
        "doctor": ("_host:doctor", "Check the models, disk, keys and robot."),
        "models": ("_host:models", "Manage the pretrained models."),
        "stand-in": ("_host:stand_in", "Run a stand-in Pepper, for work without a robot."),
        "worker": ("_worker:worker", "Run models for daemons on other machines."),
        "mcp": ("_mcp:mcp_command", "Offer the memory to other agents, as an MCP server."),
    },
    "Research": {
        "use": ("_use:use", "Change a running daemon's parameters and prompts."),
        "examples": ("_examples:examples", "List, export or import a wizard's answers."),
        "tune": ("_tune:tune", "Find the verbalizer's best parameters."),
        "study": ("_study:study", "Run a user study, and report on it."),
        "replay": ("_replay:replay", "Hold recorded conversations again, side by side."),
    },
}
COMMANDS = {name: entry for job in _BY_JOB.values() for name, entry in job.items()}
"""By name: the function or `Typer` group in this package, and its line in the help."""


class Commands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Its keys give the suggestion for a misspelt command.
        self.commands = dict.fromkeys(COMMANDS, self)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name][0].partition(":")
        target = getattr(import_module(f"{__package__}.{module}"), name)
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        if isinstance(target, typer.Typer):
            holder.add_typer(target, name=cmd_name)
        else:
            holder.command(cmd_name)(target)
        return typer.main.get_group(holder).commands[cmd_name]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, commands in _BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(n.ljust(width), line) for n, (_, line) in commands.items()])
