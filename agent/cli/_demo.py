"""A first run that needs nothing but the program."""

import asyncio
import os
import sys
import tempfile
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from agent.cli import _options as options
from agent.cli._talk import hold_chat
from agent.cli._terminal import show
from agent.cli._tours import import_into
from agent.client.requests import ImportRequest
from agent.recordings import write_simulated_tour
from agent.settings import Settings
from modules.services.threads import in_thread

_SUGGESTIONS = (
    "Where did we go?",
    "What did you see in the kitchen?",
    "Did you see a piano?",
    "Where did we spend the most time?",
)


def demo(
    store: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the store here.  [default: a temporary one]")
    ] = None,
    seed: Annotated[int, Option(help="Another number gives another tour.")] = 0,
    minutes: Annotated[float, Option(help="The length of the tour.")] = 5.0,
    port: Annotated[
        int, Option(help="For the console.  [default: a free one]", show_default=False)
    ] = 0,
    browser: Annotated[bool, Option(help="Open the console in a browser.")] = True,
    mode: options.ModeChoice = None,
    llm: options.Llm = None,
    settings: options.SettingsFile = None,
) -> None:
    """Take a simulated tour, and open it in the console. Needs no robot, key or data."""
    chosen = options.settings_from(settings, mode=mode, llm=llm, port=port)
    show("This tour is simulated: the building and all that the robot sees in it are invented.")
    with tempfile.TemporaryDirectory(prefix="tourgraph-demo-") as scratch:
        tour, folder = Path(scratch, "demo"), store or Path(scratch, "store")
        write_simulated_tour(tour, seed=seed, minutes=minutes)
        import_into(folder, ImportRequest(path=tour), chosen)
        asyncio.run(_show(folder, chosen, opens=browser and sys.stdin.isatty()))


async def _show(store: Path, settings: Settings, *, opens: bool) -> None:
    from agent.api.server import serving
    from agent.daemon import Daemon

    daemon = Daemon(store, settings)
    async with serving(daemon) as (link, *_):
        await daemon.ready.wait()
        show(f"The console is at {link}")
        # Without a screen, a text browser would take over this terminal.
        has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ}
        if opens and has_screen:
            await in_thread(lambda: webbrowser.open(link))
        await hold_chat(daemon.runtime, _SUGGESTIONS)
