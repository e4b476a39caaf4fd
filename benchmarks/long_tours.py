"""How the time of an answer grows with the tour, and whether the paper's modes fit a long one."""

import argparse
import asyncio
import statistics
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from agent import Runtime, Settings, import_recording
from agent.recordings import open_recording, write_simulated_tour
from benchmarks.common import print_table
from graph_store import read_memory
from graph_store.records import UtteranceRecord

QUESTIONS = (
    "Did you see a fridge in the kitchen?",
    "Where did you see a chair?",
    "What did you see in the kitchen?",
    "How long did we spend there?",
    "How far did we travel in total?",
    "Where did we spend the most time?",
    "Which places did we visit?",
    "Where did we go after the kitchen?",
    "Did you see any furniture?",
    "Was there a piano?",
    "Summarize the tour.",
)


async def simulated_store(folder: Path, minutes: float) -> Path:
    write_simulated_tour(folder / "tour", minutes=minutes, pictures=False)
    async with Runtime(folder / "store", talks=False) as runtime:
        await import_recording(runtime.manager, open_recording(folder / "tour"))
    return folder / "store"


async def growth(scratch: Path) -> None:
    lengths = (5, 500)
    stores = [await simulated_store(scratch / str(minutes), minutes) for minutes in lengths]
    async with AsyncExitStack() as stack:
        runtimes = [
            await stack.enter_async_context(Runtime(s, Settings(llm="none"))) for s in stores
        ]
        times: list[list[float]] = [[], []]
        # The two take turns, so that a busy moment of the machine falls on both.
        for round in range(6):
            for question in QUESTIONS:
                for runtime, seconds in zip(runtimes, times, strict=True):
                    reply = await runtime.ask(question, "benchmark")
                    seconds += [reply.seconds] if round else []
        visits = [len(read_memory(r.manager.view()).tours[0].visits) for r in runtimes]
    medians = [statistics.median(seconds) for seconds in times]
    rows = [
        [f"{minutes} min", str(count), f"{1000 * median:.0f} ms", f"{median / medians[0]:.2f}"]
        for minutes, count, median in zip(lengths, visits, medians, strict=True)
    ]
    print_table(["Tour", "Visits", "Median answer", "Against the short tour"], rows)


async def paper_modes(scratch: Path, llm: str | None) -> None:
    store, rows = await simulated_store(scratch, 20), []
    for mode in ("verbal", "triples"):
        async with Runtime(store, Settings.model_validate({"mode": mode, "llm": llm})) as runtime:
            started = time.perf_counter()
            await runtime.prepare()
            reading = time.perf_counter() - started
            reply = await runtime.ask(QUESTIONS[0])
            node = runtime.manager.view().node(reply.id)
        is_whole = node and not reply.error and not UtteranceRecord.of(node).omitted
        whole = "yes" if is_whole else "no"
        rows.append([mode, whole, f"{reading:.0f} s", f"{reply.seconds:.1f} s", reply.text])
    print_table(["Mode", "Whole tour fits", "Reading it, once", "Answer", QUESTIONS[0]], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["growth", "paper-modes"])
    parser.add_argument("--llm", help="for `paper-modes`; by default the default model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "growth":
            asyncio.run(growth(Path(scratch)))
        else:
            asyncio.run(paper_modes(Path(scratch), options.llm))


if __name__ == "__main__":
    main()
