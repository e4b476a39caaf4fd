"""Commands that add and list tours."""

import asyncio
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent.cli import _options as options
from agent.cli._terminal import complain, import_progress, show
from agent.client import DaemonClient
from agent.client.requests import ImportRequest, Naming
from agent.editing.naming import name_change
from agent.ingest.importer import Imported, import_recording
from agent.ingest.packs import Pack, find_pack, import_pack, open_pack
from agent.recordings import Recording
from agent.runtime import Runtime
from agent.settings import Settings
from graph_store import NodeType, Store, Tour, TourgraphError, read_memory
from graph_store.records import TourRecord
from verbalizer import figures
from verbalizer.english import counted


def import_tour(
    path: Annotated[Path, Argument(help="A tour folder, photos, a video, a bag or a pack.")],
    store: options.StoreFolder,
    places: Annotated[Path | None, Option(metavar="FILE", help="Place names and times.")] = None,
    labels: Annotated[Path | None, Option(metavar="FILE", help="What to look for.")] = None,
    interval: Annotated[float, Option(help="Seconds between pictures of a video or bag.")] = 1.5,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read 03/04/2024.")
    ] = None,
    odometry_topic: Annotated[str | None, Option(help="A bag's topic of poses, or /tf.")] = None,
    image_topic: Annotated[str | None, Option(help="For a bag that has several.")] = None,
    settings: options.SettingsFile = None,
) -> None:
    """Add a recorded tour. After an interruption, run it again to carry on."""
    chosen = options.settings_from(settings, detector__labels=labels)
    request = ImportRequest(
        path=path,
        places=places,
        interval=interval,
        day_first=day_first,
        odometry_topic=odometry_topic,
        image_topic=image_topic,
    )
    if labels and DaemonClient.of(store):
        raise TourgraphError("a daemon has this store and uses its own labels; leave out --labels")
    import_into(store, request, chosen)


def import_into(store: Path, request: ImportRequest, settings: Settings) -> None:
    async def run_here(source: Recording | Pack) -> Imported:
        async with Runtime(store, settings, talks=False) as runtime:
            with import_progress() as report:
                if isinstance(source, Pack):
                    return await import_pack(runtime, source, report)
                return await import_recording(runtime.manager, source, report)

    pack = find_pack(request.path)
    if pack and request.places:
        raise TourgraphError("a pack has its own place names; leave out --places")
    if daemon := DaemonClient.of(store):
        # The daemon has a working folder of its own.
        paths = {name: v.absolute() for name, v in dict(request).items() if isinstance(v, Path)}
        with import_progress() as report:
            imported = daemon.import_recording(request.model_copy(update=paths), report)
    else:
        imported = asyncio.run(run_here(open_pack(pack) if pack else request.open()))
    with Store(store) as opened:
        graph = opened.view()
        tour = next(
            tour for tour in read_memory(graph, objects=True).tours if tour.id == imported.tour
        )
        faults = graph.nodes(NodeType.FAULT, tour=tour.id)
        unseen = Counter(node.content for node in graph.nodes(NodeType.UNSEEN, tour=tour.id))
    show(f"{'Imported' if imported.is_new else 'Already in the store:'} {_summary(tour)}")
    topics = TourRecord.of(tour.node).topics or {}
    if topics and not pack:
        show(f"Read {', '.join(f'the {role} from {name}' for role, name in topics.items())}.")
    for role, asked in (("path", request.odometry_topic), ("pictures", request.image_topic)):
        used = topics.get(role, "").partition(" ")[0]
        if asked and not imported.is_new and asked.lstrip("/") != used.lstrip("/"):
            complain(f"warning: to read the {role} from {asked}, forget this tour first")
    for flaw, count in unseen.items():
        complain(f"warning: nothing can be seen in {counted(count, f'{flaw} picture')}")
    if faults:
        complain(f"warning: {counted(len(faults), 'module fault')}, first: {faults[0].content}")


def list_tours(store: options.StoreFolder) -> None:
    """List the tours, and the visits of each."""
    with Store(store) as opened:
        tours = read_memory(opened.view(), objects=True).tours
    for tour in tours:
        show(f"{tour.number}. {_summary(tour)}")
        for visit in tour.visits:
            name = visit.place.name if visit.place else "(unnamed)"
            metres = "" if visit.metres is None else f"{visit.metres:.1f} m"
            show(f"{visit.start - tour.start:9.1f} s {metres:>9}  {name}")


def name_place(
    name: Annotated[str, Argument(help="The place's name.")],
    store: options.StoreFolder,
    at: Annotated[
        str, Option(metavar="TIME", help="Seconds into the tour, or a time of day: 08:41:30.")
    ],
    tour: Annotated[int | None, Option(help="Its number in `tours`.  [default: the last]")] = None,
) -> None:
    """Name the place that a tour entered at some time."""

    async def run() -> None:
        async with Runtime(store, sees=False, talks=False, create=False) as runtime:
            manager = runtime.manager
            await manager.add(name_change(manager.view(), name, at, tour), author="person")
            await manager.settle()

    if daemon := DaemonClient.of(store):
        daemon.post("/api/name", Naming.model_construct(name=name, at=at, tour=tour))
    else:
        asyncio.run(run())
    list_tours(store)


def _summary(tour: Tour) -> str:
    places = {visit.place for visit in tour.visits if visit.place}
    things = {sighting.label for visit in tour.visits for sighting in visit.sightings}
    lengths = [visit.metres for visit in tour.visits if visit.metres is not None]
    parts = [
        figures.day(tour),
        figures.duration(tour.visits[-1].end - tour.start),
        figures.distance(sum(lengths), precise=True) if lengths else None,
        counted(len(places), "named place"),
        counted(len(things), "kind of thing"),
    ]
    simulated = " (simulated)" if TourRecord.of(tour.node).simulated else ""
    return f"{tour.node.content}{simulated}: {', '.join(filter(None, parts))}."
