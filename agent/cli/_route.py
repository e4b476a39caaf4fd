"""Following written directions on a map file."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, StrictStr
from typer import Argument, Option

from agent.cli._terminal import complain, show
from agent.client.requests import batch_lines, read_request
from graph_store import TourgraphError
from modules.routes.planners import NAMES, open_planner
from modules.routes.planning import Planner, Reading
from modules.services.wayfinding.behaviours import BehaviourMap, read_map


class _Request(BaseModel):
    map: StrictStr
    start: StrictStr
    goal: StrictStr | None = None
    text: StrictStr | None = None


def route(
    text: Annotated[str | None, Argument(help="The directions.")] = None,
    map_file: Annotated[
        Path | None, Option("--map", metavar="FILE", help="A behavioural map (JSON).")
    ] = None,
    start: Annotated[str | None, Option(metavar="ROOM", help="Where the route begins.")] = None,
    goal: Annotated[str | None, Option(metavar="ROOM", help="Where it ends, if known.")] = None,
    planner: Annotated[
        str | None, Option(metavar="NAME", help=f"{' or '.join(NAMES)}.  [default: {NAMES[0]}]")
    ] = None,
    batch: Annotated[bool, Option("--batch", help="JSON lines in, JSON lines out.")] = False,
) -> None:
    """Turn directions into behaviours on a map."""
    chosen = open_planner(planner)
    if batch:
        if any(given is not None for given in (text, map_file, start, goal)):
            raise TourgraphError("with --batch, each line gives the map, start, goal and text")
        chosen.load()
        for line in batch_lines(sys.stdin.buffer):
            print(json.dumps(_answer_line(chosen, line)), flush=True)
        return
    if map_file is None or start is None or not (text or goal):
        raise TourgraphError("give --map, --start and directions or --goal; or give --batch")
    map = read_map(map_file)
    plan = chosen.plan(map, start, text or "", goal)
    if misfit := plan.misfit:
        reached = f', after "{misfit.fitting}" ({" ".join(misfit.behaviours)})'
        where = reached if misfit.behaviours else f" from {_called(map, start)}"
        raise TourgraphError(f'"{misfit.words}" does not fit the map{where}')
    show(_described(map, plan))
    if plan.alternative:
        complain(f"warning: it could also mean {_described(map, plan.alternative)}")


def _called(map: BehaviourMap, node: str) -> str:
    return map.name_of(node) or node


def _described(map: BehaviourMap, reading: Reading) -> str:
    return f"{' '.join(reading.behaviours)} -> {_called(map, reading.end)}".strip()


def _answer_line(planner: Planner, line: bytes) -> dict[str, Any]:
    try:
        request = read_request(_Request, line)
        if request.text is None and request.goal is None:
            raise TourgraphError("give a text or a goal")
        map = read_map(Path(request.map))
        return asdict(planner.plan(map, request.start, request.text or "", request.goal))
    except TourgraphError as error:
        return {"error": str(error)}
