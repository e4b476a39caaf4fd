"""Writing to a terminal. Stored text is shown as text, never as markup or escape codes."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from agent.ingest.importer import Progress
    from agent.recordings import Problem

errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)


def show(text: str) -> None:
    print(printable(text), flush=True)


def complain(text: str) -> None:
    errors.print(printable(text))


@contextmanager
def import_progress() -> "Iterator[Callable[[Progress | Problem], None]]":
    from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TimeRemainingColumn
    from rich.progress import Progress as Bars

    from agent.recordings import Problem

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    stages: dict[str, TaskID] = {}
    with Bars(*columns, console=errors, redirect_stdout=False, refresh_per_second=2) as bars:

        def report(event: "Progress | Problem") -> None:
            if isinstance(event, Problem):
                complain(f"warning: {event}")
                return
            if event.stage not in stages:
                stages[event.stage] = bars.add_task(event.stage, total=event.total)
            bars.update(stages[event.stage], completed=event.done, total=event.total)

        yield report
