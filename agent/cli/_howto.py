"""Explaining how to do something."""

import asyncio
import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, StrictStr
from typer import Argument, Option

from agent.cli import _options as options
from agent.cli._terminal import complain, show
from agent.client.requests import batch_lines, read_request
from agent.runtime import LiveParameters
from graph_store import TourgraphError
from modules.howto import HowTo, Planner
from modules.howto.procedures import Method
from modules.services.language_models import open_language_model
from modules.services.threads import in_thread
from verbalizer.english import listed


class _Request(BaseModel):
    text: StrictStr


def howto(
    text: Annotated[str | None, Argument(help="A question, or the title of a task.")] = None,
    library: Annotated[
        Path | None,
        Option(metavar="PATH", help="JSON Lines, or Markdown.  [default: the starter library]"),
    ] = None,
    conceptnet: Annotated[
        Path | None, Option(metavar="FILE", help="ConceptNet, for the attributes of things.")
    ] = None,
    planner: Annotated[
        Method | None, Option(help="How a language model is asked.  [default: direct]")
    ] = None,
    llm: options.Llm = None,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write the PDDL domain, problem and plan here.")
    ] = None,
    batch: Annotated[bool, Option("--batch", help="JSON lines in, JSON lines out.")] = False,
    settings: options.SettingsFile = None,
) -> None:
    """Explain how to do something, from a library of procedures."""
    if batch == (text is not None):
        raise TourgraphError("give either a question or --batch")
    if batch and export:
        raise TourgraphError("--export is for one question; in a batch each reply has its `pddl`")
    chosen = options.settings_from(
        settings,
        llm=llm,
        howto__planner=planner,
        howto__library=library,
        howto__conceptnet=conceptnet,
    )
    made = Planner(
        chosen.howto.library,
        open_language_model(chosen.llm),
        method=chosen.howto.planner,
        conceptnet=chosen.howto.conceptnet,
        deadline=chosen.howto.deadline,
    )
    made.load()
    plan = partial(made.plan, prompts=LiveParameters(chosen).prompts)

    async def run() -> None:
        if text is not None:
            _present(await plan(text, on_thinking=lambda: complain("Thinking.")), export)
            return
        lines = batch_lines(sys.stdin.buffer)
        while (line := await in_thread(lambda: next(lines, None))) is not None:
            try:
                reply = _fields(await plan(read_request(_Request, line).text))
            except TourgraphError as error:
                reply = {"error": str(error)}
            print(json.dumps(reply), flush=True)

    asyncio.run(run())


def _fields(procedure: HowTo) -> dict[str, Any]:
    steps = procedure.steps
    return asdict(procedure) | {
        "steps": [step.text for step in steps],
        "reasons": [step.reason for step in steps],
        "step_cautions": [step.cautions for step in steps],
    }


def _present(procedure: HowTo, export: Path | None) -> None:
    origins = {
        "library": f"From “{(*procedure.based_on, '')[0]}” in the library.",
        "planned": "Checked: this plan validates in the library's domain and starting state.",
    }
    show(procedure.caveat or origins[procedure.source])
    if procedure.needs and procedure.source != "written":
        show(f"You need: {listed(procedure.needs)}.")
    for caution in procedure.cautions:
        show(caution)
    for number, step in enumerate(procedure.steps, 1):
        for caution in step.cautions if number > 1 else ():
            show(caution)
        show(f"{number}. {step.text}")
    if export is None:
        return
    if (pddl := procedure.pddl) is None:
        raise TourgraphError("nothing was exported, because no PDDL plan was made for this task")
    export.mkdir(parents=True, exist_ok=True)
    plan = "".join(f"{action}\n" for action in pddl.plan)
    for name, content in (("domain", pddl.domain), ("problem", pddl.problem), ("plan", plan)):
        (export / f"{name}.pddl").write_text(content, encoding="utf-8")
    verdict = "validates" if procedure.is_valid else "does not validate"
    domain = "the library's domain" if procedure.is_checked else "a domain learned from text"
    complain(f"Wrote the PDDL to {export}. The plan {verdict} in {domain}.")
