"""Commands that add and print behavioural maps."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from agent.cli import _options as options
from agent.cli._terminal import show
from agent.client import DaemonClient
from agent.client.requests import as_sent
from agent.editing.surroundings import MapName, NewMap, map_added, map_named, map_removed
from graph_store import GraphView, Node, Store, TourgraphError, read_memory
from graph_store.records import MapRecord
from modules.services.wayfinding.behaviours import BehaviourMap, read_map
from modules.services.wayfinding.maps import as_file, imported_maps, read_layout
from verbalizer.english import counted

maps = Typer(help="Import and print behavioural maps.", no_args_is_help=True, rich_markup_mode=None)


@maps.command("import")
def import_map(
    file: Annotated[Path, Argument(help='JSON with "rooms" and "edges".')],
    store: options.StoreFolder,
    name: Annotated[
        str | None, Option(help="It replaces a map of this name.  [default: the file's]")
    ] = None,
) -> None:
    """Add a map file, so that directions can be given and followed on it."""
    content, name = read_map(file), name or file.stem
    change = map_added(name, content)
    request = NewMap.model_construct(name=name, map=content.to_dict())
    as_sent(dict(request))  # So that its size is refused without a daemon too.
    if daemon := DaemonClient.of(store):
        daemon.post("/api/maps", request)
    else:
        with Store(store, write=True) as opened:
            opened.add(change, author="operator")
    show(f"Imported {name}: {_summary(content)}.")


@maps.command("remove")
def remove_map(
    name: Annotated[str, Argument(help="Its name in `maps list`.")], store: options.StoreFolder
) -> None:
    """Stop using an imported map."""
    if daemon := DaemonClient.of(store):
        daemon.post("/api/maps/remove", MapName.model_construct(name=name))
    else:
        with Store(store, write=True, create=False) as opened:
            opened.add(map_removed(opened.view(), name), author="operator")
    show(f"Removed {name}.")


@maps.command("list")
def list_maps(store: options.StoreFolder) -> None:
    """List the maps of the tours, and the imported ones."""
    with Store(store) as opened:
        graph = opened.view()
        memory = read_memory(graph)
        for tour in memory.tours:
            if layout := read_layout(graph, memory, tour.id):
                summary = _summary(layout.behaviour_map)
                show(f"--tour {tour.number} ({tour.node.content}): {summary}")
        for node in imported_maps(graph):
            show(f"--name {node.content}: {_summary(_content(node))}")


@maps.command("export")
def export_map(
    store: options.StoreFolder,
    tour: Annotated[int | None, Option(help="Its number in `tours`.  [default: the last]")] = None,
    name: Annotated[str | None, Option(help="An imported map.")] = None,
) -> None:
    """Print a map as a map file."""
    if name is not None and tour is not None:
        raise TourgraphError("give --tour or --name, not both")
    with Store(store) as opened:
        graph = opened.view()
        content = _of_tour(graph, tour) if name is None else _content(map_named(graph, name))
    print(json.dumps(content.to_dict()))


def _of_tour(graph: GraphView, number: int | None) -> BehaviourMap:
    memory = read_memory(graph)
    if number is None and not memory.tours:
        if not (files := imported_maps(graph)):
            raise TourgraphError("the store holds no map; import a tour or a map file")
        return _content(files[0])
    tour = memory.tour(number)
    if (layout := read_layout(graph, memory, tour.id)) is None:
        raise TourgraphError(
            f"tour {tour.number} has no map; it needs a named place, and in an older store"
            " one more `import` or `serve`"
        )
    return as_file(layout)


def _content(node: Node) -> BehaviourMap:
    return BehaviourMap.from_dict(MapRecord.of(node).file)


def _summary(content: BehaviourMap) -> str:
    return f"{counted(len(content.rooms), 'room')}, {counted(len(content.edges), 'edge')}"
