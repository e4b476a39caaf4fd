"""The command that imports a household scene."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from agent.cli import _options as options
from agent.cli._terminal import complain, show
from agent.client import DaemonClient
from agent.editing.surroundings import SceneFile
from graph_store import NodeType, Store
from modules.tasks.acting import scene_change
from modules.tasks.world import read_scene
from verbalizer.english import counted


def scene(
    path: Annotated[Path, Argument(help="A VirtualHome graph: .json or .json.gz.")],
    store: options.StoreFolder,
) -> None:
    """Add a VirtualHome scene, in place of any earlier one. Commands then run in simulation."""
    read = read_scene(path, needs_character=False)
    if daemon := DaemonClient.of(store):
        daemon.post("/api/scene", SceneFile(path=path.absolute()))
    else:
        with Store(store, write=True) as opened:
            opened.add(scene_change(opened.view(), read), author="scene")
    with Store(store) as opened:
        has_tours = bool(opened.view().nodes(NodeType.TOUR, limit=1))
    rooms, things = len(read.rooms), len(read.things) - len(read.rooms)
    show(f"Imported {path.name}: {counted(rooms, 'room')}, {counted(things, 'thing')}.")
    if has_tours:
        complain("warning: this store has a tour, and commands are about that, not the scene")
