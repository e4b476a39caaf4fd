"""pipecat and LangGraph. This runs in their own environment: a request a line, a trial a line."""

import asyncio
import itertools
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, redirect_stdout
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from loguru import logger
from pipecat.frames.frames import Frame, TextFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.workers.runner import WorkerRunner

from benchmarks.dispatch.load import STAGES, Contestant, Send, measure


class Stage(FrameProcessor):
    """Passes the frame itself on. The last stage ends its way, so no sink is timed."""

    def __init__(self, ending: dict[str, asyncio.Future[str]] | None, direct: bool) -> None:
        super().__init__(enable_direct_mode=direct)
        self._ending = ending

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if self._ending is not None and isinstance(frame, TextFrame):
            self._ending.pop(frame.text).set_result(frame.text)
        else:
            await self.push_frame(frame, direction)


@asynccontextmanager
async def pipecat(_: Path, *, stripped: bool = False) -> AsyncIterator[Send]:
    async def send(text: str) -> str:
        finished = waiting[text] = asyncio.get_running_loop().create_future()
        await worker.queue_frame(TextFrame(text))
        return await finished

    waiting: dict[str, asyncio.Future[str]] = {}
    stages = [Stage(waiting if name == STAGES[-1] else None, stripped) for name in STAGES]
    bare = {"enable_rtvi": False, "enable_turn_tracking": False, "idle_timeout_secs": None}
    worker = PipelineWorker(Pipeline(stages), **(bare if stripped else {}))
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    yield send
    await worker.stop_when_done()
    await running


class State(TypedDict):
    text: str


def _pass_on(state: State) -> State:
    return {"text": state["text"]}


async def _pass_on_async(state: State) -> State:
    return _pass_on(state)


def _chain(stage: object) -> StateGraph:
    graph = StateGraph(State)
    for name in STAGES:
        graph.add_node(name, stage)
    for source, target in itertools.pairwise((START, *STAGES, END)):
        graph.add_edge(source, target)
    return graph


@asynccontextmanager
async def langgraph(folder: Path, **options: str) -> AsyncIterator[Send]:
    async def send(text: str) -> str:
        config = {"configurable": {"thread_id": text}}
        return (await asyncio.to_thread(graph.invoke, {"text": text}, config, **options))["text"]

    with SqliteSaver.from_conn_string(str(folder / "checkpoints.sqlite")) as saver:
        graph = _chain(_pass_on).compile(checkpointer=saver)
        yield send


@asynccontextmanager
async def langgraph_async(folder: Path) -> AsyncIterator[Send]:
    async def send(text: str) -> str:
        return (await graph.ainvoke({"text": text}, {"configurable": {"thread_id": text}}))["text"]

    async with AsyncSqliteSaver.from_conn_string(str(folder / "checkpoints.sqlite")) as saver:
        graph = _chain(_pass_on_async).compile(checkpointer=saver)
        yield send


CONTESTANTS: dict[str, Contestant] = {
    "pipecat": pipecat,
    "pipecat stripped": partial(pipecat, stripped=True),
    "langgraph": langgraph,
    "langgraph async": langgraph_async,
    "langgraph exit": partial(langgraph, durability="exit"),
}


def main() -> None:
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    for line in sys.stdin:
        name, *load = json.loads(line)
        with redirect_stdout(sys.stderr):
            trial = measure(CONTESTANTS[name], *load)
        print(json.dumps(asdict(trial)), flush=True)


if __name__ == "__main__":
    main()
