"""How smoothly the console's map pans: `python -m benchmarks.console`. It needs Chromium."""

import asyncio
import math
import random
import statistics
import tempfile
from pathlib import Path

from agent import Manager, import_recording
from agent.recordings import Moment, Pose, Recording
from benchmarks.common import print_table
from graph_store import Store
from modules.spatial.path import Path as PathModule
from modules.spatial.places import Places
from tests.agent.api.browser import console_page
from tests.building import START
from tests.running import serving

SIZES, ROOMS, ROUNDS, FRAMES = (200, 20_000), 12, 3, 120

# An arrow key a frame, round in a square. Reading a pixel back makes the browser finish the
# drawing, so that `work` shows what the display's 60 frames a second would hide.
_PAN = """async (canvas, frames) => {
    const keys = ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"];
    const [intervals, work] = [[], []];
    let last = await new Promise(requestAnimationFrame);
    for (let frame = 0; frame < frames; frame++) {
        let began;
        requestAnimationFrame(() => (began = performance.now()));
        canvas.dispatchEvent(new KeyboardEvent("keydown", { key: keys[(frame >> 1) % 4] }));
        const now = await new Promise(requestAnimationFrame);
        canvas.getContext("2d").getImageData(0, 0, 1, 1);
        work.push(performance.now() - began);
        intervals.push(now - last);
        last = now;
    }
    return [intervals, work];
}"""


def wander(positions: int) -> Recording:
    """Loops that never repeat, in steps of 10 cm with 1 cm of noise, four a second."""

    def moments():
        noise = random.Random(0)
        for step in range(positions):
            x = 40 * math.sin(step / 610) + 4 * math.sin(step / 67) + noise.gauss(0, 0.01)
            y = 25 * math.sin(step / 430) + 4 * math.cos(step / 83) + noise.gauss(0, 0.01)
            place = f"room {step * ROOMS // positions + 1}"
            yield Moment(START + positions * 10 + step / 4, Pose(x, y), place)

    return Recording(f"{positions} positions", str(positions), moments, utc_offset=0)


async def build(folder: Path) -> list[str]:
    with Store(folder, write=True) as store:
        async with Manager(store, [Places(), PathModule()]) as manager:
            return [(await import_recording(manager, wander(size))).tour for size in SIZES]


async def measure(port: int, tours: list[str]) -> list[tuple[list[float], list[float]]]:
    times: list[tuple[list[float], list[float]]] = [([], []) for _ in tours]
    async with console_page(f"http://127.0.0.1:{port}") as page:
        # In turns, so that other load on the machine falls on both alike.
        for _ in range(ROUNDS):
            for tour, (intervals, work) in zip(tours, times, strict=True):
                await page.goto("about:blank")
                await page.goto(f"/#/tour/{tour}")
                canvas = page.get_by_role("application")
                await canvas.wait_for()
                more_intervals, more_work = await canvas.evaluate(_PAN, FRAMES)
                intervals += more_intervals
                work += more_work
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store"
        tours = asyncio.run(build(store))
        with serving(store, "--llm", "none") as (_, port):
            times = asyncio.run(measure(port, tours))
    short, long = ([statistics.median(values) for values in pair] for pair in times)
    print_table(
        ["Median while panning", *(f"{size:,} positions" for size in SIZES), "Ratio"],
        [
            [name, f"{few:.1f} ms", f"{many:.1f} ms", f"{many / few:.2f}"]
            for name, few, many in zip(("Frame time", "Drawing"), short, long, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
