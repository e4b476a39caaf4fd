"""Commands for a user study."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer, confirm

from agent.cli import _options as options
from agent.cli._host import RecognizerSpec, RobotUrl
from agent.cli._terminal import complain, import_progress, show
from agent.ingest.importer import Progress
from agent.recordings import Problem, open_recording
from agent.research import study as studies
from agent.research.study import Study
from graph_store import Store, TourgraphError
from modules.services.threads import start_thread
from verbalizer.english import counted

study = Typer(help="Run a user study, and report on it.", no_args_is_help=True)

Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]
Id = Annotated[str, Argument(metavar="ID", help="The participant's pseudonym, such as P01.")]


class _Terminal:
    def __init__(self) -> None:
        self._line: Future[bytes] | None = None
        self._bars = ExitStack()
        self._report: Callable[[Progress | Problem], None] | None = None

    def show(self, text: str) -> None:
        self.end_progress()
        show(text)

    async def read(self, prompt: str) -> str:
        if sys.stdin.isatty():
            print(prompt, end="", flush=True)
        self._line = self._line or start_thread(sys.stdin.buffer.readline)
        line = await asyncio.shield(asyncio.wrap_future(self._line))
        self._line = None
        if not line:
            raise EOFError
        return line.decode(errors="replace").strip()

    def report(self, event: Progress | Problem) -> None:
        self._report = self._report or self._bars.enter_context(import_progress())
        self._report(event)

    def end_progress(self) -> None:
        self._bars.close()


@study.command()
def new(folder: Folder) -> None:
    """Write a definition with the paper's three conditions."""
    show(f"Edit {Study.create(folder).file}, then run: tourgraph study check {folder}")


@study.command()
def check(folder: Folder, settings: options.SettingsFile = None) -> None:
    """Verify the definition, fetch and load its models, and list the participants."""
    opened, chosen = Study(folder), options.settings_from(settings)
    definition = asyncio.run(studies.check_study(opened, chosen))
    for condition in definition.conditions:
        show(f"{condition.name}: {condition.summary()}")
    if any(condition.mode == "wizard" for condition in definition.conditions):
        show(f"During the wizard's dialogue, the console is at http://127.0.0.1:{chosen.port}")
    people = opened.participants()
    for person in people:
        states = [talk.state if talk.is_finished else "to come" for talk in person.dialogues]
        show(f"{person.id}: {', '.join(states)}")
    made_up = "made-up " if definition.made_up else ""
    show(f"The study is in order, with {counted(len(people), f'{made_up}participant')}.")


@study.command()
def run(
    folder: Folder,
    id: Id,
    robot: RobotUrl = None,
    tour: Annotated[
        Path | None, Option(metavar="PATH", help="A recording, in place of a tour with the robot.")
    ] = None,
    from_store: Annotated[
        Path | None, Option(metavar="DIR", help="A store whose tours take that place.")
    ] = None,
    typed: Annotated[bool, Option("--typed", help="Type, although there is a robot.")] = False,
    recognizer: RecognizerSpec = None,
    site: options.SiteFile = None,
    port: Annotated[int | None, Option(help="Of a wizard's console.  [default: 8640]")] = None,
    check_models: Annotated[
        bool, Option(help="Load every model first, and stop if one fails.")
    ] = True,
    settings: options.SettingsFile = None,
) -> None:
    """Take one participant through the study. After an interruption, run it again."""
    if tour and from_store:
        raise TourgraphError("give --tour or --from-store, not both")
    opened, terminal = Study(folder), _Terminal()
    chosen = options.settings_from(
        settings, robot__url=robot, hearing__recognizer=recognizer, site=site, port=port
    )
    if from_store:
        Store(from_store).close()
    from agent.api.server import serving

    session = studies.run_participant(
        opened,
        id,
        terminal,
        chosen,
        serving=serving,
        tour=open_recording(tour) if tour else from_store,
        is_typed=typed,
        checks_models=check_models,
        report=terminal.report,
    )
    try:
        asyncio.run(session)
    except (EOFError, KeyboardInterrupt):
        complain(f"\nStopped. All so far is saved; run the same command to carry on with {id}.")
        raise Exit(1) from None
    finally:
        terminal.end_progress()


@study.command()
def withdraw(
    folder: Folder,
    id: Id,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a participant, and the reports, exports and replays here that hold them."""
    opened = Study(folder)
    if not yes and opened.home(id).is_dir():
        if not sys.stdin.isatty():
            raise TourgraphError("nothing was erased; without a terminal, add --yes")
        if not confirm(f"It cannot be undone. Erase the tour, dialogues and ratings of {id}?"):
            complain("Nothing was erased.")
            raise Exit(1)
    result = studies.withdraw(opened, id)
    show("\n".join([f"Erased {id}.", *(f"Deleted {file}" for file in result.deleted)]))
    for file in result.mentions:
        complain(f"warning: {file} is your own file and stays, but it mentions {id}")


@study.command()
def report(folder: Folder) -> None:
    """Write the report, as HTML."""
    file, warnings = studies.write_study_report(Study(folder))
    for warning in warnings:
        complain(f"warning: {warning}")
    show(str(file))


@study.command()
def export(folder: Folder) -> None:
    """Write the ratings and the turns, as CSV."""
    show("\n".join(map(str, studies.export_study(Study(folder)))))


@study.command()
def sample(folder: Folder) -> None:
    """Make a study with made-up ratings, and write its report."""
    report(studies.make_sample(folder).folder)
