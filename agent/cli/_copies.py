"""Commands that copy a store, or one tour of it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.cli import _options as options
from agent.cli._terminal import show
from graph_store import NodeType, Store, back_up, read_memory, recover_store
from verbalizer.english import counted

_Destination = Annotated[Path, Argument(metavar="DEST", help="A new or empty folder.")]


def backup(destination: _Destination, store: options.StoreFolder) -> None:
    """Copy a store, also while it is in use. The copy is checked, and is itself a store."""
    back_up(store, destination)
    with Store(destination) as copy:
        graph = copy.view()
        tours = counted(len(graph.nodes(NodeType.TOUR)), "tour")
    show(f"Backed up {tours} to {destination}, as of change {graph.seq}. The copy is whole.")


def recover(destination: _Destination, store: options.StoreFolder) -> None:
    """Save all that can be read of a damaged store in a new one. The original is only read."""
    saved = recover_store(store, destination)
    for loss in saved.lost:
        show(loss)
    verdict = "What was lost is listed above." if saved.lost else "Nothing is known to be lost."
    what = f"{counted(saved.nodes, 'node')} and {counted(saved.blobs, 'blob')}"
    show(f"Saved {what} in {destination}. {verdict}")


def pack(
    file: Annotated[Path, Argument(metavar="FILE", help="The file to write: NAME.tourpack.")],
    store: options.StoreFolder,
    tour: Annotated[int | None, Option(help="Its number in `tours`.  [default: the last]")] = None,
) -> None:
    """Write a whole tour to a file, for another robot to import."""
    from agent.ingest.packs import write_pack

    with Store(store) as opened:
        graph = opened.view()
        written = write_pack(graph, read_memory(graph).tour(tour).id, file)
    nodes = written.nodes.values()
    pictures = counted(sum("picture" in node.blobs for node in nodes), "picture")
    show(
        f"Packed {written.tour.content} in {file}: {pictures}, {file.stat().st_size / 1e6:.1f} MB."
    )
    for node in nodes:
        if node.type == NodeType.FACT:
            show(f"With the note: {node.content}")
