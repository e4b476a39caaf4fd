"""Planning a household task in a VirtualHome scene."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, StrictStr
from typer import Argument, Option

from agent.cli._terminal import show
from agent.client.requests import batch_lines, read_request
from graph_store import TourgraphError
from modules.tasks.planners import PLANNERS, open_planner
from modules.tasks.planning import Planner, with_answer
from modules.tasks.world import Scene, describe, read_scene
from verbalizer.english import sentence


class _Request(BaseModel):
    scene: StrictStr
    text: StrictStr
    answers: list[StrictStr] = []


def task(
    text: Annotated[str | None, Argument(help="What the robot should do.")] = None,
    scene: Annotated[
        Path | None, Option(metavar="FILE", help="A VirtualHome graph, .json or .json.gz.")
    ] = None,
    answers: Annotated[
        list[str] | None,
        Option("--answer", metavar="TEXT", help="The answer to the planner's question."),
    ] = None,
    planner: Annotated[str, Option(metavar="NAME", help=f"{' or '.join(PLANNERS)}.")] = PLANNERS[0],
    batch: Annotated[bool, Option("--batch", help="JSON lines in, JSON lines out.")] = False,
) -> None:
    """Plan the steps of a household task."""
    chosen = open_planner(planner)
    if batch and text is None and scene is None:
        chosen.load()
        for line in batch_lines(sys.stdin.buffer):
            print(json.dumps(_reply(chosen, line)), flush=True)
    elif not batch and text is not None and scene is not None:
        read = read_scene(scene, needs_character=False)
        _print_plan(chosen, read, _answered(text, answers or []))
    else:
        raise TourgraphError("give either --scene and a command, or --batch")


def _answered(text: str, answers: list[str]) -> str:
    for answer in answers:
        text = with_answer(text, answer)
    return text


def _reply(planner: Planner, line: bytes) -> dict[str, Any]:
    try:
        request = read_request(_Request, line)
        proposal = planner.plan(read_scene(request.scene), _answered(request.text, request.answers))
    except TourgraphError as error:
        return {"error": str(error)}
    return {
        "steps": [
            {name: value for name, value in step._asdict().items() if value is not None}
            for step in proposal.steps
        ],
        "refusal": proposal.refusal,
        "question": proposal.question,
        "options": proposal.options,
    }


def _print_plan(planner: Planner, scene: Scene, text: str) -> None:
    proposal = planner.plan(scene, text)
    if proposal.refusal:
        raise TourgraphError(proposal.refusal)
    if proposal.question:
        raise TourgraphError(f"{proposal.question} Say which with --answer.")
    for number, step in enumerate(proposal.steps, 1):
        show(f"{number}. {sentence(describe(scene, step))}")
    if not proposal.steps:
        show("That is so already.")
