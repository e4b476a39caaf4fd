"""Commands for a wizard's examples."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from agent.cli import _options as options
from agent.cli._terminal import complain, show
from agent.client import DaemonClient
from agent.research.tuning.examples import ExampleLines, examples_change, exported, read_examples
from graph_store import NodeType, Store
from graph_store.records import ExampleRecord
from verbalizer.english import counted

examples = Typer(help="List, export or import a wizard's answers.", no_args_is_help=True)


@examples.command("list")
def list_examples(store: options.StoreFolder) -> None:
    """Print the questions and answers, oldest first."""
    with Store(store) as opened:
        nodes = opened.view().nodes(NodeType.EXAMPLE)
    for node in nodes:
        show(f"Q: {node.content}\nA: {ExampleRecord.of(node).response}\n")
    complain(f"The store holds {counted(len(nodes), 'example')}.")


@examples.command("export")
def export_examples(store: options.StoreFolder) -> None:
    """Write JSON lines to standard output, each with the state of the graph it was given in."""
    with Store(store) as opened:
        for line in exported(opened.view()):
            print(line, flush=True)


@examples.command("import")
def import_examples(
    file: Annotated[Path, Argument(help="JSON lines with `text` and `response`.")],
    store: options.StoreFolder,
) -> None:
    """Add the examples that the store does not have yet."""
    lines = read_examples(file)
    if daemon := DaemonClient.of(store):
        added = daemon.post("/api/examples", ExampleLines(examples=lines))["added"]
    else:
        with Store(store, write=True, create=False) as opened:
            change = examples_change(lines, opened.view())
            opened.add(change, author="wizard")
        added = len(change.nodes)
    known = f"; the store had the other {len(lines) - added}" if added < len(lines) else ""
    show(f"Added {counted(added, 'example')}{known}.")
