"""What `benchmarks.scale` does to one store, each part in a fresh process. It prints JSON."""

import asyncio
import json
import re
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agent import Runtime, Settings
from agent.ingest.observations import observation_change
from agent.recordings import Moment, open_recording
from graph_store import CACHE_FOLDER, Change, Node, NodeType, Store, Submission, Visits, node_id
from graph_store.records import RegionsRecord, TourRecord
from modules.perception.detector import ObjectDetector
from modules.protocols.places import place_name
from modules.services.sight.index import RegionIndex
from modules.services.sight.vocabulary import common_things
from modules.services.vision import Owl

ABOUT_THE_WALK = (
    "How long did we spend in the sofa corner?",
    "What did you see in the kitchenette?",
    "How far did we travel in total?",
    "Where did we spend the most time?",
    "Which places did we visit?",
    "Where did we go after the dining area?",
    "How many times did we turn left?",
    "Did you see any furniture?",
    "Did you see anything to ride on?",
    "Where are we?",
    "How do I get from the kitchenette to the games corner?",
    "Summarize the tour.",
)
SEARCHING = (
    "Did you see a fridge in the kitchenette?",
    "Where did you see a chair?",
    "Was there a giraffe?",
    "Did you see a harmonica?",
)
_MOMENTS_BETWEEN_QUESTIONS = 15
SETTINGS = Settings(llm="none")


class Figures(dict[str, float]):
    def __init__(self, clock: str) -> None:
        self.clock = getattr(time, clock)
        self._times: dict[str, list[float]] = {}

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        """The figure is the mean of all timings under this name."""
        started = self.clock()
        yield
        self._times.setdefault(name, []).append(self.clock() - started)
        self[name] = statistics.mean(self._times[name])

    def weigh(self, name: str) -> None:
        """The peak so far. That of `getrusage` would start from the parent's."""
        (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        self[name] = int(peak) * 1024 / 1e6


async def ready(store: Path, figures: Figures) -> None:
    """Leaves the store as a day's recording would: every module done, the last tour indexed."""
    names, detector = Runtime(store, SETTINGS).parts.running, Owl()
    with Store(store, write=True) as opened:
        graph = opened.view()
        last = graph.version(graph.types())
        opened.commit([Submission(Change(), name, cursor=last) for name in names])
        tour, size = graph.nodes(NodeType.TOUR)[-1], detector.words(common_things()).shape[1]
        RegionIndex(store / CACHE_FOLDER, detector.model).update(graph, tour.id, size)
        figures["pictures"] = graph.count_written([NodeType.IMAGE], after=0)
        figures["nodes"] = graph.count_written(graph.types(), after=0)


async def opening(store: Path, figures: Figures, launched: str) -> None:
    """`launched` is the time at which this process was started."""
    with figures.timing("open"):
        runtime = await Runtime(store, SETTINGS).__aenter__()
        await runtime.manager.settle()
        runtime.manager.status()
    is_cpu = figures.clock is time.process_time
    figures["process"] = time.process_time() if is_cpu else time.time() - float(launched)
    with figures.timing("read"):
        visits = Visits.of(runtime.parts.memory.read(runtime.manager.view()).tours[-1])
        assert visits.sightings() and visits.turns()
    figures.weigh("open memory")
    await runtime.__aexit__()


async def answers(store: Path, figures: Figures) -> None:
    async with Runtime(store, SETTINGS) as runtime:
        with figures.timing("first"):
            await _ask(runtime, "How long did the tour take?")
        for round in ("new", "again", "again"):
            for kind, questions in (("walk", ABOUT_THE_WALK), ("search", SEARCHING)):
                for question in questions:
                    with figures.timing(f"{kind} {round}"):
                        await _ask(runtime, question)
    figures.weigh("answers memory")


async def recording(store: Path, figures: Figures, lounge: str) -> None:
    """A new tour, moment by moment. The detector's boxes are given; all else is worked out."""
    model = Owl()
    detector = ObjectDetector(model, index=RegionIndex(store / CACHE_FOLDER, model.model))
    async with Runtime(store, SETTINGS, sees=False, modules=[detector]) as runtime:
        await runtime.prepare()
        model.words(common_things())
        manager = runtime.manager
        for number, change in enumerate(_tour_again(runtime.store, Path(lounge)), 1):
            with figures.timing("insert"):
                await manager.add(change)
                await manager.settle()
            if not number % _MOMENTS_BETWEEN_QUESTIONS:
                question = ABOUT_THE_WALK[number // _MOMENTS_BETWEEN_QUESTIONS - 1]
                with figures.timing("live answer"):
                    await _ask(runtime, question)
        assert not any(module.faults for module in manager.status())
    figures.weigh("live memory")


def _tour_again(store: Store, lounge: Path) -> Iterator[Change]:
    graph, id = store.view(), node_id(NodeType.TOUR, "again")
    last = graph.nodes(NodeType.TOUR)[-1]
    moments = [item for item in open_recording(lounge).read() if isinstance(item, Moment)]
    first_lap = {"since": last.observed_at, "before": last.observed_at + 3600}
    boxes = {
        round(node.observed_at - last.observed_at, 2): node
        for node in graph.nodes(NodeType.REGIONS, tour=last.id, **first_lap)
    }
    start = last.observed_at + 86_400
    tour = Node(id, NodeType.TOUR, observed_at=start, tour=id, attributes=last.attributes)
    tour = TourRecord.revise(tour, ended_at=None)
    yield Change([tour])
    for moment in moments:
        since = moment.time - moments[0].time
        change = observation_change(tour, replace(moment, time=start + since))
        if known := boxes.get(round(since, 2)):
            (image,) = (node for node in change.nodes if node.type == NodeType.IMAGE)
            regions = RegionsRecord.of(known).derive(image)
            change.nodes.append(replace(regions, blobs=known.blobs))
        if moment.place:
            change.nodes.append(place_name(id, moment.place, start + since))
        yield change


async def _ask(runtime: Runtime, question: str) -> None:
    reply = await runtime.ask(question, "benchmark")
    assert reply.kind != "clarify" and not reply.error, f"{question} {reply}"


if __name__ == "__main__":
    part, folder, clock, *rest = sys.argv[1:]
    found = Figures(clock)
    asyncio.run(globals()[part](Path(folder), found, *rest))
    print(json.dumps(found))
