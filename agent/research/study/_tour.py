"""A participant's tour, which becomes the frozen graph that every dialogue starts from."""

import asyncio
import shutil
from collections.abc import Callable
from pathlib import Path

from agent.daemon import Daemon
from agent.ingest.importer import Progress, import_recording
from agent.recordings import Problem, Recording
from agent.research.study._definition import Condition
from agent.research.study._dialogue import Screen, connected
from agent.research.study._folder import FROZEN
from agent.research.study._history import History
from agent.runtime import Runtime
from agent.settings import Settings
from graph_store import (
    Change,
    NodeType,
    Store,
    Submission,
    TourgraphError,
    copy_store,
    node_id,
    read_memory,
)
from graph_store.records import TourRecord
from modules.services.threads import closing_task
from modules.spatial.mapping import Mapping

Source = Recording | Path | None
"""A recording, the folder of a store, or None for a tour with the robot."""


async def freeze_tour(
    home: Path,
    source: Source,
    base: Settings,
    screen: Screen,
    report: Callable[[Progress | Problem], None],
) -> None:
    draft = home / "touring"
    settings = Condition(name="tour").settings(base).model_copy(update={"site": base.site})
    if not await _carries_on(draft, source, screen):
        shutil.rmtree(draft, ignore_errors=True)
        if isinstance(source, Path):
            _copy_without_talk(source, draft)
        elif source is None:
            await _tour_with_the_robot(draft, settings, screen)
    screen.show("The robot is going through what it saw.")
    async with Runtime(draft, settings, talks=False) as runtime:
        if isinstance(source, Recording):
            await import_recording(runtime.manager, source, report)
        await runtime.manager.settle()
        if not read_memory(runtime.manager.view()).tours:
            raise TourgraphError("no tour was recorded, so there is nothing to talk about")
    draft.rename(home / FROZEN)


def _copy_without_talk(source: Path, target: Path) -> None:
    with Store(source) as original:
        graph = original.view()
        history = History(graph)
    # What was said on a tour is part of it.
    later = [q for q in history.questions if not q.tour and not history.names_a_stop(q)]
    copy_store(source, target, until=graph.seq, without=history.changes_of(later))
    with Store(target, write=True) as copy:
        # A map that was drawn for some other reason may still show what was said.
        copy.commit([Submission(Change(), Mapping.name, cursor=0)])


async def _carries_on(draft: Path, source: Source, screen: Screen) -> bool:
    """Whether to keep what an interrupted command has of the tour."""
    tours = _tours_in(draft)
    if source is not None:
        return not isinstance(source, Path) and tours == [
            node_id(NodeType.TOUR, source.fingerprint)
        ]
    while tours:
        screen.show("The tour was interrupted. Type keep to use what there is of it, or again.")
        if (choice := (await screen.read("> ")).lower()) in ("keep", "again"):
            return choice == "keep"
    return False


def _tours_in(draft: Path) -> list[str]:
    if not draft.exists():
        return []
    with Store(draft, write=True) as store:
        return [tour.id for tour in store.view().nodes(NodeType.TOUR)]


async def _tour_with_the_robot(store: Path, settings: Settings, screen: Screen) -> None:
    async def until_told() -> None:
        while (await screen.read("> ")).lower() != "done":
            screen.show("Type done when the tour is over.")

    async def until_ended() -> None:
        async for graph in daemon.runtime.manager.changes():
            if all(TourRecord.of(tour).ended_at for tour in graph.nodes(NodeType.TOUR)):
                break
        if daemon.link:  # It is about to say that the tour has ended.
            await asyncio.sleep(0.5)
            await daemon.link.speaker.quiet.wait()

    async with Daemon(store, settings, record=True) as daemon:
        await connected(daemon)
        screen.show(
            "Take the robot on a tour. As you enter each place, tap its head and say the place's"
            " name. At the end say “that is the end of the tour”, or type done."
        )
        async with closing_task(until_told()) as told, closing_task(until_ended()) as ended:
            await asyncio.wait([told, ended], return_when=asyncio.FIRST_COMPLETED)
