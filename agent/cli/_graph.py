"""Commands that only read the graph."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from agent.api.pictures import export_pictures
from agent.cli import _options as options
from agent.cli._terminal import complain, show
from agent.runtime import LiveParameters
from agent.runtime.wiring import Parts
from graph_store import Store, check_store, export, sparql
from verbalizer import Parameters, triples, verbalize


def verbalize_graph(
    store: options.StoreFolder,
    parameters: options.ParametersFile = None,
    assignments: options.Assignments = None,
    as_triples: Annotated[bool, Option("--triples", help="The baseline form.")] = False,
    settings: options.SettingsFile = None,
) -> None:
    """Print the graph as text."""
    values = LiveParameters(options.settings_from(settings, parameters, assignments)).parameters
    with Store(store) as opened:
        describe = triples if as_triples else verbalize
        text = describe(opened.view(), Parameters().with_values(values))
    if text:
        show(text)
    else:
        complain("The store holds no tour yet.")


def query(
    text: Annotated[str, Argument(metavar="SPARQL", help="The query, or - for standard input.")],
    store: options.StoreFolder,
    as_json: Annotated[bool, Option("--json", help="One JSON object for each row.")] = False,
) -> None:
    """Run a SPARQL query."""
    with Store(store) as opened:
        table = sparql(opened.view(), sys.stdin.read() if text == "-" else text)
    if as_json:
        for row in table.rows:
            print(json.dumps(dict(zip(table.columns, row, strict=True)), default=str))
        return
    for row in (table.columns, *table.rows):
        show("\t".join("" if cell is None else " ".join(str(cell).split()) for cell in row))


def export_graph(
    store: options.StoreFolder,
    format: Annotated[Literal["turtle", "jsonl", "graphml"], Option("--format")] = "jsonl",
    pictures: Annotated[
        Path | None, Option(metavar="DIR", help="Also write each picture here, named by its node.")
    ] = None,
    blur_people: Annotated[
        bool | None, Option("--blur-people/--no-blur-people", help="In those pictures.")
    ] = None,
    settings: options.SettingsFile = None,
) -> None:
    """Write the graph to standard output."""
    chosen = options.settings_from(settings, console__blur_people=blur_people)
    with Store(store) as opened:
        graph = opened.view()
        if pictures:
            detector = Parts(chosen, store).detector if chosen.console.blur_people else None
            export_pictures(graph, pictures, blur_with=detector)
        export(graph, format, sys.stdout.buffer)
    sys.stdout.flush()


def check(store: options.StoreFolder) -> None:
    """Verify a store."""
    problems = check_store(store)
    show("\n".join(problems) or f"The store in {store} is whole.")
    if problems:
        show(f"`tourgraph recover --store {store} NEW_FOLDER` saves all that can still be read.")
    raise Exit(1 if problems else 0)
