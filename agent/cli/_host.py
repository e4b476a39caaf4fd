"""Commands for a robot's host."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from agent.cli import _options as options
from agent.cli._terminal import complain, show
from agent.client import DaemonClient
from agent.client.requests import Decision
from agent.settings import PASSWORD_VARIABLE, Settings
from graph_store import Store, TourgraphError
from modules.protocols.proposals import decide, waiting_proposals

RobotUrl = Annotated[
    str | None, Option("--robot", metavar="URL", help="tcp://HOST:9559, or tcps://HOST:9503.")
]
RecognizerSpec = Annotated[
    str | None, Option(metavar="SPEC", help="whisper, whisper:NAME, google or google:LANGUAGE.")
]


@options.with_dialogue_options
def serve(
    settings_with: Callable[..., Settings],
    store: options.StoreFolder,
    port: Annotated[int | None, Option(help="On 127.0.0.1.  [default: 8640]")] = None,
    host: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Also serve other devices, with a token: 0.0.0.0."),
    ] = None,
    robot: RobotUrl = None,
    record: Annotated[bool, Option("--record", help="Start a tour at once.")] = False,
    allow_motion: Annotated[
        bool | None, Option("--allow-motion/--no-motion", help="Let the robot drive when asked.")
    ] = None,
    hands_free: Annotated[
        bool | None, Option("--hands-free/--tap-to-talk", help="Listen without a tap.")
    ] = None,
    visitor_mode: Annotated[
        bool | None,
        Option("--visitor-mode/--no-visitor-mode", help="Spoken corrections wait for approval."),
    ] = None,
    recognizer: RecognizerSpec = None,
) -> None:
    """Run the daemon, with its web console."""
    from agent.api import server
    from agent.daemon import Daemon

    chosen = settings_with(
        port=port,
        console__host=host,
        robot__url=robot,
        robot__allow_motion=allow_motion,
        hearing__hands_free=hands_free,
        hearing__recognizer=recognizer,
        visitor_mode=visitor_mode,
    )
    asyncio.run(server.serve(Daemon(store, chosen, record=record)))


def stand_in(
    tour: Annotated[
        Path | None, Option(metavar="PATH", help="A recording.  [default: a simulated building]")
    ] = None,
    port: Annotated[int, Option(help="On 127.0.0.1.")] = 9559,
    speed: Annotated[float, Option(help="How fast it is pushed, 1 being real time.")] = 1.0,
    login: Annotated[
        bool, Option("--login", help=f"Be a NAOqi 2.9, with the password in {PASSWORD_VARIABLE}.")
    ] = False,
) -> None:
    """Run a stand-in Pepper, for work without a robot."""
    from agent.robots.stand_in import serve_stand_in

    password = os.environ.get(PASSWORD_VARIABLE) if login else None
    if login and not password:
        raise TourgraphError(f"--login needs a password in {PASSWORD_VARIABLE}")
    serve_stand_in(tour, port=port, speed=speed, password=password)


def doctor(
    store: Annotated[Path | None, Option(metavar="DIR", envvar="TOURGRAPH_STORE")] = None,
    robot: RobotUrl = None,
    recognizer: RecognizerSpec = None,
    llm: options.Llm = None,
    settings: options.SettingsFile = None,
) -> None:
    """Check the models, disk, keys and robot, and say how to fix what is wrong."""
    from agent.cli.doctor import examine

    chosen = options.settings_from(
        settings, robot__url=robot, hearing__recognizer=recognizer, llm=llm
    )

    async def run() -> bool:
        states = set()
        async for check in examine(chosen, store):
            show(f"{check.state:8} {check.subject}: {check.text}")
            states.add(check.state)
        return "failed" in states

    raise Exit(int(asyncio.run(run())))


models = Typer(help="Manage the pretrained models.", no_args_is_help=True)


@models.command("download")
def download_models(
    remote_too: Annotated[bool, Option("--all", help="Also those that workers run.")] = False,
    recognizer: RecognizerSpec = None,
    llm: options.Llm = None,
    settings: options.SettingsFile = None,
) -> None:
    """Fetch and prepare every model that the settings need, for a host that will be offline."""
    from agent.runtime.models import needed_models

    chosen = options.settings_from(settings, hearing__recognizer=recognizer, llm=llm)
    for model in needed_models(chosen, remote_too=remote_too):
        complain(f"{model.job}: {model.name}")
        model.download()
    show("All models are ready.")


def proposals(
    store: options.StoreFolder,
    decision: Annotated[str | None, Argument(metavar="[approve|reject]")] = None,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...")] = None,
) -> None:
    """List, approve or reject what visitors have proposed."""
    if decision is not None and (decision not in ("approve", "reject") or not ids):
        raise TourgraphError("write `approve ID` or `reject ID`, with an id from the list")
    for id in ids or ():
        wanted = Decision(proposal=f"proposal:{id}", approve=decision == "approve")
        if daemon := DaemonClient.of(store):
            daemon.post("/api/decide", wanted)
        else:
            with Store(store, write=True, create=False) as opened:
                change = decide(opened.view(), wanted.proposal, approve=wanted.approve)
                opened.add(change, author="operator")
    with Store(store) as opened:
        waiting = waiting_proposals(opened.view())
    lines = (f"{node.id.partition(':')[2]}  {node.content}" for node in waiting)
    show("\n".join(lines) or "No proposal is waiting.")
