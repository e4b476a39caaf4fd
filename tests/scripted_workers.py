"""Workers with scripted models. Run as a program, it is a detector's worker that can be killed."""

import asyncio
import sys
import time
from contextlib import asynccontextmanager

from agent import Settings
from agent.workers import Services, Worker
from modules.services.threads import closing_task
from tests.studio import Prop, Studio, walk_past

PROPS = [Prop("printer", 3, 0.5), Prop("sofa", 4, 2), Prop("hookah", 3, 3)]


class Eyes(Studio):
    weights = "a" * 64

    def __init__(self, before_picture=lambda: None):
        super().__init__()
        self.before_picture = before_picture
        self.walk = self.recording(PROPS, walk_past(16, {0: "hall", 8: "office"}))
        self.pictures = [moment.image for moment in self.walk.read()]

    def load(self):
        pass

    def regions(self, picture):
        self.before_picture()
        return super().regions(picture)


def settings_for(url, *services, model="studio", llm="none", **workers):
    return Settings(
        llm=llm,
        detector={"model": model, "second_look": model},
        hearing={"recognizer": "whisper:scripted"},
        workers={"url": url, "services": services or ["detector"], **workers},
    )


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


@asynccontextmanager
async def working(settings, eyes=None, *, around_job=None, **services):
    options = {"around_job": around_job} if around_job else {}
    worker = Worker(
        settings, Services(**{"detector": eyes, "checker": eyes, **services}), **options
    )
    async with closing_task(worker.run()) as task:
        await until(lambda: worker.is_serving or task.done())
        yield worker


async def _main(url):
    def announce():
        print("picture", flush=True)
        time.sleep(0.1)

    async with working(settings_for(url), Eyes(announce)):
        print("ready", flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_main(sys.argv[1]))
