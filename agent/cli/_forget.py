"""The command that erases."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

from pydantic import ValidationError
from typer import Exit, Option, confirm

from agent.cli import _options as options
from agent.cli._terminal import complain, show
from agent.client import DaemonClient
from agent.editing.forgetting import Forgetting, Forgotten, forget
from agent.runtime import Runtime
from agent.settings import Settings
from graph_store import TourgraphError

_TIME = "Such as 2024-05-14T08:41, in local time unless it has a zone, or epoch seconds."


def forget_command(
    store: options.StoreFolder,
    tour: Annotated[str | None, Option(metavar="N", help="Its number in `tours`.")] = None,
    place: Annotated[str | None, Option(metavar="NAME", help="With all visits to it.")] = None,
    conversation: Annotated[str | None, Option(metavar="ID", help="With its notes.")] = None,
    since: Annotated[str | None, Option(metavar="TIME", help=_TIME)] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="The first moment to keep.")] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    settings: options.SettingsFile = None,
) -> None:
    """Erase a tour, a place, a conversation or a span of time, and all that came from it."""
    try:
        request = Forgetting(
            tour=tour, place=place, conversation=conversation, since=since, until=until
        )
    except ValidationError as error:
        raise TourgraphError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    # Reading the site file again would bring back what it says about a forgotten place.
    chosen = options.settings_from(settings).model_copy(update={"site": None})
    if preview := _run(store, request.model_copy(update={"dry_run": True}), chosen):
        show(f"This {'will' if yes else 'would'} erase:\n{_listed(preview)}")
    if preview and not yes:
        if not sys.stdin.isatty():
            raise TourgraphError("nothing was erased; without a terminal, add --yes")
        if not confirm("It cannot be undone. Erase it?"):
            complain("Nothing was erased.")
            raise Exit(1)
    if (preview or yes) and (forgotten := _run(store, request, chosen)):
        show(f"Erased:\n{_listed(forgotten)}")
    else:
        show("There is nothing to erase.")


def _run(store: Path, request: Forgetting, settings: Settings) -> Forgotten:
    async def run_here() -> Forgotten:
        async with Runtime(store, settings, sees=False, talks=False, create=False) as runtime:
            return await forget(runtime.manager, request)

    if daemon := DaemonClient.of(store):
        return Forgotten(**daemon.post("/api/forget", request))
    return asyncio.run(run_here())


def _listed(forgotten: Forgotten) -> str:
    counts = [f"{count:9}  {type}" for type, count in forgotten.erased.items()]
    return "\n".join([*(f"  {name}" for name in forgotten.names), *counts])
