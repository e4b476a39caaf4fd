"""The command that holds recorded conversations again."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, nullcontext
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Column, Table
from typer import Option

from agent.cli import _options as options
from agent.cli._terminal import complain, errors, printable, show
from agent.research import study as studies
from agent.research.study import Condition, Replayed, Study
from agent.runtime import LiveParameters
from agent.settings import Settings
from graph_store import TourgraphError


def replay(
    store: Annotated[
        Path | None, Option(metavar="DIR", envvar="TOURGRAPH_STORE", help="The store's folder.")
    ] = None,
    conversation: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this one.  [default: all]")
    ] = None,
    study: Annotated[Path | None, Option(metavar="DIR", help="For the next two.")] = None,
    participant: Annotated[
        str | None, Option(metavar="ID", help="Their dialogues, in place of a store's.")
    ] = None,
    condition: Annotated[
        str | None, Option(metavar="NAME", help="The study's, in place of the flags below.")
    ] = None,
    mode: options.ModeChoice = None,
    llm: options.Llm = None,
    parameters: options.ParametersFile = None,
    assignments: options.Assignments = None,
    prompts: options.Prompts = None,
    reword: options.Reword = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page.")] = None,
    settings: options.SettingsFile = None,
) -> None:
    """Hold recorded conversations again under another condition, and show both side by side."""
    if bool(study) != bool(participant or condition):
        raise TourgraphError("--study goes with --participant or --condition, and they with it")
    if participant and conversation:
        raise TourgraphError("--conversation is for a store; leave it out with --participant")
    if condition and (mode or llm or parameters or assignments or prompts or reword is not None):
        raise TourgraphError("--condition says how to answer; leave out the other flags for that")
    if html and (html.is_dir() or not html.parent.is_dir()):
        raise TourgraphError(f"cannot write {html}: name a file in a folder that exists")
    base = options.settings_from(
        settings, parameters, assignments, mode=mode, llm=llm, prompts=prompts, reword=reword
    )
    opened = Study(study) if study else None
    chosen = opened.definition().condition(condition) if opened and condition else _from(base)
    running = chosen.settings(base, study if condition else None)
    if opened and participant:
        coming = studies.replay_participant(opened, participant, chosen, running)
    elif store:
        coming = studies.replay(store, chosen, running, conversations=conversation or ())
    else:
        raise TourgraphError("give --store, or --study with --participant")
    if not (turns := asyncio.run(_collect(coming))):
        raise TourgraphError("there is no recorded conversation to replay")
    if html:
        studies.write_replay(html, turns, chosen)
        complain(f"Wrote {html}")
    _print(turns, chosen)


def _from(settings: Settings) -> Condition:
    live = LiveParameters(settings)
    own = {name: getattr(settings, name) for name in ("mode", "llm", "reword")}
    return Condition(name="", parameters=live.parameters, prompts=live.prompts, **own)


async def _collect(turns: AsyncGenerator[Replayed, None]) -> list[Replayed]:
    done: list[Replayed] = []
    with errors.status("Replaying") if errors.is_terminal else nullcontext() as status:
        async with aclosing(turns):
            async for turn in turns:
                done.append(turn)
                if status:
                    status.update(f"Replayed {len(done)} so far")
    return done


def _print(turns: list[Replayed], condition: Condition) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for name in dict.fromkeys(turn.conversation for turn in turns):
        own = [turn for turn in turns if turn.conversation == name]
        recorded_as = "; ".join(dict.fromkeys(turn.recorded_as for turn in own))
        heads = {"Said": 2, f"Recorded: {recorded_as}": 3, f"Replayed: {condition.summary()}": 3}
        columns = (Column(printable(h), ratio=n, overflow="fold") for h, n in heads.items())
        table = Table(*columns, title=printable(name), show_lines=True, expand=True)
        for turn in own:
            reply = turn.again.reply if turn.again else "(part of the tour)"
            cells = (turn.recorded.question, turn.recorded.reply, reply)
            table.add_row(*(printable(cell or "(no reply)") for cell in cells))
        console.print(table)
    again = [turn.again for turn in turns if turn.again]
    show(f"{sum(not turn.is_same for turn in turns)} of {len(again)} replies differ.")
    for error in dict.fromkeys(turn.error for turn in again if turn.error):
        complain(f"warning: {error}")
